#include "libbdgraph/algorithms/registry.hpp"

#include "bdgraph/operators.hpp"
#include "support/command_line.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using Columns = std::vector<AnyColumn>;

template <auto kFunction>
Columns untyped(const Graph& graph, const Params& params) {
  return {kFunction(graph, params)};
}

Columns hubs_and_authorities(const Graph& graph, const Params& params) {
  const Hits scores = hits(graph, params);
  return {scores.hubs, scores.authorities};
}

Columns all_degrees(const Graph& graph, const Params& /*params*/) {
  Columns columns;
  for (const bool by_weight : {false, true}) {
    for (const std::optional<Direction> only : {std::optional<Direction>(), {kIn}, {kOut}}) {
      if ((only && !graph.is_directed()) || (by_weight && !graph.is_weighted())) continue;
      columns.push_back(by_weight ? AnyColumn(strength(graph, only)) : degree(graph, only));
    }
  }
  return columns;
}

constexpr Algorithm kAlgorithms[] = {
    {.name = "pagerank",
     .compute = untyped<pagerank>,
     .options = "iterations personalize",
     .variants = "auto edge push pull pull-nodiv",
     .weights = Weights::kDeclared,
     .counts_loops_and_repeats = true,
     .is_self_contained = true},
    {.name = "bfs",
     .compute = untyped<bfs>,
     .options = "target",
     .variants = "auto edge reverse-edge push pull classic",
     .needs_source = true,
     .is_self_contained = true},
    {.name = "sssp",
     .compute = untyped<sssp>,
     .options = "target",
     .weights = Weights::kCertain,
     .needs_source = true,
     .is_self_contained = true},
    {.name = "wcc",
     .compute = untyped<wcc>,
     .options = "thresholds",
     .variants = "auto union-find labels",
     .is_self_contained = true},
    {.name = "scc", .compute = untyped<scc>, .is_self_contained = true},
    {.name = "leiden",
     .compute = untyped<leiden>,
     .options = "iterations resolution seed",
     .weights = Weights::kDeclared,
     .reads_in_weights = true,
     .counts_loops_and_repeats = true,
     .is_self_contained = true},
    {.name = "cdlp",
     .compute = untyped<cdlp>,
     .options = "iterations",
     .needs_simple_graph = true,
     .is_self_contained = true},
    {.name = "lcc", .compute = untyped<lcc>, .needs_simple_graph = true, .is_self_contained = true},
    {.name = "triangles", .compute = untyped<triangles>, .is_self_contained = true},
    {.name = "kcore", .compute = untyped<kcore>, .is_self_contained = true},
    {.name = "degree",
     .compute = all_degrees,
     .weights = Weights::kDeclared,
     .allows_negative_weights = true,
     .reads_in_weights = true,
     .counts_loops_and_repeats = true,
     .is_self_contained = true},
    {.name = "hits",
     .compute = hubs_and_authorities,
     .options = "iterations",
     .weights = Weights::kDeclared,
     .reads_in_weights = true,
     .counts_loops_and_repeats = true,
     .is_self_contained = true},
    {.name = "betweenness",
     .compute = untyped<betweenness>,
     .options = "samples seed",
     .weights = Weights::kDeclared,
     .weighs_only_on_request = true,
     .is_self_contained = true},
    {.name = "walk", .weights = Weights::kDeclared, .counts_loops_and_repeats = true},
    {.name = "extract", .weights = Weights::kDeclared, .allows_negative_weights = true},
    {.name = "neighbourhood", .needs_source = true},
};

}  // namespace

void Algorithm::check_takes(const char* option) const {
  if (!is_among(option, options)) throw UsageError(std::string("--") + option + " does not apply to " + name);
}

void Algorithm::check(const Params& params) const {
  Argument{"--variant for " + std::string(name), params.variant}.choice(variants);
  Argument{"--scheme", params.scheme}.choice("auto vpc-mw vpc-ring epc");
  if (needs_source && params.source.empty()) throw UsageError(std::string(name) + " needs --source");
  if (params.iterations && !is_among("iterations", options))
    throw UsageError(std::string(name) + " runs until it is done, so --iterations does not apply");
  for (const auto& [option, is_given] : {std::pair("target", !params.target.empty()),
                                         {"personalize", !params.personalization.empty()},
                                         {"resolution", params.resolution.has_value()},
                                         {"samples", params.samples.has_value()},
                                         {"seed", params.seed.has_value()}}) {
    if (is_given) check_takes(option);
  }
  if (params.samples == 0 || !(params.resolution.value_or(0) >= 0))
    throw UsageError("--samples must be above 0, and --resolution not below it");
  if (!(params.damping >= 0 && params.damping <= 0.999))
    throw UsageError("--damping takes a number from 0 to 0.999");
  if (params.tolerance && !(*params.tolerance >= 1e-18 && *params.tolerance <= 2))
    throw UsageError("--tolerance takes a number from 1e-18 to 2");
}

void Algorithm::check(const Store& store, bool uses_weights) const {
  if (weights == Weights::kIgnored || !uses_weights) return;
  if (const std::string first = store.text(store.summary().first_negative);
      !first.empty() && !allows_negative_weights)
    throw Error(first + " is negative, and " + name +
                " needs weights of zero or more; see --min-weight and --unweighted");
  if (const std::string doubt = store.text(store.details().doubt);
      !doubt.empty() && weights == Weights::kCertain)
    throw Error(store.text(store.summary().origin) + " was imported without weights, but " + doubt);
}

std::string algorithm_names() {
  std::string names;
  for (const Algorithm& each : kAlgorithms) {
    if (each.compute != nullptr) names.append(names.empty() ? "" : " ").append(each.name);
  }
  return names;
}

const Algorithm& algorithm_called(const std::string& name) {
  return *std::ranges::find(kAlgorithms, name, &Algorithm::name);
}

const Algorithm& find_algorithm(const std::string& name) {
  if (!is_among(name, algorithm_names()))
    throw UsageError("the algorithm " + in_quotes(name) + " is not one of: " + algorithm_names());
  return algorithm_called(name);
}

Graph with_in_weights(const Graph& graph) {
  if (!graph.is_weighted() || graph.state().store->has_weights_for(kIn)) return graph;
  return subgraph(graph, vertex_map(graph, [](Index) { return true; }));
}

// A checkpoint of version 1 is of a job that dropped loops and repeats, and in which only sssp used weights.
Run begin_run(const std::string& name, const Graph& graph, const Params& params) {
  const Algorithm& algorithm = algorithm_called(name);
  const bool is_old =
      graph.state().runtime.world.combined(resumes_version_one(params.checkpoint) ? 1 : 0, MPI_MAX) != 0;
  const Graph read = algorithm.needs_simple_graph || is_old ? graph.simple() : graph;
  const bool uses_weights = read.state().uses_weights && algorithm.weights != Weights::kIgnored &&
                            (!is_old || algorithm.weights == Weights::kCertain);
  algorithm.check(params);
  algorithm.check(*read.state().store, uses_weights);
  if (uses_weights && algorithm.needs_in_weights(params) && !read.state().store->has_weights_for(kIn))
    throw Error(name +
                " needs the weights of in-edges, which an older bdgraph did not store; use subgraph() for a "
                "copy that has them");
  const bool is_unusual = algorithm.weights != Weights::kIgnored &&
                          read.state().store->summary().weighted != 0 &&
                          uses_weights != (algorithm.weights == Weights::kCertain);
  return {uses_weights ? read : read.unweighted(), params,
          name + (!is_unusual    ? ""
                  : uses_weights ? " with weights"
                                 : " without weights")};
}

}  // namespace bdgraph
