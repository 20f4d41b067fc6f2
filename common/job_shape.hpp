// Which node holds which ranks.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace bdmpi {

inline constexpr int kMaxSlavesPerNode = 8192;

// Ranks are numbered in blocks by node, and every node holds at least one. A rank's index within its block is
// its local index. The shape lies in the segment, so it has a fixed size.
class JobShape {
 public:
  // Consecutive nodes that hold equally many ranks.
  struct Run {
    int nodes = 0;
    int slaves = 0;
  };
  static constexpr size_t kMostRuns = 32;

  constexpr JobShape() : JobShape(1, 1) {}

  // As even as can be: when the ranks do not divide, the first nodes hold one more.
  constexpr JobShape(int all_ranks, int all_nodes) : ranks(all_ranks), nodes(all_nodes) {
    runs_[0] = {ranks % nodes, ranks / nodes + 1};
    runs_[1] = {nodes - ranks % nodes, ranks / nodes};
  }

  // No more than kMostRuns.
  constexpr explicit JobShape(std::span<const Run> runs) : ranks(0), nodes(0) {
    std::ranges::copy(runs, runs_.begin());
    for (const Run& run : runs) {
      ranks += run.nodes * run.slaves;
      nodes += run.nodes;
    }
  }

  // Some may have no nodes.
  constexpr std::span<const Run> runs() const { return runs_; }

  constexpr int first_rank(int node) const {
    int first = 0;
    for (const Run& run : runs_) {
      if (node <= run.nodes) return first + node * run.slaves;
      first += run.nodes * run.slaves;
      node -= run.nodes;
    }
    return first;
  }

  constexpr int slaves(int node) const { return first_rank(node + 1) - first_rank(node); }

  constexpr int node_of(int rank) const {
    int node = 0;
    for (const Run& run : runs_) {
      if (rank < run.nodes * run.slaves) return node + rank / run.slaves;
      rank -= run.nodes * run.slaves;
      node += run.nodes;
    }
    return node;
  }

  constexpr bool is_even() const {
    const JobShape even(ranks, nodes);
    int node = 0;
    return std::ranges::all_of(runs_, [&](const Run& run) {
      node += run.nodes;
      return first_rank(node) == even.first_rank(node) &&
             (run.nodes == 0 || even.slaves(node - 1) == run.slaves);
    });
  }

  int ranks;
  int nodes;

 private:
  std::array<Run, kMostRuns> runs_{};
};

}  // namespace bdmpi
