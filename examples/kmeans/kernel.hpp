// Spherical KMeans, free of MPI: each row joins the centroid with which it has the largest dot product, and
// each centroid becomes the normalised sum of its rows. Sums are in fixed point, so the result has the same
// bits however the rows are cut up.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "../common/arguments.hpp"
#include "documents.hpp"

inline constexpr int kClusters = 100;
inline constexpr float kFixedOne = 0x1p28;

// The size of the centroids, which are stored by column and then cluster, and of the sums, which are stored
// by cluster and then column.
inline constexpr size_t kModelSize = size_t{Documents::kColumns} * kClusters;

struct KMeansOptions {
  uint64_t rows = 100'000;
  uint64_t seed = 1;
  int iterations = 10;

  // Takes the current word.
  void parse(Arguments& arguments) {
    if (arguments.word() == "--rows") {
      rows = arguments.number(kClusters, UINT32_MAX);
    } else if (arguments.word() == "--seed") {
      seed = arguments.number(0, UINT64_MAX);
    } else if (arguments.word() == "--iterations") {
      iterations = arguments.number(1, 1'000'000);
    } else {
      arguments.reject();
    }
  }
};

struct Progress {
  int64_t similarity = 0;  // Of each row to its centroid, in fixed point.
  int64_t moved = 0;

  void print(int iteration, double seconds, uint64_t rows) const {
    std::printf("iteration %d: %.3f s, similarity %.6f, %lld rows moved\n", iteration, seconds,
                static_cast<double>(similarity) / kFixedOne / rows, static_cast<long long>(moved));
    std::fflush(stdout);
  }
};

// The first rows of the matrix.
inline void first_centroids(const Documents& documents, float* centroids) {
  std::fill_n(centroids, kModelSize, 0);
  Entry entries[Documents::kLongest];
  for (int cluster = 0; cluster < kClusters; ++cluster) {
    const uint32_t length = documents.draw(cluster, entries);
    for (uint32_t i = 0; i < length; ++i)
      centroids[entries[i].column * kClusters + cluster] = entries[i].value;
  }
}

// Of a row with `Count` centroids: few enough that the sums stay in vector registers.
template <int Count>
void dot_products(const Entry* entry, const Entry* end, const float* centroids, float* dots) {
  using Four = float __attribute__((vector_size(16)));
  Four sums[Count / 4] = {};
  for (; entry < end; ++entry) {
    const float* weights = centroids + entry->column * kClusters;
#pragma GCC unroll 16
    for (int i = 0; i < Count / 4; ++i) {
      Four four;
      std::memcpy(&four, weights + 4 * i, sizeof four);
      sums[i] += entry->value * four;
    }
  }
  std::memcpy(dots, sums, sizeof sums);
}

// Puts each row in its nearest cluster, and adds it to that cluster's sum.
inline void assign_rows(size_t rows, const uint32_t* lengths, const Entry* entries, const float* centroids,
                        uint8_t* clusters, int64_t* sums, Progress& progress) {
  for (size_t row = 0; row < rows; entries += lengths[row++]) {
    const Entry* end = entries + lengths[row];
    float dots[kClusters];
    dot_products<52>(entries, end, centroids, dots);
    dot_products<kClusters - 52>(entries, end, centroids + 52, dots + 52);
    const int best = std::max_element(dots, dots + kClusters) - dots;
    progress.similarity += static_cast<int64_t>(dots[best] * kFixedOne);
    if (clusters[row] != best) {
      clusters[row] = best;
      ++progress.moved;
    }
    int64_t* sum = sums + best * Documents::kColumns;
    for (const Entry* entry = entries; entry < end; ++entry)
      sum[entry->column] += static_cast<int64_t>(entry->value * kFixedOne);
  }
}

// An empty cluster keeps its centroid.
inline void update_centroids(const int64_t* sums, float* centroids) {
  for (int cluster = 0; cluster < kClusters; ++cluster, sums += Documents::kColumns) {
    double squares = 0;
    for (uint32_t column = 0; column < Documents::kColumns; ++column)
      squares += static_cast<double>(sums[column]) * sums[column];
    if (squares == 0) continue;
    const double scale = 1 / std::sqrt(squares);
    for (uint32_t column = 0; column < Documents::kColumns; ++column)
      centroids[column * kClusters + cluster] = sums[column] * scale;
  }
}

// Draws every 64th row again, and counts those that are not in their nearest cluster by the definition.
inline uint64_t count_misplaced(const Documents& documents, uint64_t first_row, size_t rows,
                                const uint8_t* clusters, const float* centroids) {
  uint64_t misplaced = 0;
  Entry entries[Documents::kLongest];
  for (size_t row = 0; row < rows; row += 64) {
    const uint32_t length = documents.draw(first_row + row, entries);
    double dots[kClusters] = {};
    for (uint32_t i = 0; i < length; ++i) {
      for (int cluster = 0; cluster < kClusters; ++cluster)
        dots[cluster] += double{entries[i].value} * centroids[entries[i].column * kClusters + cluster];
    }
    misplaced +=
        clusters[row] >= kClusters || dots[clusters[row]] < *std::max_element(dots, dots + kClusters) - 1e-5;
  }
  return misplaced;
}

inline uint64_t checksum_clusters(uint64_t first_row, size_t rows, const uint8_t* clusters) {
  uint64_t checksum = 0;
  for (size_t row = 0; row < rows; ++row) checksum += SplitMix::checksum_term(first_row + row, clusters[row]);
  return checksum;
}
