// Weakly connected components, each labelled with its smallest id.
//
// Union-find reads the edges once, but needs a parent for every vertex in memory. Passing labels to
// neighbours takes a sweep for each step of the diameter, and works by any scheme within any budget.
#include <numeric>

#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/model/choose.hpp"

namespace bdgraph {
namespace {

// Shared by the ranks of a part, with no locks. A parent is never above its child, and any ancestor will do
// as one, so a stale value is only a longer way to the root.
class Forest {
 public:
  Forest(const World& world, Index vertices) : world_(world), vertices_(vertices), parents_(world, vertices) {
    const Range mine = share();
    std::iota(&parents_[mine.begin], &parents_[mine.end], mine.begin);
    world.sync();
  }

  Index root(Index vertex) const {
    for (Index parent = 0; (parent = load_shared(parents_[vertex])) != vertex; vertex = parent) {
      const Index grandparent = load_shared(parents_[parent]);
      if (grandparent != parent) __atomic_store_n(&parents_[vertex], grandparent, __ATOMIC_RELAXED);
    }
    return vertex;
  }

  // Returns a root that both then have.
  Index unite(Index a, Index b) const {
    for (;;) {
      a = root(a);
      b = root(b);
      if (a > b) std::swap(a, b);
      if (Index expected = b; a == b || replace_shared(parents_[b], expected, a)) return a;
    }
  }

  // Vertex 0 is a hub, so most edges lie within its component. A bitmap, which fits the cache, tells those.
  void unite_all(Index vertex, std::span<const Index> neighbours) {
    uint64_t* const with_hub = with_hub_.data();
    Index known = root(vertex);
    for (const Index neighbour : neighbours) {
      if (known == 0 && (with_hub[neighbour / 64] >> neighbour % 64 & 1) != 0) [[likely]]
        continue;
      known = unite(known, neighbour);
      if (known == 0) with_hub[neighbour / 64] |= uint64_t{1} << neighbour % 64;
    }
  }

  // Up a binomial tree, after which part 0 knows all components.
  void merge_parts() const {
    world_.sync();
    for (int gap = 1; world_.is_leader() && gap < world_.parts() && world_.part % gap == 0; gap *= 2) {
      for (uint64_t first = 0; first < vertices_; first += kMiB) {
        const auto count = static_cast<int>(std::min(kMiB, vertices_ - first));
        if (world_.part % (2 * gap) != 0) {
          marks::messages(world_.members[world_.part - gap][0], count, count * sizeof(Index));
          MPI_Ssend(&parents_[first], count, MPI_UINT32_T, world_.part - gap, kValuesTag, world_.leaders);
        } else if (world_.part + gap < world_.parts()) {
          std::vector<Index> theirs(count);
          MPI_Recv(theirs.data(), count, MPI_UINT32_T, world_.part + gap, kValuesTag, world_.leaders,
                   MPI_STATUS_IGNORE);
          for (int i = 0; i < count; ++i) unite(first + i, theirs[i]);
        }
      }
    }
    world_.sync();
  }

 private:
  Range share() const {
    const auto bound = [&](int local) {
      return static_cast<Index>(uint64_t{vertices_} * local / world_.locals());
    };
    return {bound(world_.local), bound(world_.local + 1)};
  }

  const World& world_;
  Index vertices_;
  Shared<Index> parents_;
  std::vector<uint64_t> with_hub_ = std::vector<uint64_t>(units_for(vertices_, 64));
};

// Leaves the labels with part 0.
void find_by_union(Job& job, const Shared<Ordinal>& labels) {
  Graph& graph = job.graph;
  Forest forest(job.world, graph.linked());
  job.end_setup();
  EdgeReader& edges = graph.reader(kOut);
  edges.start(graph.own_visits());
  RowCursor cursor;
  for (const OwnBlock& own : graph.own()) {
    cursor.open(edges.next());
    for (uint32_t row = 0; row < own.block.rows; ++row) {
      const Index vertex = own.block.first + row;
      const std::span<const Index> all = cursor.neighbours(row);
      forest.unite_all(vertex, graph.is_directed() ? all : within(all, {0, vertex}));
    }
  }
  marks::superstep("unite");
  forest.merge_parts();
  marks::superstep("merge");
  if (job.world.part != 0) return;

  const auto for_my_blocks = [&](auto visit) {
    for (size_t block = job.world.local; block < graph.blocks().size(); block += job.world.locals())
      visit(graph.blocks()[block]);
  };
  for_my_blocks([&](const Block& block) { job.store.read_ahead(block.ordinals); });
  for_my_blocks([&](const Block& block) {
    Index vertex = block.first;
    for (const Ordinal ordinal : job.store.ordinals(block))
      lower_shared(labels[forest.root(vertex++)], ordinal);
  });
  job.world.sync();
  for_my_blocks([&](const Block& block) {
    for (Index vertex = block.first; vertex < block.first + block.rows; ++vertex) {
      if (const Index root = forest.root(vertex); root != vertex) labels[vertex] = labels[root];
    }
  });
}

struct Least {
  using Value = Ordinal;
  static constexpr Value kIdentity = UINT32_MAX;
  static Value combine(Value a, Value b) { return std::min(a, b); }

  static void fold(const Rows& rows, const Value* values, Range window, bool /*is_all*/, Value* results) {
    RowCursor cursor;
    cursor.open(rows);
    for (uint32_t row = 0; row < rows.count; ++row) {
      Value least = results[row];
      for (const Index v : cursor.neighbours(row)) least = window.has(v) ? std::min(least, values[v]) : least;
      results[row] = least;
    }
  }
};

std::vector<Ordinal> find_by_labels(Job& job) {
  Graph& graph = job.graph;
  std::vector<Ordinal> labels = own_ordinals(graph);
  Milestone at = job.checkpoints.restore(graph, labels).value_or(Milestone{});
  Spread<Least> spread(graph, choose(job, workload_of("wcc", job.options, job.store)).scheme, true);
  job.end_setup();
  for (;;) {
    copy_own(graph, labels, spread.values());
    job.note_exchange(spread.run(labels));
    const uint64_t changed = count_changes(graph, labels, spread.values());
    job.end_superstep("iteration " + std::to_string(++at.superstep), counted(changed, "label") + " changed");
    if (changed == 0) return labels;
    job.checkpoints.save_if_due(at, graph, labels);
  }
}

}  // namespace

void wcc(Job& job) {
  Graph& graph = job.graph;
  const bool by_union = finds_by_union(job.options, job.store, graph.budget());
  // One sweep gains nothing from a cache.
  graph.plan_memory(by_union ? graph.budget() : 2 * sizeof(Index) * graph.linked(), 2);

  uint64_t components = 0;
  const auto format = [&](const Ordinal* own, Index, Ordinal ordinal, std::string& out) {
    const Ordinal label = own != nullptr ? *own : ordinal;
    components += label == ordinal ? 1 : 0;
    job.append_id(label, out);
  };
  if (by_union) {
    const Shared<Ordinal> labels(job.world, job.world.part == 0 ? graph.linked() : 0, Least::kIdentity);
    find_by_union(job, labels);
    job.world.sync();
    job.write([&](Index v, Ordinal ordinal, std::string& out) {
      format(v < graph.linked() ? &labels[v] : nullptr, v, ordinal, out);
    });
  } else {
    job.write(find_by_labels(job), format);
  }
  job.conclude(counted(job.world.combined(components, MPI_SUM), "component"));
}

}  // namespace bdgraph
