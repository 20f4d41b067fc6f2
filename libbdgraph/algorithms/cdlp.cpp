// Communities by label propagation: in each iteration every vertex takes the commonest label among its
// neighbours, and of those the smallest. Labels are ordinals, which sort as the ids do.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/algorithms/workloads.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/operators/neighbourhoods.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

Ordinal commonest(std::span<Ordinal> labels) {
  sort(labels);
  Ordinal best = labels[0];
  size_t most = 0;
  for (size_t i = 0; i + most < labels.size(); ++i) {
    for (; i + most < labels.size() && labels[i + most] == labels[i]; ++most) best = labels[i];
  }
  return best;
}

}  // namespace

Column<Label> cdlp(const Graph& graph, const Params& params) {
  Run run = begin_run("cdlp", graph, params);
  LocalGraph& local = run.graph;
  const Workload workload = workload_of("cdlp", params, run.store);
  const Scheme scheme = run.choose(workload).scheme;
  local.plan_memory(2 * sizeof(Ordinal) * local.linked(), 2);
  std::vector<Ordinal> labels = own_ordinals(local);
  Milestone at = run.checkpoints.restore(local, labels).value_or(Milestone{});
  bool is_settled = local.linked() == 0;
  {
    const Shared<Ordinal> shared(run.world, local.linked());
    run.end_setup();
    while (at.superstep < static_cast<uint64_t>(workload.iterations)) {
      copy_own(local, labels, shared);
      run.world.sync();
      run.note_exchange(share_values(local, scheme, shared, sizeof(Ordinal)));
      map_neighbourhoods(local, shared, labels, commonest);
      const uint64_t changed = count_changes(local, labels, shared);
      run.end_superstep("iteration " + std::to_string(++at.superstep),
                        counted(changed, "label") + " changed");
      if (is_settled = changed == 0; is_settled) break;
      run.checkpoints.save_if_due(at, local, labels);
    }
  }

  Column<Label> communities = collect_labels(run, std::move(labels));
  communities.name = "community";
  communities.summary = counted(at.superstep, "iteration");
  if (communities.is_settled = is_settled; !is_settled) {
    run.runtime.note("cdlp has not settled after " + communities.summary +
                     ", and neighbours may swap labels for ever; raise --iterations, or run leiden");
  }
  return communities;
}

}  // namespace bdgraph
