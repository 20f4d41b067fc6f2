// Degrees, and the sums of the weights at each vertex. As in NetworkX, an undirected self-loop counts twice.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/operators/adjacency.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

template <class T>
Column<T> add_up(const char* name, const Graph& graph, std::optional<Direction> only) {
  const Params params;
  Run run = begin_run("degree", graph, params);
  LocalGraph& local = run.graph;
  local.plan_memory(local.budget(), 2);
  Column<T> sums(run.whole);
  for (const OwnBlock& own : local.own()) std::ranges::fill(values_of(own, sums), 0);
  const bool is_one_way = only && local.is_directed();
  for (const Direction direction : local.directions()) {
    if (is_one_way && only != direction) continue;
    Adjacency(local, direction, run.whole.is_weighted())
        .for_each(local.own_visits(), [&](Index vertex, const Edges& edges) {
          T sum = sums[vertex];
          for (const Index& to : edges.neighbours)
            sum += static_cast<T>(edges.weight(to)) * (to == vertex && !local.is_directed() ? 2 : 1);
          sums.data()[vertex] = sum;
        });
  }
  sums.name = std::string(!is_one_way ? "" : only == kIn ? "in_" : "out_") + name;
  return complete(run, std::move(sums));
}

}  // namespace

Column<uint32_t> degree(const Graph& graph, std::optional<Direction> only) {
  Column<uint32_t> degrees = add_up<uint32_t>("degree", graph.unweighted(), only);
  const double mean = static_cast<double>(graph.edge_count()) / static_cast<double>(graph.vertex_count());
  if (!only) degrees.summary = "the mean is " + rounded(2 * mean);
  return degrees;
}

Column<double> strength(const Graph& graph, std::optional<Direction> only) {
  return add_up<double>("strength", graph, only);
}

}  // namespace bdgraph
