// Hubs and authorities, by power iteration.
#include <cmath>

#include "bdgraph/operators.hpp"
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/algorithms/workloads.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

Range share_of_vertices(const Run& run) {
  return Range{0, static_cast<Index>(run.whole.vertex_count())}.share(run.world.rank, run.world.size);
}

// Of terms from 0 to 1. They are added as integers, so the ranks cannot change a bit of it.
template <class Term>
double sum_of(const Run& run, Term term) {
  std::array<uint64_t, 2> sums{};
  for (const Index vertex : share_of_vertices(run).all()) {
    const auto bits = static_cast<int64_t>(term(vertex) * 0x1p62);
    sums = {sums[0] + (bits >> 31), sums[1] + (bits & INT32_MAX)};
  }
  run.world.combine(sums, MPI_SUM);
  return static_cast<double>(sums[0]) * 0x1p-31 + static_cast<double>(sums[1]) * 0x1p-62;
}

// What the edges bring each vertex, scaled to a sum of 1.
Column<double> follow(const Run& run, Direction direction, const Column<double>& values) {
  const Column<double> sums =
      edge_map(run.whole, direction, values, 0.0,
               [](double sum, double value, double weight) { return sum + value * weight; });
  double most = 0;
  for (const Index vertex : share_of_vertices(run).all()) most = std::max(most, sums[vertex]);
  most = std::bit_cast<double>(run.world.combined(std::bit_cast<uint64_t>(most), MPI_MAX));
  if (!std::isnormal(most))
    throw Error("hits needs an edge whose weight is above zero, and sums that are finite");
  const double total = sum_of(run, [&](Index vertex) { return sums[vertex] / most; });
  for (const Index vertex : run.graph.share_of({0, run.graph.linked()}).all())
    sums.data()[vertex] = sums[vertex] / most / total;
  run.world.sync();
  return sums;
}

}  // namespace

Hits hits(const Graph& graph, const Params& params) {
  constexpr uint64_t kMostIterations = 10'000;
  Run run = begin_run("hits", graph, params);
  const double each = 1 / static_cast<double>(graph.vertex_count());
  Column<double> hubs =
      vertex_map(run.whole, [&](Index vertex) { return vertex < run.graph.linked() ? each : 0; });
  Milestone at = run.checkpoints.restore(run.graph, hubs).value_or(Milestone{});
  share_values(run.graph, Scheme::kRing, hubs.storage(), sizeof(double));
  run.end_setup();
  double change = 1;
  while (at.superstep < params.iterations.value_or(kMostIterations) && change >= tolerance_of(params)) {
    run.checkpoints.save_if_due(at, run.graph, hubs);
    const Column<double> next = follow(run, kOut, follow(run, kIn, hubs));
    change = sum_of(run, [&](Index vertex) { return std::abs(next[vertex] - hubs[vertex]); });
    hubs = next;
    run.end_superstep("iteration " + std::to_string(++at.superstep), "change " + rounded(change));
  }

  Hits scores{hubs, follow(run, kIn, hubs)};
  scores.hubs.name = "hub";
  scores.authorities.name = "authority";
  scores.hubs.summary = counted(at.superstep, "iteration") + ", change " + rounded(change);
  scores.hubs.is_settled = scores.authorities.is_settled =
      change < params.tolerance.value_or(kDefaultTolerance);
  if (!scores.hubs.is_settled)
    run.runtime.note("hits has not settled after " + scores.hubs.summary + "; raise --iterations");
  run.end();
  return scores;
}

}  // namespace bdgraph
