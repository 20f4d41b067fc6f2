// Core numbers. Each round peels off the vertices of the least degree k, and then all whose degree thereby
// falls to k. A degree never falls below k, so it ends as the core number. A part counts down only its own
// vertices.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/flood.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

void count_neighbours(LocalGraph& graph, const Column<uint32_t>& degrees) {
  for (const OwnBlock& own : graph.own()) std::ranges::fill(values_of(own, degrees), 0);
  for (const Direction direction : graph.directions()) {
    if (graph.store.has_loops_or_repeats()) {
      Adjacency(graph, direction, false).for_each(graph.own_visits(), [&](Index vertex, const Edges& edges) {
        const std::span all = edges.neighbours;
        uint32_t count = all[0] != vertex ? 1 : 0;
        for (size_t i = 1; i < all.size(); ++i) count += int{all[i] != all[i - 1]} & int{all[i] != vertex};
        degrees.data()[vertex] += count;
      });
      continue;
    }
    for (const OwnBlock& own : graph.own()) graph.store.read_ahead(own.block.ends[direction]);
    for (const OwnBlock& own : graph.own()) {
      const std::span sums = values_of(own, degrees);
      std::ranges::transform(sums, graph.store.degrees(own.block, direction), sums.begin(), std::plus());
    }
  }
}

// Of the degrees above k. It drops the blocks that have none.
uint32_t least_above(uint32_t k, const Column<uint32_t>& degrees, std::vector<Range>& left) {
  uint32_t least = UINT32_MAX;
  std::erase_if(left, [&](Range rows) {
    uint32_t above = UINT32_MAX;  // Those up to k wrap round, to the highest.
    for (const Index vertex : rows.all()) above = std::min(above, degrees[vertex] - k - 1);
    if (above >= UINT32_MAX - k) return true;
    least = std::min(least, above + k + 1);
    return false;
  });
  return least;
}

void peel(Run& run, uint32_t k, const Column<uint32_t>& degrees, std::span<const Range> left) {
  const LocalGraph& graph = run.graph;
  const World& world = graph.world;
  std::vector<Index> active;
  for (const Range rows : left) {
    for (const Index vertex : rows.all()) {
      if (degrees[vertex] == k) active.push_back(vertex);
    }
  }
  world.sync();
  const std::vector<Range> bands = graph.bands(graph.range_of(world.part), sizeof(uint32_t));
  const bool is_alone = world.parts() == 1;
  std::vector<Index> peeled = is_alone ? std::vector<Index>() : active;
  do {
    flood(
        run, graph.directions(), bands, std::move(active), no_message,
        [&, counts = degrees.data()](std::monostate, Index to) {
          if (!count_down(counts[to], k)) return false;
          if (!is_alone) peeled.push_back(to);
          return true;
        },
        [k, counts = degrees.data()](Index to) { return load_shared(counts[to]) > k; });
    active = from_other_parts(world, std::exchange(peeled, {}));
    sort(active);
  } while (world.combined(active.size(), MPI_MAX) != 0);
}

}  // namespace

Column<uint32_t> kcore(const Graph& graph, const Params& params) {
  Run run = begin_run("kcore", graph, params);
  LocalGraph& local = run.graph;
  local.plan_memory(2 * sizeof(uint32_t) * local.linked(), 2, 1);
  Column<uint32_t> cores(run.whole);
  const std::optional<Milestone> resumed = run.checkpoints.restore(local, cores);
  if (!resumed) count_neighbours(local, cores);
  std::vector<Range> left;
  for (const OwnBlock& own : local.own()) left.push_back(rows_of(own.block));
  run.end_setup();

  Milestone at = resumed.value_or(Milestone{});  // Its `extra` is the last k.
  for (uint64_t k = 0; (k = run.world.combined(least_above(at.extra, cores, left), MPI_MIN)) != UINT32_MAX;) {
    peel(run, k, cores, left);
    at = {at.superstep + 1, k};
    run.end_superstep("core " + std::to_string(k), "peeled");
    run.checkpoints.save_if_due(at, local, cores);
  }
  cores.name = "core";
  cores.summary = "the highest core number is " + grouped(at.extra);
  return complete(run, std::move(cores));
}

}  // namespace bdgraph
