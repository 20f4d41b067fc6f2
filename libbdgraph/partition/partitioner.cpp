// Passes over the edges shrink the graph to a sketch that fits the budget. The sketch is cut in memory, and
// further passes move single vertices wherever that lowers the sum of alpha.
#include "libbdgraph/partition/partitioner.hpp"

#include <cmath>

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/partition/clusters.hpp"
#include "libbdgraph/partition/multilevel.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using Neighbours = std::span<const Index>;

// The process itself, and its buffers for reading.
constexpr uint64_t kOwnBytes = 16 * kMiB;
// What cutting takes for each vertex and edge of the sketch, with the coarser graphs.
constexpr uint64_t kSketchVertexBytes = 96;
constexpr uint64_t kSketchEdgeBytes = 48;

uint64_t room_in(uint64_t budget) { return budget / 8 * 7 - kOwnBytes; }

// Each vertex's cluster, of which there are at most `most`.
std::pair<std::vector<Index>, Index> cluster(EdgeStream& edges, uint64_t most, uint64_t limit,
                                             Progress& progress) {
  constexpr int kPasses = 4;
  Clusters clusters(edges.vertices());
  edges.pass([&](Index v, Neighbours in, Neighbours out) { clusters.set_load(v, in.size() + out.size()); });
  progress.begin("clustering", kPasses);
  for (int pass = 1; pass <= kPasses; ++pass, progress.advance(1)) {
    // Or the first cluster would run along the order of the ids until it is full, long and thin.
    const uint64_t for_now = limit * pass / kPasses;
    edges.pass([&](Index v, Neighbours in, Neighbours out) {
      for (const Neighbours list : {in, out}) {
        for (const Index u : list) clusters.tie(u, 1);
      }
      clusters.settle(v, in.size() + out.size(), for_now, pass == kPasses);
    });
  }
  auto [labels, count] = std::move(clusters).finish();
  const uint64_t merged = units_for(count, most);
  for (Index& label : labels) label /= merged;
  return {std::move(labels), units_for(count, merged)};
}

// Counts the edges between clusters. When there are too many pairs, it keeps a random half of what it has and
// of all that is to come.
class PairCounter {
 public:
  explicit PairCounter(size_t most_pairs) : capacity_(2 * most_pairs) { pairs_.reserve(capacity_); }

  void add(Index a, Index b) {
    if (a == b || (skipped_bits_ != 0 && (mix(++draws_) & skipped_bits_) != 0)) return;
    const uint64_t key = uint64_t{std::min(a, b)} << 32 | std::max(a, b);
    if (!pairs_.empty() && pairs_.back().key == key) return static_cast<void>(++pairs_.back().value);
    pairs_.push_back({1, key});
    if (pairs_.size() == capacity_) compact();
  }

  void fill(WeightedGraph& graph) {
    compact();
    graph.starts.assign(graph.size() + 1, 0);
    for (const KeyedValue& pair : pairs_) {
      ++graph.starts[pair.key >> 32];
      ++graph.starts[static_cast<Index>(pair.key)];
    }
    std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
    graph.ties.resize(2 * pairs_.size());
    for (const KeyedValue& pair : pairs_) {
      const auto a = static_cast<Index>(pair.key >> 32);
      const auto b = static_cast<Index>(pair.key);
      const auto weight = static_cast<uint32_t>(std::min<uint64_t>(pair.value, UINT32_MAX));
      graph.ties[--graph.starts[a]] = {b, weight};
      graph.ties[--graph.starts[b]] = {a, weight};
    }
  }

 private:
  void compact() {
    sort(std::span(pairs_));
    size_t kept = 0;
    for (const KeyedValue& pair : pairs_) {
      if (kept > 0 && pairs_[kept - 1].key == pair.key) {
        pairs_[kept - 1].value += pair.value;
      } else {
        pairs_[kept++] = pair;
      }
    }
    for (pairs_.resize(kept); pairs_.size() > capacity_ / 2; skipped_bits_ = 2 * skipped_bits_ + 1) {
      for (KeyedValue& pair : pairs_) pair.value = (pair.value + mix(++draws_) % 2) / 2;
      std::erase_if(pairs_, [](const KeyedValue& pair) { return pair.value == 0; });
    }
  }

