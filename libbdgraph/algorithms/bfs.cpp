// Hops from a source, with a variant picked for each level.
#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/algorithms/search.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/model/choose.hpp"

namespace bdgraph {
namespace {

// Returns the level after the last.
Level search_from(Job& job, std::vector<uint32_t>& depths, uint32_t first_level) {
  const Tree tree = bfs_tree(job.world, job.options);
  LevelChooser chooser(job.graph, job.options.variant, tree);
  Search search(job.graph, depths, first_level);
  job.end_setup();
  while (search.level().frontier > 0) {
    const Level level = search.level();
    job.checkpoints.save_if_due({level.number}, job.graph, depths);
    const BfsVariant variant = chooser(level);
    search.advance(variant);
    job.end_superstep("level " + std::to_string(level.number) + " by " + name_of(variant),
                      counted(level.frontier, "vertex", "vertices"));
  }
  return search.level();
}

}  // namespace

void bfs(Job& job) {
  Graph& graph = job.graph;
  const Index source = job.source.value();
  graph.plan_memory(
      sizeof(Index) * (uint64_t{graph.linked()} + 2 * uint64_t{graph.range_of(job.world.part).size()}), 2);
  std::vector<uint32_t> depths = first_depths(graph, source);
  const uint64_t level = job.checkpoints.restore(graph, depths).value_or(Milestone{}).superstep;
  const Level end = search_from(job, depths, level);

  job.write(std::move(depths), [&](const uint32_t* own, Index vertex, Ordinal, std::string& out) {
    const uint32_t depth = own != nullptr ? *own : vertex == source ? 0 : kUnreached;
    depth == kUnreached ? static_cast<void>(out += "9223372036854775807") : append_number(depth, out);
  });
  job.conclude("reached " + counted(std::max<uint64_t>(end.discovered, 1), "vertex", "vertices") + " in " +
               counted(std::max(end.number, 1U), "level"));
}

}  // namespace bdgraph
