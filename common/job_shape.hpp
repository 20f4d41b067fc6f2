// Which node holds which ranks.
#pragma once

#include <algorithm>

namespace bdmpi {

inline constexpr int kMaxSlavesPerNode = 8192;

// Ranks are numbered in blocks by node. When they do not divide evenly, the first nodes hold one more.
// Every node holds at least one. A rank's index within its block is its local index.
struct JobShape {
  int ranks = 1;
  int nodes = 1;

  constexpr int first_rank(int node) const { return node * (ranks / nodes) + std::min(node, ranks % nodes); }
  constexpr int slaves(int node) const { return first_rank(node + 1) - first_rank(node); }
  constexpr int node_of(int rank) const {
    const int least = ranks / nodes;
    const int in_larger_nodes = ranks % nodes * (least + 1);
    return rank < in_larger_nodes ? rank / (least + 1) : ranks % nodes + (rank - in_larger_nodes) / least;
  }
};

}  // namespace bdmpi
