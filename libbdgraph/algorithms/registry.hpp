// The one list of the algorithms, from which the commands are made.
#pragma once

#include "bdgraph/algorithms.hpp"
#include "libbdgraph/operators/components.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

struct Algorithm {
  // Throws a UsageError if the parameters do not suit it.
  void check(const Params& params) const;
  // Throws if it is not defined for this graph.
  void check(const Store& store, bool uses_weights) const;

  // Throws a UsageError unless it is among its options.
  void check_takes(const char* option) const;
  bool needs_in_weights(const Params& params) const { return reads_in_weights || !params.target.empty(); }

  const char* name;
  std::vector<AnyColumn> (*compute)(const Graph&, const Params&) = nullptr;  // Null unless `run` has it.
  const char* options = "";  // Those that it takes, of the ones that only some do.
  const char* variants = "auto";
  Weights weights = Weights::kIgnored;  // What it reads unless it is told otherwise.
  bool weighs_only_on_request = false;
  bool allows_negative_weights = false;
  bool reads_in_weights = false;
  bool needs_source = false;
  bool needs_simple_graph = false;
  bool counts_loops_and_repeats = false;
  // It reads no other algorithm's result. The command can then gather results on the first node alone.
  bool is_self_contained = false;
};

// Blank-separated.
std::string algorithm_names();
// Throws a UsageError if `run` has none of that name.
const Algorithm& find_algorithm(const std::string& name);
// Also for one that has its own command.
const Algorithm& algorithm_called(const std::string& name);

// A copy if the store is of a version that has none.
Graph with_in_weights(const Graph& graph);

// As wcc_at(), with one column in memory at a time.
void wcc_at_each(const Graph& graph, const std::vector<double>& thresholds, const TakeLabels& take);

// What they check.
void check_thresholds(std::vector<double> thresholds);
void check_weighted(const Store& store);

// Checks the parameters and the graph, and begins a run on the graph as that algorithm reads it. Collective.
Run begin_run(const std::string& name, const Graph& graph, const Params& params);

}  // namespace bdgraph
