// A set of numbers below a bound, as a bitmap.
#pragma once

#include <vector>

#include "libbdgraph/base/bytes.hpp"

namespace bdgraph {

class Bits {
 public:
  explicit Bits(uint64_t bound) : words_(units_for(bound, 64)) {}

  bool has(uint64_t number) const { return (words_[number / 64] >> number % 64 & 1) != 0; }
  void add(uint64_t number) { words_[number / 64] |= uint64_t{1} << number % 64; }
  void remove(uint64_t number) { words_[number / 64] &= ~(uint64_t{1} << number % 64); }
  std::span<uint64_t> words() { return words_; }
  std::span<const uint64_t> words() const { return words_; }

 private:
  std::vector<uint64_t> words_;
};

// Numbers the members of a set from 0, in order.
class Places {
 public:
  explicit Places(Bits members) : members_(std::move(members)) {
    before_.reserve(members_.words().size());
    for (const uint64_t word : members_.words())
      before_.push_back(std::exchange(count_, count_ + std::popcount(word)));
  }

  uint32_t count() const { return count_; }
  uint32_t of(uint64_t member) const {
    return before_[member / 64] +
           std::popcount(members_.words()[member / 64] & ((uint64_t{1} << member % 64) - 1));
  }

 private:
  Bits members_;
  std::vector<uint32_t> before_;
  uint32_t count_ = 0;
};

}  // namespace bdgraph
