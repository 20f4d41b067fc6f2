// Local clustering coefficients: the directed edges among a vertex's k distinct neighbours, over k(k - 1).
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/results.hpp"
#include "libbdgraph/operators/triangles.hpp"
#include "support/text.hpp"

namespace bdgraph {

Column<double> lcc(const Graph& graph, const Params& params) {
  Run run = begin_run("lcc", graph, params);
  LocalGraph& local = run.graph;
  const Shared<uint64_t> counts(run.world, local.linked(), 0);
  count_triangles(run, {counts.data(), local.linked()}, local.is_directed());

  Column<double> coefficients(run.whole);
  constexpr double kUnit = 0x1p30;  // Of the sum, which is then the same in any order.
  uint64_t sum = 0;
  for_each_row(
      local, local.own_visits(), [&](Index vertex, std::span<const Index> in, std::span<const Index> out) {
        const auto degree = static_cast<double>(distinct_neighbours(in, out));
        const double value = degree < 2 ? 0 : static_cast<double>(counts[vertex]) / (degree * (degree - 1));
        coefficients.data()[vertex] = value;
        sum += static_cast<uint64_t>(value * kUnit);
      });
  const auto total = static_cast<double>(run.world.combined(sum, MPI_SUM));
  coefficients.name = "lcc";
  coefficients.summary = "the mean is " + rounded(total / kUnit / static_cast<double>(graph.vertex_count()));
  return complete(run, std::move(coefficients));
}

}  // namespace bdgraph
