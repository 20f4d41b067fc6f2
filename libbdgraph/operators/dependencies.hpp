// Brandes's two passes from one source, on one rank: the first counts shortest paths, level by level, and the
// second goes back over the levels. Each vertex takes its terms in the order of their indices, so no budget
// changes a bit of the result.
#pragma once

#include "libbdgraph/base/bits.hpp"
#include "libbdgraph/operators/adjacency.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

class Dependencies {
 public:
  // What one needs for each vertex.
  static uint64_t bytes(bool is_weighted) { return is_weighted ? 28 : 14; }

  // `bands` cut the linked vertices.
  Dependencies(const Run& run, const Adjacency& edges, std::vector<Range> bands);

  // Adds to each other vertex's total the share of the shortest paths from `source` that pass it, times
  // `unit`.
  void add(Index source, double unit, const Shared<uint64_t>& totals);

 private:
  void find_distances(Index source);
  template <bool kWeighted>
  void count_paths(Index source);
  template <bool kWeighted>
  void go_back(double unit, const Shared<uint64_t>& totals);
  template <bool kWeighted, class Function>
  void follow(std::span<const Index> vertices, Function visit);
  std::span<Index> level(size_t number) {
    return {order_.data() + starts_[number], order_.data() + starts_[number + 1]};
  }

  const Adjacency& edges_;
  const std::vector<Range> bands_;
  const std::optional<double> step_;  // Of the search, if there are weights.
  std::vector<uint64_t> paths_;       // On the way back: (1 + the dependency) over the number of paths.
  Bits behind_;                       // The vertices up to the present level.
  std::vector<Index> order_;
  std::vector<Index> starts_;          // Of the levels in it.
  std::vector<double> sums_;           // For a level.
  std::vector<uint64_t> own_paths_;    // Likewise.
  std::vector<double> own_distances_;  // Likewise.
  std::vector<double> distances_;
  std::vector<uint32_t>
      waiting_;  // How many of the edges that end shortest paths there have not been followed.
};

}  // namespace bdgraph
