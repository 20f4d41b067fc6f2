// bdgraph run. Started by a user, it prepares the graph and becomes bdmpiexec, which starts it again as each
// rank.
#include <cstdio>

#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/model/choose.hpp"
#include "tools/bdgraph/launch.hpp"

namespace bdgraph {
namespace {

constexpr const char* kExamples = R"(  bdgraph run pagerank web.txt.gz -o ranks.txt
  bdgraph run sssp flights.csv --source ATL -o distances.txt
  bdgraph run wcc web.bdg --mem 512M --checkpoint saved --resume -o components.txt
  mpiexec -np 4 bdgraph run bfs web.bdg --source 0 -o hops.txt
)";

[[noreturn]] void launch_job(const JobOptions& options, const Task& task, Launch launch, const Words& words) {
  // A fault in their files shows before a long import.
  const Models models(options);
  const bool is_store = Store::is_store(options.graph);
  if (!is_store && !launch.hosts.empty())
    throw UsageError("with --hosts, import the graph first, to a path that all hosts have");
  check_writable(options);
  const Store store = open_graph(options.graph, options.input, completed(options.workspace), !options.quiet);
  check_job(options, task, store);
  if (!options.quiet && !is_store) std::fputs(describe(store).c_str(), stderr);

  const uint64_t nodes_on_host = launch.hosts.empty() ? launch.nodes.value_or(1) : 1;
  const Workspace node = completed(options.workspace, static_cast<int>(nodes_on_host));
  if (!launch.ranks_on_node) launch.ranks_on_node = choose_ranks(node, nodes_on_host, store.summary());
  become(launcher(launch, options, is_store ? nullptr : &store, words));
}

}  // namespace

int run_command(int argc, char** argv) {
  JobOptions options;
  Launch launch;
  CommandLine line;
  add_job_options(line, options);
  add_algorithm_options(line, options);
  add_workspace_options(line, options.workspace);
  add_layout_options(line, launch);
  line.add("--trace DIR", "write a trace there, for bdprof", launch.trace);
  line.add("--stats", "at exit, report the time, the disk traffic and the peak memory", options.stats);
  const std::optional words = read_words(
      line, argc, argv, 2, "run pagerank|bfs|sssp|wcc|cdlp|lcc FILE|STORE [options] -o OUT", kExamples);
  if (!words) return 0;
  options.graph = (*words)[1];
  const Task task = algorithm((*words)[0], options);
  check_files(options);
  if (!is_rank()) launch_job(options, task, launch, {argv, argv + argc});
  options = of_rank(options);
  return run_as_rank("bdgraph", [&] {
    Job job(options, task);
    task.run(job);
  });
}

}  // namespace bdgraph
