// PageRank's arithmetic, free of MPI.
//
// Every value starts at 1/n. An iteration gives each vertex (1 - d)/n, plus d times the sum over its
// in-neighbours of value/out-degree, plus d/n times the total value of the vertices with no out-edges.
// The result has the same bits however the vertices and edges are cut up.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

// Sums over vertices, in fixed point so that the order of the terms does not matter.
struct Totals {
  static constexpr double kOne = 0x1p62;
  uint64_t sums[2] = {};

  void add(double value, double change, bool dangling) {
    sums[0] += dangling ? static_cast<int64_t>(value * kOne) : 0;
    sums[1] += static_cast<int64_t>(std::abs(change) * kOne);
  }
  double dangling_value() const { return static_cast<double>(sums[0]) / kOne; }
  double residual() const { return static_cast<double>(sums[1]) / kOne; }
};

// A vertex's contribution, what it passes along each out-edge, is its value divided by this.
inline double divisor(uint32_t out_degree) { return std::max(out_degree, 1U); }

// A pass over the edges waits mostly for `by_vertex[source]`. This asks early for a later edge's entry.
template <class T>
[[gnu::always_inline]] inline void prefetch_ahead(const uint32_t* sources, uint64_t edge, uint64_t count,
                                                  const T* by_vertex) {
  constexpr uint64_t kEdgesAhead = 64;
  if (edge + kEdgesAhead < count) __builtin_prefetch(by_vertex + sources[edge + kEdgesAhead]);
}

inline Totals start_values(size_t count, const uint32_t* out_degrees, int vertex_total,
                           double* contributions) {
  const double value = 1.0 / vertex_total;
  Totals totals;
  for (size_t v = 0; v < count; ++v) {
    contributions[v] = value / divisor(out_degrees[v]);
    totals.add(value, 0, out_degrees[v] == 0);
  }
  return totals;
}

// A run of vertices. Their old and new contributions may be one array.
struct Vertices {
  size_t count;
  const uint32_t* in_degrees;
  const uint32_t* out_degrees;
  const double* old_contributions;
  double* new_contributions;
};

// One iteration over a run of vertices, which is fed the sources of their in-edges in pieces of any size.
class Sweep {
 public:
  // `all` is the old contribution of every vertex of the graph.
  Sweep(const Vertices& vertices, const double* all, int vertex_total, double dangling_value)
      : vertices_(vertices), all_(all), base_((1 - kDamping + kDamping * dangling_value) / vertex_total) {}

  void feed(const uint32_t* sources, uint64_t count) {
    // Works on a copy, which the compiler can keep in registers.
    Sweep local = *this;
    for (uint64_t edge = 0; local.vertex_ < local.vertices_.count; local.close_vertex()) {
      const uint64_t wanted = local.vertices_.in_degrees[local.vertex_] - local.edges_seen_;
      const uint64_t taken = std::min(wanted, count - edge);
      for (const uint64_t end = edge + taken; edge < end; ++edge) {
        prefetch_ahead(sources, edge, count, local.all_);
        local.sum_ += local.all_[sources[edge]];
      }
      local.edges_seen_ += taken;
      if (taken < wanted) break;
    }
    *this = local;
  }

  Totals finish() {
    while (vertex_ < vertices_.count) close_vertex();
    return totals_;
  }

 private:
  static constexpr double kDamping = 0.85;

  [[gnu::always_inline]] void close_vertex() {
    const uint32_t out_degree = vertices_.out_degrees[vertex_];
    const double value = base_ + kDamping * sum_;
    totals_.add(value, value - vertices_.old_contributions[vertex_] * divisor(out_degree), out_degree == 0);
    vertices_.new_contributions[vertex_++] = value / divisor(out_degree);
    sum_ = 0;
    edges_seen_ = 0;
  }

  Vertices vertices_;
  const double* all_;
  double base_;
  Totals totals_;
  size_t vertex_ = 0;
  uint64_t edges_seen_ = 0;  // Of that vertex.
  double sum_ = 0;
};