  size_t capacity_;
  std::vector<KeyedValue> pairs_;
  uint64_t skipped_bits_ = 0;
  uint64_t draws_ = 0;
};

Assignment cut_sketch(EdgeStream& edges, const PartitionGoal& goal, uint64_t limit, Progress& progress) {
  // Beyond this a finer sketch takes long, and adds little to what the polishing finds.
  constexpr uint64_t kMostSketchBytes = 512 * kMiB;
  const uint64_t vertices = edges.vertices();
  const uint64_t room =
      std::min(kMostSketchBytes, room_in(goal.budget) - (sizeof(Index) + sizeof(Part)) * vertices);
  const uint64_t whole = kSketchVertexBytes * vertices + kSketchEdgeBytes * edges.store.summary().edges;
  std::vector<Index> labels;
  Index count = vertices;
  if (whole > room) {
    const uint64_t most = room / 4 / kSketchVertexBytes;
    const uint64_t wanted = std::max<uint64_t>(std::min(most, vertices * room / whole) / 4, 40 * goal.parts);
    std::tie(labels, count) = cluster(edges, most, edges.total_load() / wanted, progress);
  }
  const auto label = [&](Index v) { return labels.empty() ? v : labels[v]; };

  progress.begin("cutting", 0);
  WeightedGraph sketch;
  sketch.loads.resize(count);
  {
    PairCounter pairs(std::min(edges.total_load(), (room - kSketchVertexBytes * count) / kSketchEdgeBytes));
    edges.pass([&](Index v, Neighbours in, Neighbours out) {
      sketch.loads[label(v)] += in.size() + out.size();
      for (const Index u : in) {
        if (edges.is_directed() || u < v) pairs.add(label(u), label(v));
      }
    });
    pairs.fill(sketch);
  }
  const Assignment of_clusters = cut_in_memory(sketch, goal.parts, limit, room * 3 / 4 - sketch.bytes());
  Assignment parts(vertices);
  for (Index v = 0; v < vertices; ++v) parts[v] = of_clusters[label(v)];
  return parts;
}

// Moves single vertices. To know what a move does to alpha it needs a byte for each vertex and part; without
// room for those it lowers the number of edges that are cut.
class Polisher {
 public:
  Polisher(EdgeStream& edges, Assignment& parts, const PartitionGoal& goal, uint64_t limit)
      : edges_(edges), parts_(parts), limit_(limit), loads_(goal.parts), ties_(goal.parts) {
    if (parts.size() * (sizeof(Part) + goal.parts) <= room_in(goal.budget))
      senders_.resize(parts.size() * goal.parts);
    edges.pass([&](Index v, Neighbours in, Neighbours out) {
      loads_[parts[v]] += in.size() + out.size();
      for (const Index u : senders_.empty() ? Neighbours() : in) adjust(senders(v, parts[u]), 1);
    });
  }

  // At a heat above zero, a move that loses a little may be made too. Returns how many vertices moved.
  uint64_t pass(double heat) {
    uint64_t moved = 0;
    edges_.pass([&](Index v, Neighbours in, Neighbours out) {
      for (const Neighbours list : {in, out}) {
        for (const Index u : list) ties_.add(parts_[u], 1);
      }
      const Neighbours targets = edges_.is_directed() ? out : in;
      const uint64_t load = in.size() + out.size();
      const Part to = choose(v, load, targets, heat);
      ties_.clear();
      if (to == parts_[v]) return;
      for (const Index u : senders_.empty() ? Neighbours() : targets) {
        adjust(senders(u, parts_[v]), -1);
        adjust(senders(u, to), 1);
      }
      loads_[std::exchange(parts_[v], to)] -= load;
      loads_[to] += load;
      ++moved;
    });
    return moved;
  }

