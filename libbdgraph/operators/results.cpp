#include "libbdgraph/operators/results.hpp"

namespace bdgraph {

Column<Label> label_groups(const Run& run, const Shared<Index>& groups, Index bound) {
  const LocalGraph& graph = run.graph;
  const Shared<Ordinal> least(run.world, bound, UINT32_MAX);
  Column<Label> labels(run.whole);
  for (const Range band : graph.bands({0, bound}, sizeof(Ordinal))) {
    for (const Visit& visit : graph.dealt_visits()) {
      Index vertex = graph.blocks()[visit.block].first;
      for (const Ordinal ordinal : run.store.ordinals(graph.blocks()[visit.block])) {
        if (const Index group = groups[vertex++]; band.has(group)) lower_shared(least[group], ordinal);
      }
    }
    run.world.sync();
    for (const Index vertex : graph.share_of({0, graph.linked()}).all()) {
      if (band.has(groups[vertex])) labels.data()[vertex] = Label{least[groups[vertex]]};
    }
  }
  set_unlinked(run, labels, [](Index, Ordinal ordinal) { return Label{ordinal}; });
  run.end();
  return labels;
}

uint64_t count_groups(const Run& run, const Column<Label>& labels) {
  uint64_t count = run.world.rank == 0 ? run.whole.vertex_count() - run.graph.linked() : 0;
  for (const Visit& visit : run.graph.first_parts_visits()) {
    Index vertex = run.graph.blocks()[visit.block].first;
    for (const Ordinal ordinal : run.store.ordinals(run.graph.blocks()[visit.block]))
      count += labels[vertex++] == Label{ordinal} ? 1 : 0;
  }
  return run.world.combined(count, MPI_SUM);
}

}  // namespace bdgraph
