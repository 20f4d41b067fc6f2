// The least total weight from a source.
#include <cmath>

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/relaxation.hpp"
#include "libbdgraph/operators/results.hpp"
#include "libbdgraph/operators/routes.hpp"
#include "support/text.hpp"

namespace bdgraph {

Column<double> sssp(const Graph& graph, const Params& params) {
  Run run = begin_run("sssp", graph, params);
  const Index source = run.source.value();
  const Shared<uint64_t> bits(run.world, run.graph.linked(), kInfinity);
  const uint64_t rounds = relax_edges(run, bits);

  // Those beyond a target are not final.
  const bool has_limit = run.target && *run.target < run.graph.linked();
  const uint64_t limit = has_limit ? run.world.combined(bits[*run.target], MPI_MIN) : kInfinity;
  Column<double> distances(run.whole);
  uint64_t reached = 0;
  for (const OwnBlock& own : run.graph.own()) {
    for (const Index vertex : rows_of(own.block).all()) {
      distances.data()[vertex] = std::bit_cast<double>(bits[vertex] <= limit ? bits[vertex] : kInfinity);
      reached += bits[vertex] != kInfinity ? 1 : 0;
    }
  }
  distances.name = "distance";
  distances.is_distance = true;
  distances.summary =
      "reached " +
      counted(std::max<uint64_t>(run.world.combined(reached, MPI_SUM), 1), "vertex", "vertices") + " in " +
      counted(rounds, "round") + (run.whole.is_weighted() ? "" : "; every weight is 1");
  complete(run, distances, [&](Index vertex, Ordinal) { return vertex == source ? 0 : HUGE_VAL; });
  add_route(run, distances);
  return distances;
}

}  // namespace bdgraph