 private:
  // How many of a vertex's in-neighbours a part has. A count that reaches the most stays there.
  uint8_t& senders(Index v, Part part) { return senders_[uint64_t{v} * loads_.size() + part]; }
  static void adjust(uint8_t& count, int by) { count += count != UINT8_MAX ? by : 0; }

  int64_t gain(Index v, Part to, Neighbours targets) {
    const Part from = parts_[v];
    if (senders_.empty()) return ties_[to] - ties_[from];
    int64_t sum = int{senders(v, to) > 0} - int{senders(v, from) > 0};
    for (const Index u : targets) {
      sum += int{parts_[u] != from} & int{senders(u, from) == 1};
      sum -= int{parts_[u] != to} & int{senders(u, to) == 0};
    }
    return sum;
  }

  Part choose(Index v, uint64_t load, Neighbours targets, double heat) {
    constexpr size_t kMostCandidates = 3;
    const Part from = parts_[v];
    const bool must_move = loads_[from] > limit_;
    if (must_move) ties_.add(std::ranges::min_element(loads_) - loads_.begin(), 1);
    candidates_.clear();
    for (const uint32_t part : ties_.keys()) {
      if (part != from && loads_[part] + load <= limit_) candidates_.push_back(part);
    }
    if (candidates_.empty()) return from;
    std::ranges::sort(candidates_, {}, [&](Part part) { return std::pair(-ties_[part], part); });
    candidates_.resize(std::min(candidates_.size(), kMostCandidates));

    // Among equal gains, fewer cut edges leave more to gain later.
    const auto worth = [&](Part to) {
      return static_cast<double>(gain(v, to, targets)) +
             0.5 * static_cast<double>(ties_[to] - ties_[from]) / static_cast<double>(load + 1);
    };
    const double chance = static_cast<double>(mix(++draws_) | 1) * 0x1p-64;
    double best = must_move ? -HUGE_VAL : heat * std::log(chance);
    Part to = from;
    for (const Part part : candidates_) {
      if (const double value = worth(part); value > best) std::tie(best, to) = std::pair(value, part);
    }
    return to;
  }

  EdgeStream& edges_;
  Assignment& parts_;
  uint64_t limit_;
  std::vector<uint64_t> loads_;
  Tally ties_;
  std::vector<uint8_t> senders_;
  std::vector<Part> candidates_;
  uint64_t draws_ = 0;
};

}  // namespace

uint64_t cache_for_partition(const Store& store, uint64_t budget) {
  const uint64_t needed = Clusters::kBytesAVertex * store.summary().vertices;
  if (needed + kMiB > room_in(budget)) {
    throw Error("a partition of " + counted(store.summary().vertices, "vertex", "vertices") +
                " needs a budget of " + std::to_string((needed + kOwnBytes) / 7 * 8 / kMiB + 3) +
                "M; raise --mem");
  }
  return budget / 8;
}

Assignment partition(EdgeStream& edges, const PartitionGoal& goal, Progress& progress) {
  constexpr double kFirstHeat = 0.5;
  if (edges.vertices() == 0) return {};
  const auto limit = std::max(
      static_cast<uint64_t>(static_cast<double>(edges.total_load()) * (1 + goal.imbalance) / goal.parts),
      units_for(edges.total_load(), goal.parts));
  Assignment parts = cut_sketch(edges, goal, limit, progress);
  Polisher polisher(edges, parts, goal, limit);
  progress.begin("polishing", goal.passes);
  for (int pass = 0; pass < goal.passes; ++pass, progress.advance(1)) {
    const double heat = kFirstHeat * std::max(0.0, 1 - (pass + 1) / (0.8 * goal.passes));
    if (polisher.pass(heat) == 0) break;
  }
  return parts;
}

}  // namespace bdgraph
