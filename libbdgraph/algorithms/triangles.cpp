// The number of triangles at each vertex, with directions ignored.
#include "libbdgraph/operators/triangles.hpp"

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/operators/results.hpp"

namespace bdgraph {

Column<int64_t> triangles(const Graph& graph, const Params& params) {
  Run run = begin_run("triangles", graph, params);
  const Shared<uint64_t> counts(run.world, run.graph.linked(), 0);
  count_triangles(run, counts, false);

  Column<int64_t> column(run.whole);
  uint64_t corners = 0;
  for (const OwnBlock& own : run.graph.own()) {
    for (const Index vertex : rows_of(own.block).all()) corners += column.data()[vertex] = counts[vertex] / 2;
  }
  column.name = "triangles";
  column.summary = counted(run.world.combined(corners, MPI_SUM) / 3, "triangle");
  return complete(run, std::move(column));
}

}  // namespace bdgraph
