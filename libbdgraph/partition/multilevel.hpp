// Cuts a graph that is in memory, with few edges between its parts.
#pragma once

#include "libbdgraph/partition/stream.hpp"

namespace bdgraph {

// Each edge is in the rows of both its ends.
struct WeightedGraph {
  struct Tie {
    Index to;
    uint32_t weight;
  };

  Index size() const { return loads.size(); }
  std::span<const Tie> row(Index v) const { return {ties.data() + starts[v], ties.data() + starts[v + 1]}; }
  uint64_t bytes() const { return sizeof(Tie) * ties.size() + 2 * sizeof(uint64_t) * loads.size(); }

  std::vector<uint64_t> loads;
  std::vector<uint64_t> starts{0};
  std::vector<Tie> ties;
};

// Gives each part a load of at most `limit`, if it can. The coarser graphs that it makes take about
// `spare_bytes` at most. The same arguments give the same parts.
Assignment cut_in_memory(const WeightedGraph& graph, int parts, uint64_t limit, uint64_t spare_bytes);

}  // namespace bdgraph
