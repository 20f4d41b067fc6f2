// Betweenness, from all sources or from a sample. The ranks of all nodes take sources in turn, and each
// searches alone. Totals are in fixed point, so their order cannot matter.
#include <cmath>
#include <set>

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/base/random.hpp"
#include "libbdgraph/operators/dependencies.hpp"
#include "libbdgraph/operators/results.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// Ascending, and empty if it would have all. This is Floyd's method.
std::vector<Index> draw_sample(const Params& params, uint64_t vertices) {
  if (params.samples.value_or(vertices) >= vertices) return {};
  Random random(params.seed.value_or(1));
  std::set<Index> drawn;
  for (uint64_t last = vertices - *params.samples; last < vertices; ++last) {
    if (!drawn.insert(random.below(last + 1)).second) drawn.insert(last);
  }
  return {drawn.begin(), drawn.end()};
}

void add_dependencies(Run& run, std::span<const Index> sample, double unit, const Shared<uint64_t>& totals) {
  LocalGraph& graph = run.graph;
  const World& world = run.world;
  const bool is_weighted = run.whole.is_weighted();
  const uint64_t shared = sizeof(uint64_t) * graph.linked();
  const uint64_t each = Dependencies::bytes(is_weighted) * graph.linked() + 1;
  const uint64_t room = graph.budget() * 2 / 3 - std::min(shared, graph.budget() * 2 / 3);
  const uint64_t most_workers = std::max<uint64_t>(room / each, 1);
  std::vector<int> workers;
  for (const std::vector<int>& ranks : world.members)
    std::ranges::copy(ranks | std::views::take(most_workers), std::back_inserter(workers));
  const uint64_t state = each * std::min<uint64_t>(most_workers, world.locals());
  graph.plan_memory(shared + state + (is_weighted ? weight_bytes(run.store) : 0), 1, 1);
  Adjacency edges(graph, kOut, is_weighted);
  edges.unpack(room - std::min(room, state));
  const uint64_t worker = std::ranges::find(workers, world.rank) - workers.begin();
  std::optional<Dependencies> dependencies;
  if (worker < workers.size())
    dependencies.emplace(run, edges,
                         graph.bands({0, graph.linked()}, (is_weighted ? 20 : 8) * (state / each)));

  constexpr uint64_t kEdgesOfRound = 1 << 24;
  const uint64_t sources = sample.empty() ? graph.linked() : sample.size();
  const uint64_t of_round = workers.size() * units_for(kEdgesOfRound, run.whole.edge_count() + 1);
  Milestone at = run.checkpoints.restore(graph, totals).value_or(Milestone{});  // `extra` counts the sources.
  run.end_setup();
  while (at.extra < sources) {
    const uint64_t end = std::min(at.extra + of_round, sources);
    for (uint64_t i = at.extra + worker; dependencies && i < end; i += workers.size()) {
      if (const Index source = sample.empty() ? i : sample[i]; source < graph.linked())
        dependencies->add(source, unit, totals);
    }
    at = {at.superstep + 1, end};
    run.end_superstep("round " + std::to_string(at.superstep),
                      grouped(end) + " of " + counted(sources, "source"), end, sources);
    if (!run.checkpoints.is_due()) continue;
    sum_at_owners(graph, {totals.data(), graph.linked()});
    run.checkpoints.save(at, graph, totals);
  }
  sum_at_owners(graph, {totals.data(), graph.linked()});
}

}  // namespace

Column<double> betweenness(const Graph& graph, const Params& params) {
  Run run = begin_run("betweenness", graph, params);
  const auto vertices = static_cast<double>(graph.vertex_count());
  const std::vector<Index> sample = draw_sample(params, graph.vertex_count());
  const double sources = sample.empty() ? vertices : static_cast<double>(sample.size());
  const double unit = std::ldexp(1, 61 - std::ilogb(sources * vertices));
  const Shared<uint64_t> totals(run.world, run.graph.linked(), 0);
  add_dependencies(run, sample, unit, totals);

  // The mean over the pairs of a source and another vertex, neither of which is this one.
  Column<double> shares(run.whole);
  for (const OwnBlock& own : run.graph.own()) {
    for (const Index vertex : rows_of(own.block).all()) {
      const bool is_source = sample.empty() || std::ranges::binary_search(sample, vertex);
      const double pairs = (sources - (is_source ? 1 : 0)) * (vertices - 2);
      shares.data()[vertex] = pairs > 0 ? static_cast<double>(totals[vertex]) / unit / pairs : 0;
    }
  }
  shares.name = "betweenness";
  shares.summary = (sample.empty() ? "exact" : "from " + counted(sample.size(), "source")) +
                   (run.whole.is_weighted() ? "; weights are lengths" : "; every edge has length 1");
  return complete(run, std::move(shares));
}

}  // namespace bdgraph
