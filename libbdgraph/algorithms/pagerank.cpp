// PageRank. Values are in fixed point, with 2^62 for one.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/algorithms/workloads.hpp"
#include "libbdgraph/operators/jumps.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// The `extra` of `at` is what the last jumps gave each vertex, or with a personalization all together.
// Returns the last change, in sum.
std::optional<double> iterate(Run& run, const Jumps& jumps, std::vector<uint64_t>& values, Milestone& at) {
  const double damping = run.params.damping;
  PageRankSums sums = PageRankSums::planned(run, workload_of("pagerank", run.params, run.store));
  uint64_t unlinked_change = 0;
  for (std::optional<double> change;; change = 0) {
    std::array<uint64_t, 2> totals = sums.publish(values, !change);
    run.world.combine(totals, MPI_SUM);
    if (change) change = static_cast<double>(totals[1] + unlinked_change) / kOne;
    change ? run.end_superstep("iteration " + std::to_string(at.superstep), "change " + rounded(*change))
           : run.end_setup();
    if (at.superstep >= most_iterations(run.params) || (change && *change < tolerance_of(run.params)))
      return change;
    if (change) run.checkpoints.save_if_due(at, run.graph, values);

    run.note_exchange(sums.collect(values));
    const uint64_t base =
        jumps.amount_of((1 - damping) * kOne + damping * real(totals[0] + jumps.at_unlinked(at.extra)));
    jumps.land(base, damping, values);
    unlinked_change = jumps.at_unlinked(std::abs(static_cast<int64_t>(base - at.extra)));
    at = {at.superstep + 1, base};
  }
}

}  // namespace

Column<double> pagerank(const Graph& graph, const Params& params) {
  Run run = begin_run("pagerank", graph, params);
  const Jumps jumps(run);
  std::vector<uint64_t> values(run.graph.own_vertices());
  const std::optional<Milestone> resumed = run.checkpoints.restore(run.graph, values);
  Milestone at = resumed ? *resumed : jumps.start(most_iterations(params), tolerance_of(params), values);
  const std::optional<double> change = iterate(run, jumps, values, at);

  const auto share = [](uint64_t value) { return real(value) / kOne; };
  Column<double> ranks = collect<double>(run, std::move(values), share, [&](Index vertex, Ordinal) {
    return share(jumps.at(vertex, at.extra));
  });
  ranks.name = "pagerank";
  const std::string progress =
      counted(at.superstep, "iteration") + (change ? ", change " + rounded(*change) : "");
  ranks.is_settled =
      params.iterations != at.superstep || (change && *change < params.tolerance.value_or(kDefaultTolerance));
  if (!ranks.is_settled)
    run.runtime.note("pagerank has not settled after " + progress + "; raise --iterations, or leave it out");
  if (run.world.rank == 0) {
    const auto best = static_cast<Index>(std::ranges::max_element(ranks.values()) - ranks.values().begin());
    ranks.summary = progress + "; the highest is vertex " + graph.id(best) + ", with " + rounded(ranks[best]);
  }
  return ranks;
}

}  // namespace bdgraph
