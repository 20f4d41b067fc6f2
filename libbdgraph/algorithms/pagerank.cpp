// PageRank. Values are in fixed point, with 2^62 for one.
#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/algorithms/pagerank_sums.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/model/choose.hpp"

namespace bdgraph {
namespace {

struct Best {
  uint64_t value = 0;
  uint64_t ordinal = 0;
};

}  // namespace

void pagerank(Job& job) {
  Graph& graph = job.graph;
  const double damping = job.options.damping;
  const double tolerance = tolerance_of(job.options);
  const uint64_t vertices = job.store.summary().vertices;
  const uint64_t unlinked = vertices - graph.linked();
  const Workload workload = workload_of("pagerank", job.options, job.store);
  const auto [scheme, variant] = choose(job, workload);
  const bool reads_all = scatters(variant) && scheme != Scheme::kEdgeCombining;
  graph.plan_memory(state_bytes(workload, variant, graph.linked(), graph.range_of(job.world.part).size()), 1,
                    reads_all ? 1 : 1.0 / job.world.parts());

  // Its `extra` is the value of each vertex that has no edges.
  Milestone at{0, fixed(kOne / real(vertices))};
  std::vector<uint64_t> values(graph.own_vertices(), at.extra);
  at = job.checkpoints.restore(graph, values).value_or(at);
  std::string last_change;
  {
    PageRankSums sums(graph, scheme, variant);
    uint64_t unlinked_change = 0;
    for (bool is_first = true;; is_first = false) {
      std::array<uint64_t, 2> totals = sums.publish(values, is_first);
      job.world.combine(totals, MPI_SUM);
      const double change = static_cast<double>(totals[1] + unlinked_change) / kOne;
      if (is_first) {
        job.end_setup();
      } else {
        last_change = ", change " + rounded(change);
        job.end_superstep("iteration " + std::to_string(at.superstep), "change " + rounded(change));
      }
      if (at.superstep >= most_iterations(job.options) || (!is_first && change < tolerance)) break;
      if (!is_first) job.checkpoints.save_if_due(at, graph, values);

      job.note_exchange(sums.collect(values));
      const uint64_t base =
          fixed(((1 - damping) * kOne + damping * real(totals[0] + unlinked * at.extra)) / real(vertices));
      for (uint64_t& value : values) value = base + fixed(damping * real(value));
      unlinked_change = unlinked * std::abs(static_cast<int64_t>(base - at.extra));
      at = {at.superstep + 1, base};
    }
  }

  Best best;
  job.write(std::move(values), [&](const uint64_t* own, Index, Ordinal ordinal, std::string& out) {
    const uint64_t value = own != nullptr ? *own : at.extra;
    if (value > best.value) best = {value, ordinal};
    append_number(real(value) / kOne, out);
  });
  const uint64_t highest = job.world.combined(best.value, MPI_MAX);
  std::string summary = counted(at.superstep, "iteration") + last_change + "; the highest is vertex ";
  job.append_id(job.world.combined(best.value == highest ? best.ordinal : vertices, MPI_MIN), summary);
  job.conclude(summary + ", with " + rounded(real(highest) / kOne));
}

}  // namespace bdgraph
