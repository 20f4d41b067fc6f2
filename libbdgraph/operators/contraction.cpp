// New graphs from a store: one vertex for each group, or only some vertices. The edges go through an import,
// with labels for ids.
#include "bdgraph/operators.hpp"
#include "libbdgraph/import/build.hpp"
#include "libbdgraph/runtime/new_store.hpp"
#include "libbdgraph/store/each_edge.hpp"

namespace bdgraph {
namespace {

constexpr Label kDropped{UINT32_MAX};

Id id_of(Label label) { return {static_cast<uint64_t>(label)}; }

// Those of this part. An undirected edge is in two rows, and is taken from that of its higher end. Returns
// whether any weight is negative.
bool give_edges(const LocalGraph& graph, const Column<Label>& groups, bool with_weights, EdgeSink& sink) {
  constexpr int kBlocksAhead = 4;
  const Range own = graph.range_of(graph.world.part);
  std::vector<Visit> visits = visits_of_all(graph.blocks());
  std::erase_if(visits, [&](const Visit& visit) {
    const Block& block = graph.blocks()[visit.block];
    return !own.has(block.first) ||
           std::ranges::count(groups.values().subspan(block.first, block.rows), kDropped) == block.rows;
  });
  EdgeReader reader(graph.store, kOut, 0, kBlocksAhead);
  bool has_negative = false;
  for (const Range band : graph.bands({0, graph.linked()}, sizeof(Label))) {
    reader.start(visits, with_weights);
    for (const Visit& visit : visits) {
      for_each_edge(reader.next(), graph.blocks()[visit.block].first,
                    [&](Index from, Index to, double weight) {
                      if (band.has(to) && (graph.is_directed() || to <= from) && groups[from] != kDropped &&
                          groups[to] != kDropped)
                        sink.edge(id_of(groups[from]), id_of(groups[to]), weight), has_negative |= weight < 0;
                    });
    }
  }
  return has_negative;
}

// The groups are in the same order among the new graph's ids as their labels are.
void find_groups(const Store& contracted, const Column<Label>& groups, std::span<Index> by_label) {
  std::ranges::fill(by_label, 0);
  for (const Label label : groups.values()) by_label[static_cast<Ordinal>(label)] = 1;
  std::vector<Index> page;
  Ordinal ordinal = 0;
  for (Index& index : by_label) {
    if (index == 0) continue;
    if (ordinal % kIdsInPage == 0) page = contracted.indices(ordinal / kIdsInPage);
    index = page[ordinal++ % kIdsInPage];
  }
}

std::shared_ptr<const Store> rebuild(const Graph& graph, const Column<Label>& groups, bool contracts) {
  Runtime& runtime = graph.state().runtime;
  const Store& store = *graph.state().store;
  const LocalGraph local(runtime.world, store, runtime.workspace.budget);
  const auto source = [&](EdgeSink& sink) {
    const bool has_negative = give_edges(local, groups, graph.is_weighted(), sink) ||
                              (runtime.world.parts() > 1 && graph.is_weighted());
    // In a contraction, any other group has an edge.
    for (const Label label : groups.values().subspan(runtime.world.part != 0 ? graph.vertex_count()
                                                     : contracts             ? local.linked()
                                                                             : 0)) {
      if (label != kDropped) sink.vertex(id_of(label));
    }
    return Traits{.origin = store.text(store.summary().origin) + (contracts ? ", contracted" : ", extracted"),
                  .directed = graph.is_directed(),
                  .first_negative = has_negative ? store.text(store.summary().first_negative) : ""};
  };
  return make_store(runtime, [&](const File& file, const Workspace& workspace) {
    Progress progress;
    build_store(source, {.likely_ids = graph.vertex_count(), .ids_of = &store, .sums_repeats = contracts},
                file, workspace, progress);
  });
}

}  // namespace

Graph subgraph(const Graph& graph, const Column<bool>& is_kept) {
  if (is_kept.graph().vertex_count() != graph.vertex_count())
    throw UsageError("subgraph was given a column of another graph");
  if (std::ranges::count(is_kept.values(), true) == 0) throw Error("no vertex is chosen");
  const Column<Label> labels = own_labels(graph);
  const World& world = graph.state().runtime.world;
  for (const Index vertex :
       Range{0, static_cast<Index>(graph.vertex_count())}.share(world.local, world.locals()).all()) {
    if (!is_kept[vertex]) labels.data()[vertex] = kDropped;
  }
  world.sync();
  return Graph(
      std::make_shared<GraphState>(GraphState{graph.state().runtime, rebuild(graph, labels, false), true}));
}

Contraction contract(const Graph& graph, const Column<Label>& groups) {
  Runtime& runtime = graph.state().runtime;
  const uint64_t vertices = graph.vertex_count();
  if (groups.graph().vertex_count() != vertices)
    throw UsageError("contract was given a column of another graph");
  if (!std::ranges::all_of(groups.values(), [&](Label label) { return id_of(label).number < vertices; }))
    throw UsageError("contract was given a label that is no vertex's");

  const std::shared_ptr contracted = rebuild(graph, groups, true);
  const Shared<Index> by_label(runtime.world, vertices);
  if (runtime.world.is_leader()) find_groups(*contracted, groups, {by_label.data(), vertices});
  runtime.world.sync();
  return {Graph(std::make_shared<GraphState>(GraphState{runtime, contracted, true})),
          vertex_map(graph, [&](Index vertex) { return by_label[static_cast<Ordinal>(groups[vertex])]; })};
}

}  // namespace bdgraph
