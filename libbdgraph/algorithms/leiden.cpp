// Communities by the Leiden method of Traag, Waltman and van Eck. On each layer it moves vertices among the
// communities, cuts those into connected clusters, and makes each cluster a vertex of the next layer. The
// vertices of the last layer are the result, so each community is connected.
#include <numeric>

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/modularity.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using Labels = std::unique_ptr<Shared<Index>>;

struct Partition {
  Labels labels;
  double modularity = 0;
};

// The community of each cluster, numbered from 0.
Labels inherit(const Run& run, Index size, const Shared<Index>& communities, const Shared<Index>& clusters,
               Index count) {
  Bits used(size);
  for (const Index community : std::span(communities.data(), size)) used.add(community);
  const Places places(std::move(used));
  Labels inherited = std::make_unique<Shared<Index>>(run.world, count);
  by_band(
      run.graph, count, sizeof(Index), run.graph.share_of({0, size}).all(), [&](Index vertex, Range band) {
        if (band.has(clusters[vertex]))
          __atomic_store_n(&(*inherited)[clusters[vertex]], places.of(communities[vertex]), __ATOMIC_RELAXED);
      });
  run.world.sync();
  return inherited;
}

// `coarser` owns the layer, unless it is the first.
Partition improve(Moving moving, std::unique_ptr<Layer> coarser, Labels communities, const std::string& label,
                  int depth) {
  Run& run = moving.run;
  const Index size = moving.layer.size();
  Labels clusters = std::make_unique<Shared<Index>>(run.world, size);
  Index count = size;
  for (const bool is_careful : {false, true}) {
    moving.is_careful = is_careful;
    move_vertices(moving, *communities);
    count = refine(moving, *communities, *clusters);
    if (count < size || moving.layer.batches() >= moving.layer.patches()) break;
  }
  run.end_superstep(label + ", layer " + std::to_string(depth),
                    counted(size, "vertex", "vertices") + " in " + counted(count, "cluster"));
  if (count == size) return {std::move(clusters), modularity_of(run, moving.layer, moving.resolution)};

  communities = inherit(run, size, *communities, *clusters, count);
  coarser = aggregate(run, moving.layer, *clusters, count);
  const Moving next{run, *coarser, moving.resolution, moving.random,
                    moving.pace == Pace::kThorough ? Pace::kThorough : Pace::kBold};
  const Partition above = improve(next, std::move(coarser), std::move(communities), label, depth + 1);
  Labels labels = std::make_unique<Shared<Index>>(run.world, size);
  by_band(run.graph, count, sizeof(Index), run.graph.share_of({0, size}).all(),
          [&](Index vertex, Range band) {
            if (band.has((*clusters)[vertex])) (*labels)[vertex] = (*above.labels)[(*clusters)[vertex]];
          });
  run.world.sync();
  return {std::move(labels), above.modularity};
}

// Chance matters more in a small graph, and care costs little.
constexpr uint64_t kSmallGraph = 1 << 21;

// Two, as in igraph, and more for a small graph.
uint64_t default_iterations(const Layer& layer) {
  return std::clamp<uint64_t>(3 * kSmallGraph / (layer.edges() + 1), 2, 20);
}

}  // namespace

Column<Label> leiden(const Graph& graph, const Params& params) {
  Run run = begin_run("leiden", graph, params);
  LocalGraph& local = run.graph;
  const Index size = local.linked();
  local.plan_memory(20 * uint64_t{size} + local.budget() / 3 +
                        (run.whole.is_weighted() ? local.directions().size() * weight_bytes(run.store) : 0),
                    2);
  Layer layer(run);
  Partition found{std::make_unique<Shared<Index>>(run.world, size)};
  for (const Index vertex : local.share_of({0, size}).all()) (*found.labels)[vertex] = vertex;
  run.world.sync();
  Milestone at = run.checkpoints.restore(local, *found.labels).value_or(Milestone{});
  found.modularity = std::bit_cast<double>(at.extra);
  if (at.superstep != 0) share_values(local, Scheme::kRing, *found.labels, sizeof(Index));
  run.end_setup();

  while (layer.total_degree() != 0 && at.superstep < params.iterations.value_or(default_iterations(layer))) {
    Random random(params.seed.value_or(1), at.superstep);
    found = improve({run, layer, params.resolution.value_or(1), random,
                     layer.edges() < kSmallGraph ? Pace::kThorough : Pace::kBrisk},
                    nullptr, std::move(found.labels), "iteration " + std::to_string(at.superstep + 1), 1);
    at = {at.superstep + 1, std::bit_cast<uint64_t>(found.modularity)};
    run.checkpoints.save_if_due(at, local, *found.labels);
  }

  Column<Label> communities = label_groups(run, *found.labels, size);
  communities.name = "community";
  communities.summary = counted(count_groups(run, communities), "community", "communities");
  if (at.superstep == 0) return communities;
  communities.modularity = found.modularity;
  communities.summary += ", modularity " + std::to_string(found.modularity);
  if (params.resolution.value_or(1) != 1)
    append_number(*params.resolution, communities.summary += " at resolution ");
  return communities;
}

}  // namespace bdgraph
