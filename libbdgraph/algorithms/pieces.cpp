// The pieces of a graph that people ask for, as columns for subgraph().
#include "bdgraph/operators.hpp"
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/runtime/column.hpp"
#include "support/text.hpp"

namespace bdgraph {

Column<bool> largest_component(const Graph& graph) {
  const Column<Label> components = wcc(graph);
  const Label largest = largest_groups(components, 1).front();
  return vertex_map(graph, [&](Index vertex) { return components[vertex] == largest; });
}

// A neighbourhood is small, so the leader of each part searches alone.
Column<bool> neighbourhood(const Graph& graph, const std::string& id, uint64_t hops,
                           std::optional<Direction> only) {
  const Params params{.source = id};
  Run run = begin_run("neighbourhood", graph, params);
  LocalGraph& local = run.graph;
  local.plan_memory(sizeof(Index) * graph.vertex_count(), 2, 1);
  Column<bool> is_near = vertex_map(graph, [&](Index vertex) { return vertex == run.source; });
  std::vector<Index> frontier;
  if (run.world.is_leader() && run.source.value() < local.linked()) frontier = {*run.source};
  run.end_setup();
  for (uint64_t hop = 0, size = 1; hop < hops && size != 0; ++hop) {
    std::vector<Index> next;
    for (const Range band : local.bands({0, local.linked()}, sizeof(bool))) {
      for (const Direction direction : only ? std::span<const Direction>(&*only, 1) : local.directions()) {
        local.for_edges(frontier, direction, false,
                        [&](Index, std::span<const Index> all, const Rows&, uint32_t) {
                          for (const Index to : within(all, band)) {
                            if (!std::exchange(is_near.data()[to], true)) next.push_back(to);
                          }
                        });
      }
    }
    sort(next);
    frontier = std::move(next);
    size = run.world.combined(frontier.size(), MPI_MAX);
    run.end_superstep("hop " + std::to_string(hop + 1), counted(size, "vertex", "vertices"));
  }
  run.end();
  return is_near;
}

}  // namespace bdgraph
