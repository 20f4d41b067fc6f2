// Many random walks that take each step together, so that a step reads each row once. Every draw follows from
// the seed, the walk and the step, and not from which others walk with it.
#pragma once

#include "libbdgraph/base/random.hpp"
#include "libbdgraph/operators/adjacency.hpp"

namespace bdgraph {

class Walkers {
 public:
  static constexpr Index kEnded = UINT32_MAX;
  static constexpr uint64_t kBytesEach = 48;

  Walkers(const LocalGraph& graph, const Adjacency& edges, bool is_weighted, const WalkOptions& options)
      : graph_(graph), edges_(edges), is_weighted_(is_weighted), options_(options) {}

  // Before the first step. `number` tells the walk from all others.
  void add(Index start, uint64_t number) { walkers_.push_back({Random(options_.seed, number), start}); }

  // Of where each is, or kEnded.
  std::vector<Ordinal> ordinals();
  // Comes after that. A walk ends at a vertex whose out-edges weigh nothing, or that has none.
  void step();

 private:
  struct Walker {
    Random random;
    Index here;
    Index before = kEnded;
    Index next = kEnded;
  };

  template <class Function>
  void at_each_vertex(std::span<const uint64_t> keys, Function visit);
  bool draw(Walker& walker, const Edges& edges);
  size_t pick(size_t begin, size_t end, double weight) const;
  double weight_before(size_t edge) const { return is_weighted_ ? sums_[edge] : static_cast<double>(edge); }

  const LocalGraph& graph_;
  const Adjacency& edges_;
  const bool is_weighted_;
  const WalkOptions& options_;
  std::vector<Walker> walkers_;
  std::vector<uint64_t> keys_;  // A vertex and then a walker, sorted.
  std::vector<double> sums_;    // Of the weights before each edge of a row.
};

}  // namespace bdgraph
