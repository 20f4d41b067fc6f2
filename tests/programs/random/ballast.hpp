// Long-lived heap data that a small budget has to page. Between steps parts of it are checked, changed,
// resized and replaced, and each part carries the sum that it must still have.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "tests/programs/random/buffer.hpp"

class Ballast {
 public:
  Ballast(size_t bytes, Draw draw) : draw_(draw) {
    for (size_t total = 0; total < bytes; total += blocks_.back().words * sizeof(uint64_t)) {
      replace(blocks_.emplace_back());
    }
  }

  void churn() {
    Block& block = blocks_[draw_.below(blocks_.size())];
    check(block);
    if (draw_.one_in(6)) {
      replace(block);
    } else if (draw_.one_in(6)) {
      resize(block, draw_words());
    } else {
      scribble(block, 1 + draw_.below(4096));
    }
  }

  void check_all() const {
    for (const Block& block : blocks_) check(block);
  }

 private:
  struct Block {
    std::unique_ptr<uint64_t[], void (*)(void*)> data{nullptr, std::free};
    size_t words = 0;
    uint64_t sum = 0;
  };

  // Each word has a weight of its own, so that pages which swap places change the sum.
  static uint64_t weight(size_t word) { return 2 * word + 1; }

  static uint64_t sum_of(const Block& block) {
    uint64_t sum = 0;
    for (size_t word = 0; word < block.words; ++word) sum += block.data[word] * weight(word);
    return sum;
  }

  static void check(const Block& block) {
    require(sum_of(block) == block.sum, "the heap keeps its contents");
  }

  size_t draw_words() { return 1 + draw_.below(draw_.one_in(2) ? 1 << 10 : 1 << 19); }

  void scribble(Block& block, size_t stride) {
    for (size_t word = draw_.below(stride); word < block.words; word += stride) {
      const uint64_t change = draw_.bits();
      block.data[word] += change;
      block.sum += change * weight(word);
    }
  }

  void replace(Block& block) {
    block.data.reset();
    block.words = draw_words();
    block.data.reset(static_cast<uint64_t*>(std::calloc(block.words, sizeof(uint64_t))));
    require(block.data != nullptr, "calloc succeeds");
    block.sum = 0;
    scribble(block, 64);
  }

  void resize(Block& block, size_t words) {
    for (size_t word = words; word < block.words; ++word) block.sum -= block.data[word] * weight(word);
    block.data.reset(static_cast<uint64_t*>(std::realloc(block.data.release(), words * sizeof(uint64_t))));
    require(block.data != nullptr, "realloc succeeds");
    for (size_t word = block.words; word < words; ++word) block.data[word] = 0;
    block.words = words;
  }

  Draw draw_;
  std::vector<Block> blocks_;
};
