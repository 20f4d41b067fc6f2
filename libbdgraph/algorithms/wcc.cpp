// Weakly connected components, each labelled with its smallest id.
//
// Union-find reads the edges once. Passing labels to neighbours takes a sweep for each step of the diameter,
// but works by any scheme, and saves checkpoints.
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/algorithms/workloads.hpp"
#include "libbdgraph/operators/components.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

struct Least {
  using Value = Ordinal;
  static constexpr Value kIdentity = UINT32_MAX;
  static Value combine(Value a, Value b) { return std::min(a, b); }

  static void fold(const Rows& rows, const Value* values, Range band, bool /*is_all*/, Value* results) {
    RowCursor cursor;
    cursor.open(rows);
    for (uint32_t row = 0; row < rows.count; ++row) {
      cursor.for_neighbours(row, [&](std::span<const Index> neighbours, uint32_t) {
        Value least = results[row];
        for (const Index v : neighbours) least = band.has(v) ? std::min(least, values[v]) : least;
        results[row] = least;
      });
    }
  }
};

std::vector<Ordinal> pass_labels(Run& run) {
  LocalGraph& local = run.graph;
  local.plan_memory(2 * sizeof(Index) * local.linked(), 2);
  std::vector<Ordinal> labels = own_ordinals(local);
  Milestone at = run.checkpoints.restore(local, labels).value_or(Milestone{});
  Spread<Least> spread(local, run.choose(workload_of("wcc", run.params, run.store)).scheme, true);
  run.end_setup();
  for (;;) {
    copy_own(local, labels, spread.values());
    run.note_exchange(spread.run(labels));
    const uint64_t changed = count_changes(local, labels, spread.values());
    run.end_superstep("iteration " + std::to_string(++at.superstep), counted(changed, "label") + " changed");
    if (changed == 0) return labels;
    run.checkpoints.save_if_due(at, local, labels);
  }
}

}  // namespace

Column<Label> wcc(const Graph& graph, const Params& params) {
  Run run = begin_run("wcc", graph, params);
  const bool by_union = finds_by_union(params) && !run.checkpoints.resumed();
  Column<Label> components = by_union ? label_components(run) : collect_labels(run, pass_labels(run));
  components.name = "component";
  components.summary = counted(count_groups(run, components), "component");
  return components;
}

void check_thresholds(std::vector<double> thresholds) {
  if (thresholds.empty() || thresholds.size() > kMostThresholds)
    throw UsageError("--thresholds takes from 1 to " + grouped(kMostThresholds) + " numbers");
  std::ranges::sort(thresholds);
  if (std::ranges::adjacent_find(thresholds) != thresholds.end())
    throw UsageError("--thresholds has a number twice");
}

void check_weighted(const Store& store) {
  if (const std::string doubt = store.text(store.details().doubt); !doubt.empty())
    throw Error("--thresholds needs weights, and " + store.text(store.summary().origin) +
                " was read without any, but " + doubt);
}

void wcc_at_each(const Graph& graph, const std::vector<double>& thresholds, const TakeLabels& take) {
  const Params params;
  check_thresholds(thresholds);
  Run run(graph, params, "wcc");
  check_weighted(run.store);
  if (!graph.is_weighted()) run.runtime.note("every weight is 1, so a threshold keeps all edges or none");
  std::vector<double> falling = thresholds;
  std::ranges::sort(falling, std::greater());
  label_components(run, falling, [&](size_t tier, Column<Label> column) {
    append_number(falling[tier], column.name = "component_");
    append_number(falling[tier], column.summary = counted(count_groups(run, column), "component") + " at ");
    take(std::ranges::find(thresholds, falling[tier]) - thresholds.begin(), column);
  });
}

std::vector<Column<Label>> wcc_at(const Graph& graph, const std::vector<double>& thresholds) {
  const World& world = graph.state().runtime.world;
  const Range mine = Range{0, static_cast<Index>(graph.vertex_count())}.share(world.local, world.locals());
  std::vector<Column<Label>> columns;
  wcc_at_each(graph, thresholds, [&](size_t place, const Column<Label>& labels) {
    while (columns.size() < thresholds.size()) columns.emplace_back(graph);
    std::copy_n(labels.data() + mine.begin, mine.size(), columns[place].data() + mine.begin);
    columns[place].name = labels.name;
    columns[place].summary = labels.summary;
  });
  return columns;
}

}  // namespace bdgraph
