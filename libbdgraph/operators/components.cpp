#include "libbdgraph/operators/components.hpp"

#include <numeric>

#include "libbdgraph/base/forest.hpp"
#include "libbdgraph/operators/adjacency.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// One rank's pass over the bands, and its edges that wait for a later one.
class Descent {
 public:
  Descent(Index* parents, std::span<const Range> bands, const Workspace& workspace)
      : bands_(bands), forest_{parents}, workspace_(workspace), waiting_(bands.size()) {
    workspace_.budget /= bands.size();
  }

  // Calls add_edges(band) for each band, which calls `unite` for some edges whose higher end is in it.
  template <class Function>
  void run(Function add_edges) {
    for (size_t band = bands_.size(); band-- > 0;) {
      forest_.floor = bands_[band].begin;
      if (const std::unique_ptr<Waiting> edges = std::move(waiting_[band])) {
        edges->spool.close();
        edges->scratch.seal();
        for (Spool::Reader reader(edges->spool); reader.more();) {
          const auto ends = reader.get_raw<std::array<Index, 2>>();
          unite(ends[0], ends[1]);
        }
      }
      add_edges(bands_[band]);
    }
  }

  // Returns an ancestor of one, which is or will be one of both.
  Index unite(Index a, Index b) {
    if (forest_.unite(a, b) != Forest::Outcome::kBelowFloor) return a;
    std::unique_ptr<Waiting>& edges =
        waiting_[std::ranges::upper_bound(bands_, b, {}, &Range::end) - bands_.begin()];
    if (!edges) edges = std::make_unique<Waiting>(workspace_);
    edges->spool.put_raw(std::array{a, b});
    return a;
  }

 private:
  struct Waiting {
    explicit Waiting(const Workspace& workspace)
        : scratch(workspace), spool(scratch, workspace.write_buffer_bytes()) {}

    Scratch scratch;
    Spool spool;
  };

  std::span<const Range> bands_;
  Forest forest_;
  Workspace workspace_;
  std::vector<std::unique_ptr<Waiting>> waiting_;
};

// The ranks of a part share the parents.
class Components {
 public:
  explicit Components(Run& run)
      : run_(run),
        graph_(run.graph),
        world_(run.world),
        bands_(graph_.bands({0, graph_.linked()}, sizeof(Index))),
        parents_(world_, graph_.linked()) {
    const Range mine = graph_.share_of({0, graph_.linked()});
    std::iota(&parents_[mine.begin], &parents_[mine.end], mine.begin);
    world_.sync();
  }

  void unite_own_edges() {
    Descent descent(parents_.data(), bands_, run_.runtime.workspace);
    descent.run([&](Range band) {
      bands_.size() == 1 ? unite_in_memory() : unite_within(band, descent);
      world_.sync();
    });
  }

  void unite(const Spool& edges) {
    Descent descent(parents_.data(), bands_, run_.runtime.workspace);
    Spool::Reader reader(edges);
    descent.run([&](Range) {
      while (reader.more()) {
        const auto ends = reader.get_raw<std::array<Index, 2>>();
        descent.unite(ends[0], ends[1]);
      }
      world_.sync();
    });
  }

  // Up a binomial tree, after which part 0 knows all components.
  void merge_parts() const {
    for (int gap = 1; world_.is_leader() && gap < world_.parts() && world_.part % gap == 0; gap *= 2) {
      const bool sends = world_.part % (2 * gap) != 0;
      if (!sends && world_.part + gap >= world_.parts()) continue;
      Descent descent(parents_.data(), bands_, run_.runtime.workspace);
      descent.run([&](Range band) {
        for (uint64_t first = band.begin; first < band.end; first += kMiB) {
          const auto count = static_cast<int>(std::min(kMiB, band.end - first));
          if (sends) {
            marks::messages(world_.members[world_.part - gap][0], count, count * sizeof(Index));
            MPI_Ssend(&parents_[first], count, MPI_UINT32_T, world_.part - gap, kValuesTag, world_.leaders);
            continue;
          }
          std::vector<Index> theirs(count);
          MPI_Recv(theirs.data(), count, MPI_UINT32_T, world_.part + gap, kValuesTag, world_.leaders,
                   MPI_STATUS_IGNORE);
          for (int i = 0; i < count; ++i) descent.unite(first + i, theirs[i]);
        }
      });
    }
    world_.sync();
  }

