// Hops from a source, with a variant picked for each level.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/results.hpp"
#include "libbdgraph/operators/routes.hpp"
#include "libbdgraph/operators/search.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

bool has_found_target(const Run& run, const std::vector<uint32_t>& depths) {
  if (!run.target) return false;
  if (*run.target >= run.graph.linked()) return true;
  const bool is_mine = run.graph.owner(run.store.block_of(*run.target)) == run.world.rank;
  return run.world.combined(is_mine && depths[run.graph.place(*run.target)] != kUnreached ? 1 : 0, MPI_MAX) !=
         0;
}

}  // namespace

Column<uint32_t> bfs(const Graph& graph, const Params& params) {
  Run run = begin_run("bfs", graph, params);
  LocalGraph& local = run.graph;
  const Index source = run.source.value();
  local.plan_memory(search_bytes(local), 2);
  std::vector<uint32_t> depths = first_depths(local, source);
  const Milestone at = run.checkpoints.restore(local, depths).value_or(Milestone{});
  const Level end = search(run, depths, kOut, at.superstep, [&](const Level& level) {
    run.checkpoints.save_if_due({level.number}, local, depths);
    return !has_found_target(run, depths);
  });

  Column<uint32_t> hops =
      collect<uint32_t>(run, std::move(depths), std::identity(),
                        [&](Index vertex, Ordinal) { return vertex == source ? 0 : kUnreached; });
  hops.name = "hops";
  hops.is_distance = true;
  hops.summary = "reached " + counted(std::max<uint64_t>(end.discovered, 1), "vertex", "vertices") + " in " +
                 counted(std::max(end.number, 1U), "level");
  add_route(run, hops);
  return hops;
}

}  // namespace bdgraph
