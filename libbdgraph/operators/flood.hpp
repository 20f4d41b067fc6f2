// Spreads a change along edges until it stops, for changes whose outcome does not depend on their order. A
// rank follows up what it has changed itself, and waits for no other, so a long chain costs no barriers.
#pragma once

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/operators/adjacency.hpp"

namespace bdgraph {

// Calls changes(from, to) for each distinct neighbour in the windows of each vertex of `active`, but for the
// vertex itself. If that is true, `to` is active in the next round.
template <class Function>
void flood(LocalGraph& graph, std::span<const Direction> directions, std::span<const Range> windows,
           std::vector<Index> active, Function changes) {
  for (std::vector<Index> next; !active.empty(); active.swap(next), next.clear()) {
    make_set(active);
    size_t most = kMiB;
    for (const Range window : windows) {
      for (const Direction direction : directions) {
        Adjacency(graph, direction, false).for_each(active, [&](Index from, const Edges& edges) {
          Index last = from;
          for (const Index to : within(edges.neighbours, window)) {
            if (std::exchange(last, to) != to && to != from && changes(from, to)) next.push_back(to);
          }
          if (next.size() < most) return;
          make_set(next);
          most = std::max(most, 2 * next.size());
        });
      }
    }
  }
}

// For a flood that peels vertices off. Takes one from a count that is above `floor`, and says if it then is
// not.
inline bool count_down(uint32_t& count, uint32_t floor) {
  for (uint32_t seen = load_shared(count); seen > floor;) {
    if (replace_shared(count, seen, seen - 1)) return seen - 1 == floor;
  }
  return false;
}

}  // namespace bdgraph
