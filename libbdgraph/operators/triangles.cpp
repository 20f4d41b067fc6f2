#include "libbdgraph/operators/triangles.hpp"

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/operators/schemes.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// The distinct neighbours of a vertex below a bound, ascending, with how many directed edges join each to it.
struct Links {
  void append(std::span<const Index> in, std::span<const Index> out, Index bound, bool directed) {
    if (out.empty()) {
      for (size_t i = 0; i < in.size() && in[i] < bound; ++i) {
        if (i == 0 || in[i] != in[i - 1]) vertices.push_back(in[i]), edges.push_back(directed ? 1 : 2);
      }
      return;
    }
    in = within(in, {0, bound});
    out = within(out, {0, bound});
    while (!in.empty() || !out.empty()) {
      const Index next = std::min(in.empty() ? bound : in[0], out.empty() ? bound : out[0]);
      const bool is_in = !in.empty() && in[0] == next;
      const bool is_out = !out.empty() && out[0] == next;
      vertices.push_back(next);
      edges.push_back(!directed || (is_in && is_out) ? 2 : 1);
      while (!in.empty() && in[0] == next) in = in.subspan(1);
      while (!out.empty() && out[0] == next) out = out.subspan(1);
    }
  }
  void clear() {
    vertices.clear();
    edges.clear();
  }

  std::vector<Index> vertices;
  std::vector<uint8_t> edges;
};

// Adds to counts that may not fit memory. Most gains go to the first vertices, which are the hubs, and whose
// counts stay in. The others wait, and are then added in order.
class Gains {
 public:
  Gains(const LocalGraph& graph, std::span<uint64_t> counts)
      : counts_(counts),
        resident_(graph.budget() / 4 / sizeof(uint64_t)),
        most_waiting_(graph.budget() / 16 / graph.world.locals() / sizeof(KeyedValue)) {}

  void add(Index vertex, uint64_t gain) {
    if (gain == 0) return;
    if (vertex < resident_) return add_now(vertex, gain);
    waiting_.reserve(most_waiting_);
    waiting_.push_back({gain, vertex});
    if (waiting_.size() == most_waiting_) flush();
  }

  void flush() {
    sort(std::span(waiting_));
    for (const KeyedValue& each : waiting_) add_now(each.key, each.value);
    waiting_.clear();
  }

 private:
  void add_now(Index vertex, uint64_t gain) const {
    __atomic_fetch_add(&counts_[vertex], gain, __ATOMIC_RELAXED);
  }

  std::span<uint64_t> counts_;
  const uint64_t resident_;
  const size_t most_waiting_;
  std::vector<KeyedValue> waiting_;
};

// Gives each corner of a triangle the number of directed edges opposite.
class Triangles {
 public:
  Triangles(LocalGraph& graph, Gains& counts, bool keeps_directions)
      : graph_(graph), counts_(counts), keeps_directions_(keeps_directions) {}

  // Takes blocks from `first` on until they fill `bytes`, and returns the block after them.
  uint32_t load_slab(uint32_t first, uint64_t bytes) {
    slab_.clear();
    starts_.assign(1, 0);
    uint32_t end = first;
    do {
      std::vector<Visit> visits;
      for (int i = 0; i < 4 && end < graph_.blocks().size(); ++i) visits.push_back({end++});
      for_each_row(graph_, visits, [&](Index u, auto in, auto out) {
        slab_.append(in, out, u, keeps_directions_);
        starts_.push_back(slab_.vertices.size());
      });
    } while (end < graph_.blocks().size() && 5 * slab_.vertices.size() + 4 * starts_.size() < bytes);
    range_.begin = graph_.blocks()[first].first;
    range_.end = range_.begin + starts_.size() - 1;
    return end;
  }

