// Local clustering coefficients. Each triangle w < u < v is found once, from v, among the neighbours of lower
// index, which have higher degrees and so are few. It gives each corner the number of directed edges
// opposite.
//
// The lists of the vertices u are held in memory a slab at a time, and each slab takes a sweep.
#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

// The distinct neighbours of a vertex below a bound, ascending, with how many directed edges join each to it.
struct Links {
  void append(std::span<const Index> in, std::span<const Index> out, Index bound, bool directed) {
    in = within(in, {0, bound});
    out = within(out, {0, bound});
    while (!in.empty() || !out.empty()) {
      const Index next = std::min(in.empty() ? bound : in[0], out.empty() ? bound : out[0]);
      const bool is_in = !in.empty() && in[0] == next;
      const bool is_out = !out.empty() && out[0] == next;
      vertices.push_back(next);
      edges.push_back(!directed || (is_in && is_out) ? 2 : 1);
      in = in.subspan(is_in ? 1 : 0);
      out = out.subspan(is_out ? 1 : 0);
    }
  }
  void clear() {
    vertices.clear();
    edges.clear();
  }

  std::vector<Index> vertices;
  std::vector<uint8_t> edges;
};

class Triangles {
 public:
  Triangles(Graph& graph, const Shared<uint64_t>& counts) : graph_(graph), counts_(counts) {}

  // Takes blocks from `first` on until they fill `bytes`, and returns the block after them.
  uint32_t load_slab(uint32_t first, uint64_t bytes) {
    slab_.clear();
    starts_.assign(1, 0);
    uint32_t end = first;
    do {
      std::vector<Visit> visits;
      for (int i = 0; i < 4 && end < graph_.blocks().size(); ++i) visits.push_back({end++});
      for_each_row(graph_, visits, [&](Index u, auto in, auto out) {
        slab_.append(in, out, u, graph_.is_directed());
        starts_.push_back(slab_.vertices.size());
      });
    } while (end < graph_.blocks().size() && 5 * slab_.vertices.size() + 8 * starts_.size() < bytes);
    range_.begin = graph_.blocks()[first].first;
    range_.end = range_.begin + starts_.size() - 1;
    return end;
  }

  void count(Index v, std::span<const Index> in, std::span<const Index> out) {
    if (within(in, range_).empty() && within(out, range_).empty()) return;
    mine_.clear();
    mine_.append(in, out, std::min(v, range_.end), graph_.is_directed());
    const std::span<const Index> neighbours = mine_.vertices;
    const std::span<const Index> near = within(neighbours, {0, kNear});
    for (size_t i = 0; i < near.size(); ++i) places_[near[i]] = i + 1;
    gains_.assign(neighbours.size() + 1, 0);

    uint64_t of_v = 0;
    for (const Index& u : within(neighbours, range_)) of_v += count_with(u, &u - neighbours.data());
    add(v, of_v);
    for (size_t i = 0; i < neighbours.size(); ++i) add(neighbours[i], gains_[i + 1]);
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

  void add(Index vertex, uint64_t gain) const {
    if (gain > 0) __atomic_fetch_add(&counts_[vertex], gain, __ATOMIC_RELAXED);
  }

  Graph& graph_;
  const Shared<uint64_t>& counts_;
  Range range_;
  Links slab_;
  std::vector<size_t> starts_;
  Links mine_;
  std::vector<uint32_t> places_ = std::vector<uint32_t>(kNear);
  std::vector<uint64_t> gains_;
};

// Moves what all parts have counted to the owners of the vertices.
void collect(const Graph& graph, const Shared<uint64_t>& counts) {
  const World& world = graph.world;
  world.sync();
  for (int part = 0; world.is_leader() && world.parts() > 1 && part < world.parts(); ++part) {
    const Range range = graph.range_of(part);
    for (uint64_t first = range.begin; first < range.end; first += kMiB) {
      const auto count = static_cast<int>(std::min(kMiB, range.end - first));
      const std::vector<uint64_t> mine(&counts[first], &counts[first + count]);
      MPI_Reduce(mine.data(), &counts[first], count, MPI_UINT64_T, MPI_SUM, part, world.leaders);
      if (part != world.part) std::fill_n(&counts[first], count, 0);
    }
  }
  world.sync();
}

void count_triangles(Job& job, const Shared<uint64_t>& counts) {
  Graph& graph = job.graph;
  // Its `extra` is the first block of the next slab.
  Milestone at = job.checkpoints.restore(graph, counts).value_or(Milestone{});
  Triangles triangles(graph, counts);
  // A list may take twice its size while it grows.
  const uint64_t slab_bytes = job.world.combined(graph.budget() / 5 / job.world.locals(), MPI_MIN);
  job.end_setup();
  while (at.extra < graph.blocks().size()) {
    const std::span<const Visit> own = graph.own_visits();
    const std::span<const Visit> later{std::ranges::lower_bound(own, at.extra, {}, &Visit::block), own.end()};
    at = {at.superstep + 1, triangles.load_slab(at.extra, slab_bytes)};
    for_each_row(graph, later, [&](Index v, auto in, auto out) { triangles.count(v, in, out); });
    job.end_superstep("slab " + std::to_string(at.superstep),
                      "to block " + grouped(at.extra) + " of " + grouped(graph.blocks().size()));
    if (!job.checkpoints.is_due()) continue;
    collect(graph, counts);
    job.checkpoints.save(at, graph, counts);
  }
  collect(graph, counts);
}

}  // namespace

void lcc(Job& job) {
  Graph& graph = job.graph;
  graph.plan_memory(sizeof(uint64_t) * graph.linked() + graph.budget() * 2 / 5, 2);
  const Shared<uint64_t> values(job.world, graph.linked(), 0);
  count_triangles(job, values);
  Links links;
  for_each_row(graph, graph.own_visits(), [&](Index v, auto in, auto out) {
    links.clear();
    links.append(in, out, graph.linked(), graph.is_directed());
    const auto degree = static_cast<double>(links.vertices.size());
    values[v] =
        std::bit_cast<uint64_t>(degree < 2 ? 0 : static_cast<double>(values[v]) / (degree * (degree - 1)));
  });
  gather_at_first_part(graph, values, sizeof(uint64_t));

  constexpr double kUnit = 0x1p30;
  uint64_t sum = 0;
  job.write([&](Index vertex, Ordinal, std::string& out) {
    const double value = vertex < graph.linked() ? std::bit_cast<double>(values[vertex]) : 0;
    sum += static_cast<uint64_t>(value * kUnit);
    append_number(value, out);
  });
  const auto total = static_cast<double>(job.world.combined(sum, MPI_SUM));
  job.conclude("the mean is " + rounded(total / kUnit / static_cast<double>(job.store.summary().vertices)));
}

}  // namespace bdgraph
