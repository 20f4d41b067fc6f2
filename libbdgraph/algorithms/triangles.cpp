// The number of triangles at each vertex, with directions ignored.
#include "libbdgraph/operators/triangles.hpp"

#include "bdgraph/operators.hpp"
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {

Column<int64_t> triangles(const Graph& graph, const Params& params) {
  Run run = begin_run("triangles", graph, params);
  Column<int64_t> column = vertex_map(run.whole, [](Index) { return int64_t{0}; });
  const std::span counts(reinterpret_cast<uint64_t*>(column.data()), run.graph.linked());
  count_triangles(run, counts, false);

  uint64_t corners = 0;
  for (const OwnBlock& own : run.graph.own()) {
    for (uint64_t& count : values_of(own, counts)) corners += count /= 2;
  }
  column.name = "triangles";
  column.summary = counted(run.world.combined(corners, MPI_SUM) / 3, "triangle");
  return complete(run, std::move(column));
}

}  // namespace bdgraph