  // On part 0. Each label must be the ordinal of a vertex in the same component, and the least must be among
  // them. So the labels of an earlier call will do.
  void label(Ordinal* labels) const {
    for (size_t band = 0; band < bands_.size(); ++band) point_at_roots(band);
    const Index* const parents = parents_.data();
    for (const Range roots : bands_) {
      if (!has_root(roots)) continue;
      const Range mine = graph_.share_of({roots.begin, graph_.linked()});
      for (const Index vertex : mine.all()) {
        if (roots.has(parents[vertex])) lower_shared(labels[parents[vertex]], load_shared(labels[vertex]));
      }
      world_.sync();
      for (const Index vertex : mine.all()) {
        if (roots.has(parents[vertex]))
          __atomic_store_n(&labels[vertex], load_shared(labels[parents[vertex]]), __ATOMIC_RELAXED);
      }
      world_.sync();
    }
  }

 private:
  bool has_root(Range range) const {
    Index vertex = range.begin;
    while (vertex < range.end && parents_[vertex] != vertex) ++vertex;
    return vertex < range.end;
  }

  // Vertex 0 is a hub, so most edges lie within its component. A bitmap, which fits the cache, tells those.
  void unite_in_memory() const {
    std::vector<uint64_t> bitmap(units_for(graph_.linked(), 64));
    uint64_t* const with_hub = bitmap.data();
    const Forest forest{parents_.data()};
    EdgeReader& edges = graph_.reader(kOut);
    edges.start(graph_.own_visits());
    RowCursor cursor;
    for (const OwnBlock& own : graph_.own()) {
      cursor.open(edges.next());
      for (Index vertex = own.block.first; vertex < own.block.first + own.block.rows; ++vertex) {
        cursor.for_neighbours(vertex - own.block.first, [&](std::span<const Index> all, uint32_t) {
          Index known = forest.root(vertex);
          for (const Index neighbour : graph_.is_directed() ? all : within(all, {0, vertex})) {
            if (known == 0 && (with_hub[neighbour / 64] >> neighbour % 64 & 1) != 0) [[likely]]
              continue;
            if (Index other = neighbour; forest.parent_of(neighbour) != known) forest.unite(known, other);
            if (known == 0) with_hub[neighbour / 64] |= uint64_t{1} << neighbour % 64;
          }
        });
      }
    }
  }

  void unite_within(Range band, Descent& descent) const {
    std::vector<Visit> visits;
    for (const OwnBlock& own : graph_.own()) {
      if (own.block.first < band.end && own.block.first + own.block.rows > band.begin)
        visits.push_back({own.index});
    }
    sweep(graph_, visits, true, [&](uint32_t block, const Rows& in, const Rows& out) {
      for (const Rows* rows : {&in, &out}) {
        for_each_strip(*rows, [&, first = graph_.blocks()[block].first](std::span<const uint32_t> from,
                                                                        std::span<const Index> to) {
          for (size_t i = 0; i < to.size(); ++i) {
            if (const Index vertex = first + from[i]; to[i] < vertex && band.has(vertex))
              descent.unite(vertex, to[i]);
          }
        });
      }
    });
  }

  // The earlier bands do already. Nothing but roots, or vertices of those bands, is stored meanwhile.
  void point_at_roots(size_t band) const {
    const Range mine = graph_.share_of(bands_[band]);
    const Index floor = bands_[band].begin;
    const Forest forest{parents_.data()};
    for (Index vertex = mine.begin; vertex < mine.end; ++vertex) {
      // Two steps mostly reach the root, and are cheaper than a branch that is hard to predict.
      Index top = forest.parent_of(vertex);
      top = forest.parent_of(top >= floor ? top : vertex);
      while (top >= floor && forest.parent_of(top) != top) top = forest.parent_of(top);
      __atomic_store_n(&parents_[vertex], top, __ATOMIC_RELAXED);
    }
    world_.sync();
    for (const Range earlier : std::span(bands_).first(band)) {
      for (Index& parent : std::span(&parents_[mine.begin], mine.size())) {
        if (earlier.has(parent)) parent = parents_[parent];
      }
      world_.sync();
    }
  }

