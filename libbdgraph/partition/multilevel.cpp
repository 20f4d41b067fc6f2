// The graph is contracted by clusters until it is small, cut by halving it again and again, and expanded. At
// each level the method of Fiduccia and Mattheyses mends the cut.
#include "libbdgraph/partition/multilevel.hpp"

#include <queue>

#include "libbdgraph/partition/clusters.hpp"

namespace bdgraph {
namespace {

using Limits = std::vector<uint64_t>;  // On the load of each part.

uint64_t sum_of(const std::vector<uint64_t>& loads) {
  return std::accumulate(loads.begin(), loads.end(), uint64_t{0});
}

class Refiner {
 public:
  Refiner(const WeightedGraph& graph, Assignment& parts, Limits limits)
      : graph_(graph),
        parts_(parts),
        limits_(std::move(limits)),
        loads_(limits_.size()),
        ties_(loads_.size()) {
    for (Index v = 0; v < graph.size(); ++v) loads_[parts[v]] += graph.loads[v];
  }

  // Moves vertices out of the parts that are over their limits, those first that cost least for their load.
  void balance() {
    const auto is_over = [&](Index v) { return loads_[parts_[v]] > limits_[parts_[v]]; };
    const auto rate = [&](Index v) {
      Move move = is_over(v) ? best_move(v, true) : Move{};
      move.gain /= static_cast<double>(graph_.loads[v] + 1);
      return move;
    };
    if (excess() > 0) search(rate, [&](Index, Part, double) { return excess() > 0; });
  }

  // Each round makes the best moves, good or bad, until many have not paid, and takes those back.
  void improve(int rounds) {
    const size_t patience = std::clamp<size_t>(graph_.size() / 16, 24, 3000);
    for (double best = 1; rounds-- > 0 && best > 0;) {
      std::vector<std::pair<Index, Part>> unpaid;
      double total = best = 0;
      search([&](Index v) { return best_move(v, false); },
             [&](Index v, Part from, double gain) {
               unpaid.emplace_back(v, from);
               if (total += gain; total >= best) {
                 best = total;
                 unpaid.clear();
               }
               return unpaid.size() < patience;
             });
      for (; !unpaid.empty(); unpaid.pop_back()) move(unpaid.back().first, unpaid.back().second);
    }
  }

  // The load over the limits, and the weight of the cut.
  std::pair<uint64_t, uint64_t> cost() const {
    uint64_t cut = 0;
    for (Index v = 0; v < graph_.size(); ++v) {
      for (const auto [to, weight] : graph_.row(v)) cut += parts_[to] != parts_[v] ? weight : 0;
    }
    return {excess(), cut};
  }

 private:
  struct Move {
    int to = -1;
    double gain = 0;
  };

  int64_t room(int part) const { return static_cast<int64_t>(limits_[part] - loads_[part]); }

  uint64_t excess() const {
    uint64_t sum = 0;
    for (size_t part = 0; part < loads_.size(); ++part) sum += std::max<int64_t>(0, -room(part));
    return sum;
  }

  void move(Index v, Part to) {
    loads_[std::exchange(parts_[v], to)] -= graph_.loads[v];
    loads_[to] += graph_.loads[v];
  }

  // To a part with room: one that it has ties to, or if need be any.
  Move best_move(Index v, bool anywhere) {
    for (const auto [to, weight] : graph_.row(v)) ties_.add(parts_[to], weight);
    int best = -1;
    const auto consider = [&](int part) {
      if (part == parts_[v] || room(part) < static_cast<int64_t>(graph_.loads[v])) return;
      if (best < 0 || std::pair(ties_[part], room(part)) > std::pair(ties_[best], room(best))) best = part;
    };
    for (const uint32_t part : ties_.keys()) consider(part);
    for (int part = 0; anywhere && best < 0 && part < std::ssize(loads_); ++part) consider(part);
    const Move move{best, best < 0 ? 0 : static_cast<double>(ties_[best] - ties_[parts_[v]])};
    ties_.clear();
    return move;
  }

