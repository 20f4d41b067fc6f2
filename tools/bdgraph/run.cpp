// bdgraph run. Started by a user, it prepares the graph and becomes bdmpiexec, which starts it again as each
// rank.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/import/import.hpp"
#include "tools/bdgraph/commands.hpp"

namespace bdgraph {
namespace {

constexpr const char* kExamples = R"(  bdgraph run pagerank web.txt.gz -o ranks.txt
  bdgraph run sssp flights.csv --source ATL -o distances.txt
  bdgraph run wcc web.bdg --mem 512M --checkpoint saved --resume -o components.txt
  mpiexec -np 4 bdgraph run bfs web.bdg --source 0 -o hops.txt
)";

// Where the launching command has put the graph that it imported.
constexpr const char* kImportedVariable = "BDGRAPH_IMPORTED";

struct Launch {
  std::optional<uint64_t> nodes;
  std::optional<uint64_t> ranks_on_node;
  std::string hosts;
  std::string trace;
  bool stats = false;
};

bool is_rank() { return std::getenv("BDMPI_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr; }

int run_rank(JobOptions options, const Task& task) {
  const Workspace of_rank = workspace_of_rank();
  if (options.workspace.budget == 0) options.workspace.budget = of_rank.budget;
  if (options.workspace.folder.empty()) options.workspace.folder = of_rank.folder;
  if (const char* imported = std::getenv(kImportedVariable)) {
    options.graph = imported;
    options.input = {};
  }
  return run_as_rank("bdgraph", [&] {
    Job job(options, task);
    task.run(job);
  });
}

// A rank for each core, since the ranks of a node share its vertex values and read their own edges.
uint64_t choose_ranks(const Workspace& workspace, uint64_t nodes_on_host, const Summary& graph) {
  constexpr uint64_t kLeastBytesARank = 32 * kMiB;
  constexpr uint64_t kLeastEdgesARank = 100'000;
  return std::max<uint64_t>(1,
                            std::min({workspace.threads / nodes_on_host, workspace.budget / kLeastBytesARank,
                                      graph.edges / nodes_on_host / kLeastEdgesARank}));
}

[[noreturn]] void launch_job(const JobOptions& options, const Task& task, const Launch& launch,
                             std::span<char*> words) {
  const bool is_store = Store::is_store(options.graph);
  if (!is_store && !launch.hosts.empty())
    throw UsageError("with --hosts, import the graph first, to a path that all hosts have");
  // A device or a pipe is opened only once.
  if (std::error_code absent; !std::filesystem::is_other(options.output, absent)) {
    const NewFile trial(options.output, options.if_present());
  }
  const Store store = open_graph(options.graph, options.input, completed(options.workspace), !options.quiet);
  check_job(options, task, store);
  if (!options.quiet && !is_store) std::fputs(describe(store).c_str(), stderr);

  const uint64_t nodes_on_host = launch.hosts.empty() ? launch.nodes.value_or(1) : 1;
  const Workspace node = completed(options.workspace, static_cast<int>(nodes_on_host));
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  const uint64_t ranks = launch.ranks_on_node.value_or(choose_ranks(node, nodes_on_host, store.summary()));
  std::vector<std::string> command{self.parent_path() / "bdmpiexec", "-nr", "auto", "-ns",
                                   std::to_string(ranks)};
  if (launch.nodes) command.insert(command.end(), {"-np", std::to_string(*launch.nodes)});
  if (!launch.hosts.empty()) command.insert(command.end(), {"-hosts", launch.hosts});
  if (options.workspace.budget != 0)
    command.insert(command.end(), {"-mem", std::to_string(options.workspace.budget)});
  if (!options.workspace.folder.empty()) command.insert(command.end(), {"-wd", options.workspace.folder});
  if (!launch.trace.empty()) command.insert(command.end(), {"-trace", launch.trace});
  if (launch.stats) command.emplace_back("-stats");
  if (!is_store) {
    // The store has no name, and lives as long as this process keeps it open.
    fcntl(store.file().fd(), F_SETFD, 0);
    command.insert(command.end(), {"-genv", kImportedVariable, store.file().process_path()});
  }
  command.push_back(self);
  command.insert(command.end(), words.begin(), words.end());

  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  execv(argv[0], argv.data());
  fail_with_errno("cannot run " + command[0]);
}

}  // namespace

int run_command(int argc, char** argv) {
  JobOptions options;
  Launch launch;
  CommandLine line;
  add_job_options(line, options);
  add_algorithm_options(line, options);
  add_workspace_options(line, options.workspace);
  line.add("--np N", "nodes (1, or one for each host)",
           [&](const Argument& a) { launch.nodes = a.whole(1, 65536); });
  line.add("--ns N", "ranks on each node (one for each core)",
           [&](const Argument& a) { launch.ranks_on_node = a.whole(1, 8192); });
  line.add("--hosts A,B", "where the nodes are; all must have the store", launch.hosts);
  line.add("--trace DIR", "write a trace there, for bdprof", launch.trace);
  line.add("--stats", "at exit, report the time, the disk traffic and the peak memory", launch.stats);
  const std::optional words = read_words(
      line, argc, argv, 2, "run pagerank|bfs|sssp|wcc|cdlp|lcc FILE|STORE [options] -o OUT", kExamples);
  if (!words) return 0;
  options.graph = (*words)[1];
  const Task task = algorithm((*words)[0], options);
  check_files(options);
  if (is_rank()) return run_rank(options, task);
  launch_job(options, task, launch, {argv, argv + argc});
}

}  // namespace bdgraph
