// A sparse matrix of ratings, any block of which can be drawn on its own.
//
// A rating is 3, plus the dot product of three hidden factors of its row and of its column, plus noise with a
// standard deviation of 0.1. Columns come in stripes, and each row has one rating in each stripe.
#pragma once

#include <cstdint>

#include "../common/split_mix.hpp"

struct Rating {
  uint32_t row;  // Both count from the corner of the block.
  uint32_t column;
  float value;
};

struct Range {
  uint32_t begin;
  uint32_t end;

  uint32_t size() const { return end - begin; }
  static Range part(uint64_t total, int index, int parts) {
    return {static_cast<uint32_t>(total * index / parts), static_cast<uint32_t>(total * (index + 1) / parts)};
  }
};

class Ratings {
 public:
  static constexpr uint32_t kStripes = 256;
  static constexpr uint32_t kStripeWidth = 64;
  static constexpr uint32_t kColumns = kStripes * kStripeWidth;

  explicit Ratings(uint64_t seed) : seed_(SplitMix::mix(seed)) {}

  // The column that a row has rated in a stripe.
  uint32_t rated_column(uint64_t row, uint32_t stripe) const {
    return stripe * kStripeWidth + hash(0, row * kStripes + stripe) % kStripeWidth;
  }

  // Every cell has a value, rated or not.
  float value(uint64_t row, uint32_t column) const {
    const uint64_t of_row = hash(1, row);
    const uint64_t of_column = hash(2, column);
    int dot = 0;
    for (int shift = 0; shift < 24; shift += 8)
      dot += static_cast<int8_t>(of_row >> shift) * static_cast<int8_t>(of_column >> shift);
    const int noise = static_cast<int8_t>(hash(3, row * kColumns + column)) * 22;
    return 3 + static_cast<float>(dot + noise) / (128 * 128);
  }

  uint64_t count(Range rows, Range columns) const {
    uint64_t count = 0;
    for_each(rows, columns, [&](uint32_t, uint32_t) { ++count; });
    return count;
  }

  // Writes the block's ratings row by row.
  void draw(Range rows, Range columns, Rating* ratings) const {
    for_each(rows, columns, [&](uint32_t row, uint32_t column) {
      *ratings++ = {row - rows.begin, column - columns.begin, value(row, column)};
    });
  }

 private:
  uint64_t hash(uint64_t purpose, uint64_t key) const { return SplitMix(seed_ + 4 * key + purpose)(); }

  template <class Visit>
  void for_each(Range rows, Range columns, Visit visit) const {
    for (uint32_t row = rows.begin; row < rows.end; ++row) {
      for (uint32_t stripe = columns.begin / kStripeWidth; stripe * kStripeWidth < columns.end; ++stripe) {
        const uint32_t column = rated_column(row, stripe);
        if (columns.begin <= column && column < columns.end) visit(row, column);
      }
    }
  }

  uint64_t seed_;
};
