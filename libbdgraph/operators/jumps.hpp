// Where PageRank's walk lands when it jumps: anywhere, or at the vertices of a personalization.
#pragma once

#include <map>

#include "libbdgraph/operators/pagerank_sums.hpp"

namespace bdgraph {

class Jumps {
 public:
  explicit Jumps(const Run& run);

  // An amount, for the calls below, that comes to `total` over all vertices.
  uint64_t amount_of(double total) const { return fixed(shares_.empty() ? total / real(vertices_) : total); }
  uint64_t at(Index vertex, uint64_t amount) const;
  uint64_t at_unlinked(uint64_t amount) const;
  // Scales the own vertices' values, and adds the jumps.
  void land(uint64_t amount, double damping, std::vector<uint64_t>& values) const;

  // The own vertices' first values. While those of a personalization have spread to few vertices, every rank
  // iterates on these alone. The milestone says how far that went; its `extra` is the amount of the last
  // jumps.
  Milestone start(uint64_t most_iterations, double tolerance, std::vector<uint64_t>& values) const;

 private:
  void add_if_own(Index vertex, uint64_t value, std::vector<uint64_t>& values) const;

  const Run& run_;
  const LocalGraph& graph_;
  const uint64_t vertices_;
  std::map<Index, double> shares_;
  double unlinked_share_ = 0;
};

}  // namespace bdgraph
