// A sparse matrix like one of documents by words, any row of which can be drawn on its own.
//
// Columns come in groups, and a row has at most one entry in each. Each row is about one of 100 hidden
// topics. A topic has a word of its own in every group, and half of a row's entries are such words.
#pragma once

#include <cmath>
#include <cstdint>

#include "../common/split_mix.hpp"

struct Entry {
  uint32_t column;
  float value;
};

class Documents {
 public:
  static constexpr uint32_t kGroups = 256;
  static constexpr uint32_t kGroupWidth = 40;
  static constexpr uint32_t kColumns = kGroups * kGroupWidth;
  static constexpr uint32_t kShortest = 32;
  static constexpr uint32_t kLongest = 96;
  static constexpr uint32_t kTopics = 100;

  explicit Documents(uint64_t seed) : seed_(SplitMix::mix(seed)) {
    SplitMix random(seed_);
    for (auto& topic : words_) {
      for (uint8_t& word : topic) word = random() % kGroupWidth;
    }
  }

  uint32_t length(uint64_t row) const { return kShortest + stream(row)() % (kLongest - kShortest + 1); }

  // Writes the row's entries, by rising column and of unit norm, and gives their number.
  uint32_t draw(uint64_t row, Entry* entries) const {
    const uint32_t count = length(row);
    SplitMix random = stream(row);
    random();  // The length.
    const uint8_t* topic = words_[random() % kTopics];
    const uint32_t step = (kGroups << 16) / count;
    const uint32_t offset = random() % step;
    uint32_t squares = 0;
    for (uint32_t i = 0; i < count; ++i) {
      const uint64_t bits = random();
      const uint32_t group = (offset + i * step) >> 16;
      const uint32_t words[2] = {topic[group], static_cast<uint32_t>((bits >> 32) * kGroupWidth >> 32)};
      const uint32_t uses = 1 + (bits >> 1 & 3);
      entries[i] = {group * kGroupWidth + words[bits & 1], static_cast<float>(uses)};
      squares += uses * uses;
    }
    const float scale = 1 / std::sqrt(static_cast<float>(squares));
    for (uint32_t i = 0; i < count; ++i) entries[i].value *= scale;
    return count;
  }

 private:
  SplitMix stream(uint64_t row) const { return SplitMix(SplitMix::mix(seed_ + row + 1)); }

  uint64_t seed_;
  uint8_t words_[kTopics][kGroups];
};
