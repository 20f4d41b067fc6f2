#include "tools/bdgraph/job.hpp"

#include "libbdgraph/planner/choose.hpp"

namespace bdgraph {
namespace {

// A job reads only what its algorithm needs.
void fit_input(JobOptions& options, const Algorithm& algorithm) {
  InputOptions& input = options.input.options;
  if (!options.thresholds.empty()) {
    if (input.weights == Weights::kIgnored)
      throw UsageError("--thresholds needs weights, so --unweighted does not apply");
    if (input.weights == Weights::kDeclared) input.weights = Weights::kCertain;
  } else if (input.weights == Weights::kDeclared || algorithm.weights == Weights::kIgnored) {
    input.weights = algorithm.weighs_only_on_request ? Weights::kIgnored : algorithm.weights;
  }
  input.simple = input.simple || algorithm.needs_simple_graph;
  options.input.only_components = algorithm.name == std::string("wcc") && finds_by_union(options) &&
                                  options.checkpoint.folder.empty() && options.thresholds.empty();
  follow_checkpoint(options);
}

// All that can be is checked here, so that a mistake gets one clear message, and before a long import.
[[noreturn]] void launch_job(const JobOptions& options, const Algorithm& algorithm, Launch launch,
                             const Words& words, const std::function<void(const Store&)>& check) {
  const Models models(options);
  const bool is_store = options.input.is_store();
  check_writable(options);
  check_resumable(options.checkpoint);
  if (!is_store && !launch.hosts.empty()) {
    // The ranks import it, so that every host takes part.
    if (!launch.ranks_on_node)
      launch.ranks_on_node = choose_ranks(completed(options.workspace), 1, {.edges = UINT64_MAX});
    become(launcher(launch, options, nullptr, words));
  }
  const Store store = open_or_import(options.input, completed(options.workspace), !options.quiet);
  check(store);
  const InputOptions& input = options.input.options;
  if (!input.min_weight && input.weights != Weights::kGuessed)
    algorithm.check(store, input.weights != Weights::kIgnored);

  const uint64_t nodes_on_host = launch.hosts.empty() ? launch.nodes.value_or(1) : 1;
  const Workspace node = completed(options.workspace, static_cast<int>(nodes_on_host));
  if (!launch.ranks_on_node) launch.ranks_on_node = choose_ranks(node, nodes_on_host, store.summary());
  become(launcher(launch, options, is_store ? nullptr : &store, words));
}

}  // namespace

void Job::add_launch_options(CommandLine& line) {
  add_workspace_options(line, options.workspace);
  add_layout_options(line, launch);
  line.add("--trace DIR", "write a trace there, for bdprof", launch.trace);
  line.add("--stats", "at exit, report the time, the disk traffic and the peak memory", options.stats);
}

int Job::start(const Algorithm& algorithm, const Words& words, const std::function<void(const Store&)>& check,
               const std::function<void(Runtime&, const JobOptions&)>& body) {
  check_files(options);
  fit_input(options, algorithm);
  if (!is_rank()) launch_job(options, algorithm, launch, words, check);
  return run_as_rank("bdgraph", [&] {
    const JobOptions own = of_rank(options);
    body(*make_runtime(own, own.workspace), own);
  });
}

Graph open_for(const Algorithm& algorithm, Runtime& runtime, const JobOptions& options) {
  const Graph graph = open_on_all_ranks(runtime, options.input);
  note_surprises(graph, options.input.options, algorithm.counts_loops_and_repeats);
  return algorithm.needs_in_weights(options) ? with_in_weights(graph) : graph;
}

}  // namespace bdgraph