  Run& run_;
  LocalGraph& graph_;
  const World& world_;
  const std::vector<Range> bands_;
  Shared<Index> parents_;
};

// Puts each of a rank's edges with the highest threshold that it reaches: its tier. Vertex 0 is a hub, and
// most edges join two vertices that have joined it by then. A byte for each vertex tells those, and they are
// dropped.
void sort_into_tiers(LocalGraph& graph, bool is_weighted, std::span<const double> thresholds,
                     std::span<Spool> tiers) {
  const auto never = static_cast<uint8_t>(thresholds.size());
  std::vector<uint8_t> joins(
      std::clamp<uint64_t>(graph.budget() / 8 / graph.world.locals(), 1, uint64_t{graph.linked()} + 1),
      never);
  joins[0] = 0;
  const auto add = [&](Index from, Index to, uint8_t tier) {
    if (std::max(from, to) < joins.size() && std::min(joins[from], joins[to]) <= tier) {
      joins[from] = std::min(joins[from], tier);
      joins[to] = std::min(joins[to], tier);
    } else {
      tiers[tier].put_raw(std::array{from, to});
    }
  };
  Adjacency(graph, kOut, is_weighted).for_each(graph.own_visits(), [&](Index from, const Edges& edges) {
    for (const Index& to : graph.is_directed() ? edges.neighbours : within(edges.neighbours, {0, from})) {
      const double weight = edges.weight(to);
      // Most are too light to matter, which takes no search.
      const uint8_t joined = std::max(from, to) < joins.size() ? std::max(joins[from], joins[to]) : never;
      if (joined == 0 || weight < thresholds[joined - 1]) continue;
      add(from, to, std::ranges::count_if(thresholds, [&](double each) { return weight < each; }));
    }
  });
  for (Index vertex = 1; vertex < joins.size(); ++vertex) {
    if (joins[vertex] != never) tiers[joins[vertex]].put_raw(std::array{Index{0}, vertex});
  }
}

// Each vertex is a component.
Column<Label> label_singly(const Run& run) {
  Column<Label> column(run.whole);
  for (const Visit& visit : run.graph.first_parts_visits()) {
    const Block& block = run.graph.blocks()[visit.block];
    std::ranges::copy(run.store.ordinals(block), reinterpret_cast<Ordinal*>(column.data()) + block.first);
  }
  set_unlinked(run, column, [](Index, Ordinal ordinal) { return Label{ordinal}; });
  return column;
}

void relabel(Run& run, const Components& components, const Column<Label>& column) {
  components.merge_parts();
  marks::superstep("merge");
  if (run.world.part == 0) components.label(reinterpret_cast<Ordinal*>(column.data()));
  if (!run.runtime.settings.only_writes)
    broadcast_from_first_part(run.graph, column.storage(), sizeof(Label));
}

}  // namespace

Column<Label> label_components(Run& run) {
  // One sweep gains nothing from a cache.
  run.graph.plan_memory(run.graph.budget(), 2);
  Components components(run);
  run.end_setup();
  components.unite_own_edges();
  marks::superstep("unite");
  Column<Label> column = label_singly(run);
  relabel(run, components, column);
  run.end();
  return column;
}

void label_components(Run& run, std::span<const double> thresholds, const TakeLabels& take) {
  run.graph.plan_memory(run.graph.budget(), 1);
  run.end_setup();
  Spools tiers(run.runtime.workspace, thresholds.size(), run.graph.budget() / 16 / run.world.locals());
  sort_into_tiers(run.graph, run.whole.is_weighted(), thresholds, tiers.all);
  tiers.seal();
  marks::superstep("tiers");
  Components components(run);
  const Column<Label> column = label_singly(run);
  for (size_t tier = 0; tier < thresholds.size(); ++tier) {
    components.unite(tiers.all[tier]);
    relabel(run, components, column);
    take(tier, column);
    run.world.sync();
    run.end_superstep("threshold " + std::to_string(tier + 1), "at " + rounded(thresholds[tier]), tier + 1,
                      thresholds.size());
  }
  run.end();
}

}  // namespace bdgraph