  // Moves each vertex at most once, the best by rate(vertex) first, while goes_on(vertex, from, gain).
  template <class Rate, class GoesOn>
  void search(Rate rate, GoesOn goes_on) {
    // Rating a hub again for each neighbour that moves would take the square of its degree.
    constexpr size_t kMostTiesToRateAgain = 96;
    struct Entry {
      float gain;
      uint32_t order;
      Index vertex;
      bool operator<(const Entry& other) const {
        return gain != other.gain ? gain < other.gain : order < other.order;
      }
    };
    std::priority_queue<Entry> queue;
    std::vector<uint32_t> latest(graph_.size());
    uint32_t order = 0;
    const auto offer = [&](Index v) {
      const Move move = rate(v);
      latest[v] = ++order;
      if (move.to >= 0) queue.push({static_cast<float>(move.gain), order, v});
    };
    for (Index v = 0; v < graph_.size(); ++v) offer(v);
    while (!queue.empty()) {
      const auto [promised, when, v] = queue.top();
      queue.pop();
      if (when != latest[v]) continue;
      const Move best = rate(v);
      if (best.to < 0 || static_cast<float>(best.gain) < promised) {
        offer(v);
        continue;
      }
      const Part from = parts_[v];
      move(v, best.to);
      latest[v] = UINT32_MAX;
      if (!goes_on(v, from, best.gain)) return;
      for (const auto [u, weight] : graph_.row(v)) {
        if (latest[u] == UINT32_MAX || parts_[u] == best.to) continue;
        if (graph_.row(u).size() <= kMostTiesToRateAgain || graph_.size() <= 4 * kMostTiesToRateAgain)
          offer(u);
      }
    }
  }

  const WeightedGraph& graph_;
  Assignment& parts_;
  Limits limits_;
  std::vector<uint64_t> loads_;
  Tally ties_;
};

// Merges the vertices that have one label. Those labelled `count` or more are left out.
WeightedGraph contract(const WeightedGraph& fine, const std::vector<Index>& labels, Index count) {
  std::vector<Index> first(count, UINT32_MAX);
  std::vector<Index> next(fine.size());
  for (Index v = 0; v < fine.size(); ++v) {
    if (labels[v] < count) next[v] = std::exchange(first[labels[v]], v);
  }
  WeightedGraph coarse;
  coarse.loads.resize(count);
  coarse.starts.reserve(count + 1);
  // What is not used is never touched.
  coarse.ties.reserve(std::min<uint64_t>(fine.ties.size(), uint64_t{count} * count));
  Tally ties(count);
  for (Index label = 0; label < count; ++label) {
    for (Index v = first[label]; v != UINT32_MAX; v = next[v]) {
      coarse.loads[label] += fine.loads[v];
      for (const auto [to, weight] : fine.row(v)) {
        if (labels[to] != label && labels[to] < count) ties.add(labels[to], weight);
      }
    }
    for (const Index to : ties.keys()) coarse.ties.push_back({to, static_cast<uint32_t>(ties[to])});
    coarse.starts.push_back(coarse.ties.size());
    ties.clear();
  }
  return coarse;
}

class Cutter {
 public:
  explicit Cutter(uint64_t spare_bytes) : spare_bytes_(static_cast<int64_t>(spare_bytes)) {}

  Assignment cut(const WeightedGraph& graph, const Limits& limits) {
    const uint64_t small = limits.size() == 2 ? 100 : 120 * limits.size();
    if (graph.size() <= small) return cut_directly(graph, limits);
    // Small clusters give many levels, each of which mends the cut. Large ones take less memory.
    const uint64_t total = sum_of(graph.loads);
    const uint64_t growth = spare_bytes_ > static_cast<int64_t>(3 * graph.bytes()) ? 4 : 64;
    const auto [labels, count] = cluster(graph, std::min(growth * total / graph.size(), 3 * total / small));
    if (count > graph.size() * 0.95) return cut_directly(graph, limits);

    Assignment of_clusters;
    {
      const WeightedGraph coarse = contract(graph, labels, count);
      spare_bytes_ -= static_cast<int64_t>(coarse.bytes());
      of_clusters = cut(coarse, limits);
      spare_bytes_ += static_cast<int64_t>(coarse.bytes());
    }
    Assignment parts(graph.size());
    for (Index v = 0; v < graph.size(); ++v) parts[v] = of_clusters[labels[v]];
    refine(graph, parts, limits);
    return parts;
  }

 private:
  uint64_t random(uint64_t bound) { return mix(++draws_) % bound; }

