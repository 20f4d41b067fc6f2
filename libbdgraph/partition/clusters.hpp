// Groups vertices by label propagation under a limit on a group's load, a vertex at a time.
#pragma once

#include <numeric>
#include <vector>

#include "bdgraph/engine.hpp"
#include "libbdgraph/base/bytes.hpp"

namespace bdgraph {

// Sums positive weights by key, and forgets them in the time that it took to add them.
class Tally {
 public:
  explicit Tally(size_t keys) : sums_(keys) {}

  void add(uint32_t key, uint32_t weight) {
    if (sums_[key] == 0) keys_.push_back(key);
    sums_[key] = std::min<uint64_t>(uint64_t{sums_[key]} + weight, UINT32_MAX);
  }
  int64_t operator[](uint32_t key) const { return sums_[key]; }
  std::span<uint32_t> keys() { return keys_; }
  void clear() {
    for (const uint32_t key : keys_) sums_[key] = 0;
    keys_.clear();
  }

 private:
  std::vector<uint32_t> sums_;
  std::vector<uint32_t> keys_;
};

class Clusters {
 public:
  static constexpr uint64_t kBytesAVertex = 12;

  // Each vertex begins alone. A load above 32 bits counts as the most that they hold.
  explicit Clusters(Index vertices) : labels_(vertices), loads_(vertices), ties_(vertices) {
    std::iota(labels_.begin(), labels_.end(), 0);
  }
  void set_load(Index vertex, uint64_t load) { loads_[vertex] = narrow(load); }

  // For each edge of a vertex, before settle().
  void tie(Index neighbour, uint32_t weight) { ties_.add(labels_[neighbour], weight); }

  // Moves the vertex to the cluster with room to which it has the heaviest ties. If it is alone and none has
  // room, as with the leaves of a hub, it may join another that wanted the same cluster.
  void settle(Index vertex, uint64_t load, uint64_t limit, bool joins_siblings) {
    const Index own = labels_[vertex];
    const auto has_room = [&](Index cluster) { return uint64_t{loads_[cluster]} + load <= narrow(limit); };
    const auto rating = [&](Index cluster) {
      return std::pair(ties_[cluster], mix(uint64_t{vertex} << 32 | cluster));
    };
    Index best = own;
    Index favourite = own;
    for (const Index cluster : ties_.keys()) {
      if (ties_[cluster] > ties_[favourite]) favourite = cluster;
      if (ties_[cluster] >= ties_[best] && has_room(cluster) && rating(cluster) > rating(best))
        best = cluster;
    }
    ties_.clear();
    if (joins_siblings && best == own && loads_[own] == load) {
      if (favourite == own) favourite = 0;
      Waiting& waiting = waiting_[mix(favourite) % waiting_.size()];
      if (waiting.favourite == favourite && has_room(waiting.cluster)) best = waiting.cluster;
      waiting = {favourite, best};
    }
    loads_[own] -= narrow(load);
    loads_[best] += narrow(load);
    labels_[vertex] = best;
  }

  // Gives each vertex's cluster, numbered from 0, and how many there are.
  std::pair<std::vector<Index>, Index> finish() && {
    std::ranges::fill(loads_, UINT32_MAX);
    Index count = 0;
    for (Index& label : labels_) {
      if (loads_[label] == UINT32_MAX) loads_[label] = count++;
      label = loads_[label];
    }
    return {std::move(labels_), count};
  }

 private:
  struct Waiting {
    Index favourite = UINT32_MAX;
    Index cluster = 0;
  };

  static uint32_t narrow(uint64_t load) { return std::min<uint64_t>(load, UINT32_MAX); }

  std::vector<Index> labels_;
  std::vector<uint32_t> loads_;
  Tally ties_;
  std::vector<Waiting> waiting_ = std::vector<Waiting>(std::min<size_t>(labels_.size() + 1, 1 << 16));
};

}  // namespace bdgraph
