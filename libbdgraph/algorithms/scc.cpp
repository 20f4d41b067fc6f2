// Strongly connected components.
//
// Most graphs have one large one, which two searches from a hub find. Each part then works out the rest for
// itself. It peels off the vertices that no cycle leads to or from, and colours what is left in rounds.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/components.hpp"
#include "libbdgraph/operators/flood.hpp"
#include "libbdgraph/operators/results.hpp"
#include "libbdgraph/operators/search.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

constexpr Index kOpen = UINT32_MAX;

Index choose_hub(const LocalGraph& graph) {
  constexpr size_t kBlocks = 16;
  std::pair<uint32_t, Index> best{0, 0};
  for (const Block& block : graph.blocks() | std::views::take(kBlocks)) {
    const std::vector<uint32_t> in = graph.store.degrees(block, kIn);
    const std::vector<uint32_t> out = graph.store.degrees(block, kOut);
    for (uint32_t row = 0; row < block.rows; ++row)
      best = std::max(best, {std::min(in[row], out[row]), block.first + row});
  }
  return best.second;
}

// Leaves the others open.
void find_component_of_hub(Run& run, const Shared<Index>& groups) {
  const Index hub = choose_hub(run.graph);
  for (const OwnBlock& own : run.graph.own()) std::ranges::fill(values_of(own, groups), hub);
  for (const Direction direction : {kOut, kIn}) {
    std::vector<uint32_t> depths = first_depths(run.graph, hub);
    search(run, depths, direction, 0, [](const Level&) { return true; });
    for (const OwnBlock& own : run.graph.own()) {
      for (uint32_t row = 0; row < own.block.rows; ++row) {
        if (depths[own.place + row] == kUnreached) groups[own.block.first + row] = kOpen;
      }
    }
  }
}

// A vertex that has its component has the mark 0, and a vertex of that component as its group. The others
// share a group if they might share a component.
class Remainder {
 public:
  Remainder(Run& run, const Shared<Index>& groups)
      : run_(run),
        graph_(run.graph),
        groups_(groups),
        marks_(run.world, graph_.linked(), 0),
        bands_(graph_.bands({0, graph_.linked()}, 2 * sizeof(Index))) {
    for (const Visit& visit : graph_.dealt_visits()) {
      for (const Index vertex : rows_of(graph_.blocks()[visit.block]).all()) {
        if (groups[vertex] == kOpen) open_.push_back(vertex);
      }
    }
  }

  uint64_t size() const { return graph_.world.combined(open_.size(), MPI_SUM) / graph_.world.parts(); }

  // A mark counts the open vertices that lead here.
  void peel(Direction along) {
    for (const Index vertex : open_) marks_[vertex] = 0;
    for (const Range band : bands_) {
      Adjacency(graph_, opposite(along), false).for_each(open_, [&](Index vertex, const Edges& edges) {
        for (const Index& from : within(edges.neighbours, band))
          marks_[vertex] += groups_[from] == kOpen && from != vertex && !edges.is_repeat(from) ? 1 : 0;
      });
    }
    spread(along, open_where([&](Index vertex) { return marks_[vertex] == 0; }), no_message,
           [&](std::monostate, Index to) { return count_down(marks_[to], 0); });
    for (const Index vertex : open_) groups_[vertex] = marks_[vertex] == 0 ? vertex : kOpen;
    close();
  }

  // Each vertex draws a colour, and takes the least that reaches it. Those that keep their own are roots, and
  // what leads back to one in its colour is its component. The colours then split the groups, so that even a
  // long chain of components takes few rounds.
  void colour(Direction along, uint64_t round) {
    const auto drawn = [odd = static_cast<uint32_t>(mix(round)) | 1](Index vertex) {  // Distinct, and not 0.
      const uint32_t bits = (vertex + 1) * odd;
      return (bits ^ bits >> 16) * 0x9e3779b1;
    };
    for (const Index vertex : open_) marks_[vertex] = drawn(vertex);
    spread(
        along, open_,
        [&](Index from) {
          return std::array{load_shared(marks_[from]), groups_[from]};
        },
        [&](std::array<uint32_t, 2> message, Index to) {
          const auto [colour, group] = message;
          return colour < load_shared(marks_[to]) && group == groups_[to] && lower_shared(marks_[to], colour);
        });
    std::vector<Index> roots = open_where([&](Index vertex) { return marks_[vertex] == drawn(vertex); });
    for (const Index vertex : open_) groups_[vertex] = marks_[vertex];
    for (const Index root : roots) groups_[root] = root, marks_[root] = 0;
    spread(
        opposite(along), std::move(roots), [&](Index from) { return groups_[from]; },
        [&](Index root, Index to) {
          uint32_t colour = drawn(root);
          if (load_shared(marks_[to]) != colour || !replace_shared(marks_[to], colour, 0U)) return false;
          groups_[to] = root;
          return true;
        });
    close();
  }

 private:
  template <class Predicate>
  std::vector<Index> open_where(Predicate is_wanted) const {
    std::vector<Index> vertices;
    std::ranges::copy_if(open_, std::back_inserter(vertices), is_wanted);
    return vertices;
  }

  template <class Message, class Changes>
  void spread(Direction along, std::vector<Index> active, Message message, Changes changes) {
    graph_.world.sync();
    flood(run_, {&along, 1}, bands_, std::move(active), message, changes);
    graph_.world.sync();
  }

  void close() {
    std::erase_if(open_, [&](Index vertex) { return marks_[vertex] == 0; });
    graph_.world.sync();
  }

  Run& run_;
  LocalGraph& graph_;
  const Shared<Index>& groups_;
  Shared<uint32_t> marks_;
  const std::vector<Range> bands_;
  std::vector<Index> open_;  // This rank's share, ascending.
};

Column<Label> label_strong_components(Run& run) {
  LocalGraph& local = run.graph;
  local.plan_memory(search_bytes(local) + sizeof(Index) * local.linked(), 2);
  const Shared<Index> groups(run.world, local.linked());
  if (!run.checkpoints.restore(local, groups)) {
    find_component_of_hub(run, groups);
    run.checkpoints.save_if_due({1}, local, groups);
  }
  run.world.sync();
  share_values(local, Scheme::kRing, groups, sizeof(Index));
  {
    Remainder rest(run, groups);
    for (uint64_t round = 0, left = rest.size(); left != 0; ++round) {
      const Direction along = round % 2 == 0 ? kOut : kIn;
      round < 2 ? rest.peel(along) : rest.colour(along, round);
      left = rest.size();
      run.end_superstep("round " + std::to_string(round + 1), counted(left, "vertex", "vertices") + " left");
    }
  }
  return label_groups(run, groups, local.linked());
}

}  // namespace

Column<Label> scc(const Graph& graph, const Params& params) {
  Run run = begin_run("scc", graph, params);
  Column<Label> components = graph.is_directed() ? label_strong_components(run) : label_components(run);
  components.name = "component";
  components.summary = counted(count_groups(run, components), "component");
  return components;
}

}  // namespace bdgraph