  static std::pair<uint64_t, uint64_t> refine(const WeightedGraph& graph, Assignment& parts,
                                              const Limits& limits) {
    Refiner refiner(graph, parts, limits);
    refiner.balance();
    refiner.improve(6);
    return refiner.cost();
  }

  std::pair<std::vector<Index>, Index> cluster(const WeightedGraph& graph, uint64_t limit) {
    constexpr int kRounds = 4;
    constexpr Index kShuffled = 4096;  // Within runs, which stay in the cache.
    Clusters clusters(graph.size());
    std::vector<Index> order(graph.size());
    for (Index v = 0; v < graph.size(); ++v) {
      clusters.set_load(v, graph.loads[v]);
      order[v] = v;
      std::swap(order[v], order[v - random(v % kShuffled + 1)]);
    }
    for (int round = 1; round <= kRounds; ++round) {
      for (const Index v : order) {
        for (const auto [to, weight] : graph.row(v)) clusters.tie(to, weight);
        clusters.settle(v, graph.loads[v], limit, round == kRounds);
      }
    }
    return std::move(clusters).finish();
  }

  // The best of several tries. Within a try only halving is tried again, or the tries would multiply.
  Assignment cut_directly(const WeightedGraph& graph, const Limits& limits) {
    constexpr uint64_t kTiesToTry = 4'000'000;
    const uint64_t most = limits.size() == 2 ? 8
                          : depth_ > 0       ? 1
                                             : std::clamp<uint64_t>(64 / limits.size(), 1, 8);
    const uint64_t tries =
        std::clamp<uint64_t>(kTiesToTry / (graph.ties.size() + 1) / limits.size(), 1, most);
    ++depth_;
    Assignment best;
    std::pair least{UINT64_MAX, UINT64_MAX};
    for (uint64_t attempt = 0; attempt < tries && graph.size() > 0; ++attempt) {
      Assignment parts = limits.size() == 2 ? grow(graph, limits) : halve(graph, limits);
      if (const std::pair cost = refine(graph, parts, limits); cost < least) {
        least = cost;
        best = std::move(parts);
      }
    }
    --depth_;
    return best;
  }

  // Part 1 spreads from a random vertex until it has its share.
  Assignment grow(const WeightedGraph& graph, const Limits& limits) {
    Assignment parts(graph.size());
    parts[random(graph.size())] = 1;
    const double share = static_cast<double>(limits[0]) / static_cast<double>(sum_of(limits) + 1);
    Refiner(graph, parts,
            {static_cast<uint64_t>(share * static_cast<double>(sum_of(graph.loads))), limits[1]})
        .balance();
    return parts;
  }

  Assignment halve(const WeightedGraph& graph, const Limits& limits) {
    constexpr double kSlack = 1.03;
    const auto middle = limits.begin() + std::ssize(limits) / 2;
    const Limits halves[2] = {{limits.begin(), middle}, {middle, limits.end()}};
    const double a_part =
        kSlack * static_cast<double>(sum_of(graph.loads)) / static_cast<double>(limits.size());
    const auto limit_of = [&](int side) { return static_cast<uint64_t>(a_part * halves[side].size()) + 1; };
    const Assignment sides = cut(graph, {limit_of(0), limit_of(1)});
    Assignment parts(graph.size());
    for (int side = 0; side < 2; ++side) {
      std::vector<Index> places(graph.size(), UINT32_MAX);
      Index count = 0;
      for (Index v = 0; v < graph.size(); ++v) {
        if (sides[v] == side) places[v] = count++;
      }
      const Assignment inner =
          halves[side].size() == 1 ? Assignment(count) : cut(contract(graph, places, count), halves[side]);
      for (Index v = 0; v < graph.size(); ++v) {
        if (sides[v] == side) parts[v] = side * halves[0].size() + inner[places[v]];
      }
    }
    return parts;
  }

  int64_t spare_bytes_;
  int depth_ = 0;
  uint64_t draws_ = 0;
};

}  // namespace

Assignment cut_in_memory(const WeightedGraph& graph, int parts, uint64_t limit, uint64_t spare_bytes) {
  return parts == 1 ? Assignment(graph.size()) : Cutter(spare_bytes).cut(graph, Limits(parts, limit));
}

}  // namespace bdgraph
