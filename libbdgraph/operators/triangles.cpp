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

// The links of consecutive vertices, in a fixed amount of memory: they fill it from the front, and the places
// where each vertex's begin fill it from the back. Each rank has its own, since a shared window of this size
// would be written to disk.
class Slab {
 public:
  Slab(uint64_t bytes, uint64_t most_words, bool keeps_directions) : keeps_directions_(keeps_directions) {
    make_room(std::min(bytes / (sizeof(Index) + (keeps_directions ? 1 : 0)), most_words));
  }

  void clear(Index first) { range_ = {first, first}; }
  // `ends` has where each vertex's links end. False if they do not fit, unless they are the first.
  bool append(const Links& links, std::span<const uint32_t> ends) {
    const uint32_t used = start(range_.end);
    const uint64_t needed = used + links.vertices.size() + range_.size() + ends.size() + 1;
    if (needed > words_.size() && range_.size() != 0) return false;
    make_room(needed);
    std::ranges::copy(links.vertices, &words_[used]);
    if (keeps_directions_) std::ranges::copy(links.edges, &edges_[used]);
    for (const uint32_t end : ends) words_[place_of(++range_.end)] = used + end;
    return true;
  }

  Range range() const { return range_; }
  std::span<const Index> links(Index vertex) const {
    return {&words_[start(vertex)], &words_[start(vertex + 1)]};
  }
  // For each of those. Only if it keeps directions.
  const uint8_t* edges(Index vertex) const { return &edges_[start(vertex)]; }

 private:
  uint32_t start(Index vertex) const { return words_[place_of(vertex)]; }
  size_t place_of(Index vertex) const { return words_.size() - 1 - (vertex - range_.begin); }
  // It enlarges only an empty slab.
  void make_room(uint64_t words) {
    if (words <= words_.size()) return;
    words_.resize(words);
    edges_.resize(keeps_directions_ ? words : 0);
  }

  const bool keeps_directions_;
  Range range_;
  std::vector<Index> words_ = {0};
  std::vector<uint8_t> edges_;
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
  Triangles(LocalGraph& graph, Gains& counts, bool keeps_directions, uint64_t slab_bytes)
      : graph_(graph),
        counts_(counts),
        keeps_directions_(keeps_directions && graph.is_directed()),
        slab_(slab_bytes, graph.store.summary().records + graph.linked() + 1, keeps_directions_) {}

  // Takes blocks from `first` on while they fit, and returns the block after them.
  uint32_t load_slab(uint32_t first) {
    constexpr uint32_t kBlocksAtOnce = 4;
    slab_.clear(graph_.blocks()[first].first);
    std::vector<uint32_t> ends;
    while (first < graph_.blocks().size()) {
      std::vector<Visit> visits;
      for (uint32_t block = first; block < first + kBlocksAtOnce && block < graph_.blocks().size(); ++block)
        visits.push_back({block});
      mine_.clear();
      ends.clear();
      for_each_row(graph_, visits, [&](Index u, auto in, auto out) {
        mine_.append(in, out, u, keeps_directions_);
        ends.push_back(mine_.vertices.size());
      });
      if (!slab_.append(mine_, ends)) break;
      first += visits.size();
    }
    return first;
  }

  void count(Index v, std::span<const Index> in, std::span<const Index> out) {
    // Most vertices of a sparse graph have fewer than two neighbours below them.
    const auto has_below = [v](std::span<const Index> row, size_t count) {
      return row.size() >= count && row[count - 1] < v;
    };
    if (!has_below(in, 2) && !has_below(out, 2) && !(has_below(in, 1) && has_below(out, 1))) return;
    const Range range = slab_.range();
    if (within(in, range).empty() && within(out, range).empty()) return;
    mine_.clear();
    mine_.append(in, out, std::min(v, range.end), keeps_directions_);
    const std::span<const Index> neighbours = mine_.vertices;
    if (neighbours.size() < 2 || neighbours.back() < range.begin) return;
    const std::span<const Index> near = within(neighbours, {0, kNear});
    for (size_t i = 0; i < near.size(); ++i) places_[near[i]] = i + 1;
    if (gains_.size() <= neighbours.size()) gains_.resize(neighbours.size() + 1);

    uint64_t of_v = 0;
    // The lowest neighbour has none below it.
    for (const Index& u : within(neighbours.subspan(1), range)) {
      const size_t u_at = &u - neighbours.data();
      of_v += keeps_directions_ ? count_with<true>(u, u_at) : count_with<false>(u, u_at);
    }
    counts_.add(v, of_v);
    for (size_t i = 0; of_v != 0 && i < neighbours.size(); ++i)
      counts_.add(neighbours[i], std::exchange(gains_[i + 1], 0));
    for (const Index w : near) places_[w] = 0;
  }

 private:
  // The vertices that most triangles have are looked up in a table, and the rest are searched for.
  static constexpr Index kNear = 1 << 19;

  // Returns the gain of v. Places among its neighbours count from 1.
  template <bool kDirected>
  uint64_t count_with(Index u, size_t u_at) {
    const uint64_t u_to_v = mine_.edges[u_at];
    const uint32_t* const places = places_.data();
    uint64_t* const gains = gains_.data();
    uint64_t of_v = 0;
    uint64_t of_u = 0;
    const Index* from = mine_.vertices.data();
    const std::span<const Index> links = slab_.links(u);
    for (const Index& w : links) {
      if (w >= kNear) from = std::lower_bound(from, &std::as_const(mine_.vertices)[u_at], w);
      const size_t place = w < kNear ? places[w] : *from == w ? from - mine_.vertices.data() + 1 : 0;
      if (place == 0) continue;
      of_v += kDirected ? slab_.edges(u)[&w - links.data()] : 2;
      of_u += kDirected ? mine_.edges[place - 1] : 2;
      gains[place] += u_to_v;
    }
    gains_[u_at + 1] += of_u;
    return of_v;
  }

  LocalGraph& graph_;
  Gains& counts_;
  const bool keeps_directions_;
  Slab slab_;
  Links mine_;
  std::vector<uint32_t> places_ = std::vector<uint32_t>(kNear);
  std::vector<uint64_t> gains_;  // All zero between two vertices.
};

}  // namespace

void count_triangles(Run& run, std::span<uint64_t> counts, bool keeps_directions) {
  LocalGraph& graph = run.graph;
  graph.plan_memory(sizeof(uint64_t) * graph.linked() + graph.budget() * 2 / 5, 2);
  // Its `extra` is the first block of the next slab.
  Milestone at = run.checkpoints.restore(graph, counts).value_or(Milestone{});
  Gains gains(graph, counts);
  // Larger slabs would be paged when the counts do not fit.
  const uint64_t slab_bytes =
      run.world.combined(std::min(graph.budget() / 4 / run.world.locals(), 4096 * kMiB), MPI_MIN);
  Triangles triangles(graph, gains, keeps_directions, slab_bytes);
  run.end_setup();
  while (at.extra < graph.blocks().size()) {
    const std::span<const Visit> own = graph.own_visits();
    const std::span<const Visit> later{std::ranges::lower_bound(own, at.extra, {}, &Visit::block), own.end()};
    at = {at.superstep + 1, triangles.load_slab(at.extra)};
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
