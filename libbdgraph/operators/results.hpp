// Making a column of what the ranks have computed for their own vertices. These calls are collective.
#pragma once

#include "bdgraph/column.hpp"
#include "libbdgraph/operators/schemes.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// For checkpoints.
template <class T>
std::span<T> values_of(const OwnBlock& own, const Column<T>& column) {
  return {column.data() + own.block.first, own.block.rows};
}

// Sets the value of each vertex that has no edges to `value_of(vertex, its ordinal)`.
template <class T, class Function>
void set_unlinked(const Run& run, const Column<T>& column, Function value_of) {
  const std::span<const Block> blocks = run.store.blocks();
  const bool is_needed = run.world.part == 0 || !run.runtime.settings.only_writes;
  for (size_t block = run.graph.blocks().size() + run.world.local; is_needed && block < blocks.size();
       block += run.world.locals()) {
    Index vertex = blocks[block].first;
    for (const Ordinal ordinal : run.store.ordinals(blocks[block]))
      column.data()[vertex] = value_of(vertex, ordinal), ++vertex;
  }
  run.world.sync();
}

// Ends the run, once each part has set its own vertices' values. `unlinked` is as above.
template <class T, class Function>
Column<T> complete(const Run& run, Column<T> column, Function unlinked) {
  run.world.sync();
  if (run.runtime.settings.only_writes) {
    gather_at_first_part(run.graph, column.storage(), sizeof(T));
  } else {
    share_values(run.graph, Scheme::kRing, column.storage(), sizeof(T));
  }
  set_unlinked(run, column, unlinked);
  run.end();
  return column;
}

// The same from an array of this rank's values, each of which `convert` turns into a T.
template <class T, class Own, class Convert, class Function>
Column<T> collect(const Run& run, std::vector<Own> values, Convert convert, Function unlinked) {
  Column<T> column(run.whole);
  for (const OwnBlock& own : run.graph.own())
    std::ranges::transform(values_of(own, values), column.data() + own.block.first, convert);
  values = std::vector<Own>();
  return complete(run, std::move(column), unlinked);
}

// For values that are 0 where there are no edges.
template <class T>
Column<T> complete(const Run& run, Column<T> column) {
  return complete(run, std::move(column), [](Index, Ordinal) { return T{}; });
}

// Labels each group with its smallest id, and ends the run. Each part has the group of every linked vertex,
// as a number below `bound`.
Column<Label> label_groups(const Run& run, const Shared<Index>& groups, Index bound);

// Of the labels that are smallest ids. Collective.
uint64_t count_groups(const Run& run, const Column<Label>& labels);

// A vertex with no edges is its own group.
inline Column<Label> collect_labels(const Run& run, std::vector<Ordinal> labels) {
  return collect<Label>(
      run, std::move(labels), [](Ordinal label) { return Label{label}; },
      [](Index, Ordinal ordinal) { return Label{ordinal}; });
}

}  // namespace bdgraph