  void count(Index v, std::span<const Index> in, std::span<const Index> out) {
    // Most vertices of a sparse graph have fewer than two neighbours below them.
    const auto has_below = [v](std::span<const Index> row, size_t count) {
      return row.size() >= count && row[count - 1] < v;
    };
    if (!has_below(in, 2) && !has_below(out, 2) && !(has_below(in, 1) && has_below(out, 1))) return;
    if (within(in, range_).empty() && within(out, range_).empty()) return;
    mine_.clear();
    mine_.append(in, out, std::min(v, range_.end), keeps_directions_);
    const std::span<const Index> neighbours = mine_.vertices;
    const std::span<const Index> near = within(neighbours, {0, kNear});
    for (size_t i = 0; i < near.size(); ++i) places_[near[i]] = i + 1;
    gains_.assign(neighbours.size() + 1, 0);

    uint64_t of_v = 0;
    for (const Index& u : within(neighbours, range_)) of_v += count_with(u, &u - neighbours.data());
    counts_.add(v, of_v);
    for (size_t i = 0; i < neighbours.size(); ++i) counts_.add(neighbours[i], gains_[i + 1]);
    for (const Index w : near) places_[w] = 0;
  }

 private:
  // The vertices that most triangles have are looked up in a table, and the rest are searched for.
  static constexpr Index kNear = 1 << 19;

  // Returns the gain of v. Places among its neighbours count from 1.
  uint64_t count_with(Index u, size_t u_at) {
    const uint64_t u_to_v = mine_.edges[u_at];
    uint64_t of_v = 0;
    uint64_t of_u = 0;
    const Index* from = mine_.vertices.data();
    for (size_t i = starts_[u - range_.begin], end = starts_[u - range_.begin + 1]; i < end; ++i) {
      const Index w = slab_.vertices[i];
      if (w >= kNear) from = std::lower_bound(from, &std::as_const(mine_.vertices)[u_at], w);
      const size_t place = w < kNear ? places_[w] : *from == w ? from - mine_.vertices.data() + 1 : 0;
      if (place == 0) continue;
      of_v += slab_.edges[i];
      of_u += mine_.edges[place - 1];
      gains_[place] += u_to_v;
    }
    gains_[u_at + 1] += of_u;
    return of_v;
  }

  LocalGraph& graph_;
  Gains& counts_;
  const bool keeps_directions_;
  Range range_;
  Links slab_;
  std::vector<uint32_t> starts_;
  Links mine_;
  std::vector<uint32_t> places_ = std::vector<uint32_t>(kNear);
  std::vector<uint64_t> gains_;
};

}  // namespace

void count_triangles(Run& run, std::span<uint64_t> counts, bool keeps_directions) {
  LocalGraph& graph = run.graph;
  graph.plan_memory(sizeof(uint64_t) * graph.linked() + graph.budget() * 2 / 5, 2);
  // Its `extra` is the first block of the next slab.
  Milestone at = run.checkpoints.restore(graph, counts).value_or(Milestone{});
  Gains gains(graph, counts);
  Triangles triangles(graph, gains, keeps_directions);
  // A list may take twice its size while it grows.
  const uint64_t slab_bytes =
      run.world.combined(std::min(graph.budget() / 5 / run.world.locals(), 4096 * kMiB), MPI_MIN);
  run.end_setup();
  while (at.extra < graph.blocks().size()) {
    const std::span<const Visit> own = graph.own_visits();
    const std::span<const Visit> later{std::ranges::lower_bound(own, at.extra, {}, &Visit::block), own.end()};
    at = {at.superstep + 1, triangles.load_slab(at.extra, slab_bytes)};
    for_each_row(graph, later, [&](Index v, auto in, auto out) { triangles.count(v, in, out); });
    gains.flush();
    run.end_superstep("slab " + std::to_string(at.superstep),
                      "to block " + grouped(at.extra) + " of " + grouped(graph.blocks().size()), at.extra,
                      graph.blocks().size());
    if (!run.checkpoints.is_due()) continue;
    sum_at_owners(graph, counts);
    run.checkpoints.save(at, graph, counts);
  }
  sum_at_owners(graph, counts);
}

uint64_t distinct_neighbours(std::span<const Index> in, std::span<const Index> out) {
  uint64_t count = in.size() + out.size();
  for (auto a = in.begin(), b = out.begin(); a != in.end() && b != out.end();) {
    const Index least = std::min(*a, *b);
    count -= *a == *b ? 1 : 0;
    a += *a == least ? 1 : 0;
    b += *b == least ? 1 : 0;
  }
  return count;
}

}  // namespace bdgraph
