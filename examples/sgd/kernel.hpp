// Matrix factorisation by stratified stochastic gradient descent, free of MPI.
//
// Rows and columns are each cut into S bands. In step s of an iteration, row band b trains on the block that
// it shares with column band (b + s) mod S. The blocks of a step share no factors, so they can be trained in
// any order or at once, and the result depends on S alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "../common/arguments.hpp"
#include "ratings.hpp"

inline constexpr int kFactors = 20;

struct Factors {
  float values[kFactors];
};

struct SgdOptions {
  uint32_t rows = 20'000;
  int bands = 1;
  bool random_order = true;
  uint64_t seed = 1;
  int iterations = 10;

  // Takes the current word.
  void parse(Arguments& arguments) {
    if (arguments.word() == "--rows") {
      rows = arguments.number(1000, INT32_MAX);
    } else if (arguments.word() == "--bands") {
      bands = arguments.number(1, Ratings::kColumns);
    } else if (arguments.word() == "--order") {
      const std::string order = arguments.text();
      require(order == "random" || order == "rows", "--order takes random or rows, not '" + order + "'");
      random_order = order == "random";
    } else if (arguments.word() == "--seed") {
      seed = arguments.number(0, UINT64_MAX);
    } else if (arguments.word() == "--iterations") {
      iterations = arguments.number(1, 1'000'000);
    } else {
      arguments.reject();
    }
  }

  Range row_band(int band) const { return Range::part(rows, band, bands); }
  Range column_band(int band) const { return Range::part(Ratings::kColumns, band % bands, bands); }
};

// Squared errors are summed in fixed point, so that the order of the terms does not matter.
inline uint64_t fixed_error(double squares) { return std::fmin(squares, 0x1p32) * 0x1p20; }
inline double rms(uint64_t error, uint64_t count) { return std::sqrt(error / 0x1p20 / count); }

inline void print_iteration(int iteration, double seconds, uint64_t error, uint64_t rows) {
  std::printf("iteration %d: %.3f s, error %.6f\n", iteration, seconds, rms(error, rows * Ratings::kStripes));
  std::fflush(stdout);
}

// Rows and columns are numbered together here and in the checksum: columns first.
inline void first_factors(uint64_t first, size_t count, Factors* factors) {
  for (size_t i = 0; i < count; ++i) {
    SplitMix random(SplitMix::mix(first + i));
    for (float& value : factors[i].values) value = (random() >> 40) * (0.6F / (1 << 24));
  }
}

inline uint64_t checksum_factors(uint64_t first, size_t count, const Factors* factors) {
  uint64_t checksum = 0;
  for (size_t i = 0; i < count * kFactors; ++i)
    checksum += SplitMix::checksum_term(first * kFactors + i, factors[i / kFactors].values[i % kFactors]);
  return checksum;
}

// Four running sums, which the compiler may keep in one vector register without reordering anything.
inline float predict(const Factors& row, const Factors& column) {
  float sums[4] = {};
#pragma GCC unroll 5
  for (int k = 0; k < kFactors; k += 4) {
    for (int lane = 0; lane < 4; ++lane) sums[lane] += row.values[k + lane] * column.values[k + lane];
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// Gives the squared error before the step.
inline float descend(float rating, Factors& __restrict row, Factors& __restrict column) {
  constexpr float kRate = 0.02F;
  constexpr float kDecay = 1 - kRate * 0.01F;
  const float error = rating - predict(row, column);
  const float step = kRate * error;
#pragma GCC unroll 5
  for (int k = 0; k < kFactors; ++k) {
    const float of_row = row.values[k];
    row.values[k] = kDecay * of_row + step * column.values[k];
    column.values[k] = kDecay * column.values[k] + step * of_row;
  }
  return error * error;
}

// Calls visit(indices, size) with batches that together hold each number below `count` once, in an order that
// `key` picks. It scrambles the numbers below the next power of two one-to-one, so it needs no table.
template <class Visit>
void in_random_order(uint64_t count, uint64_t key, Visit visit) {
  constexpr uint64_t kBatch = 64;
  int bits = 6;
  while (uint64_t{1} << bits < count) ++bits;
  const uint64_t mask = (uint64_t{1} << bits) - 1;
  for (uint64_t first = 0; first <= mask; first += kBatch) {
    uint64_t indices[kBatch];
    int size = 0;
    for (uint64_t i = first; i < first + kBatch; ++i) {
      uint64_t index = (i + key) * 0xbf58476d1ce4e5b9 & mask;
      index = ((index ^ index >> bits / 2) + (key >> 32)) * 0x94d049bb133111eb & mask;
      indices[size] = index ^ index >> bits / 2;
      size += indices[size] < count;
    }
    visit(indices, size);
  }
}

// Trains on each rating of one block once, and gives their squared error.
inline uint64_t train_block(const SgdOptions& options, int iteration, int step, int band,
                            const Rating* ratings, uint64_t count, Factors* rows, Factors* columns) {
  double squares = 0;
  const auto train = [&](const Rating& rating) {
    squares += descend(rating.value, rows[rating.row], columns[rating.column]);
  };
  if (!options.random_order) {
    std::for_each(ratings, ratings + count, train);
    return fixed_error(squares);
  }
  const uint64_t key = SplitMix::mix((uint64_t{1} * iteration * options.bands + step) * options.bands + band);
  in_random_order(count, key, [&](const uint64_t* indices, int size) {
    // A loop of its own, so that many cache misses are under way at once.
    for (int i = 0; i < size; ++i) __builtin_prefetch(&rows[ratings[indices[i]].row]);
    for (int i = 0; i < size; ++i) train(ratings[indices[i]]);
  });
  return fixed_error(squares);
}

// The squared error on one cell of each row that was not trained on. `columns` holds all columns' factors.
inline uint64_t held_out_error(const Ratings& ratings, Range range, const Factors* rows,
                               const Factors* columns) {
  uint64_t sum = 0;
  for (uint32_t row = range.begin; row < range.end; ++row) {
    const uint32_t column = ratings.rated_column(row, row % Ratings::kStripes) ^ 1;
    const double error = ratings.value(row, column) - predict(rows[row - range.begin], columns[column]);
    sum += fixed_error(error * error);
  }
  return sum;
}

inline void print_result(uint64_t error_before, uint64_t error_after, uint64_t rows, uint64_t checksum) {
  std::printf("held-out error: %.6f, from %.6f\nchecksum: %016llx\n", rms(error_after, rows),
              rms(error_before, rows), static_cast<unsigned long long>(checksum));
}
