#include "tools/bdgraph/launch.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "libbdgraph/io/fields.hpp"
#include "support/print.hpp"

namespace bdgraph {
namespace {

// Where the launching command has put the graph that it imported.
constexpr const char* kImportedVariable = "BDGRAPH_IMPORTED";

std::filesystem::path own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace

void add_node_options(CommandLine& line, Launch& launch) {
  line.add("--np N", "nodes (1, or one for each host)",
           [&](const Argument& a) { launch.nodes = a.whole(1, 65536); });
  line.add("--hosts A,B", "where the nodes are; all must have a store that they read", launch.hosts);
}

void add_layout_options(CommandLine& line, Launch& launch) {
  add_node_options(line, launch);
  line.add("--ns N", "ranks on each node (one for each core)",
           [&](const Argument& a) { launch.ranks_on_node = a.whole(1, 8192); });
}

Words host_names(const Launch& launch) {
  Words names;
  if (launch.hosts.empty()) return names;
  Fields fields({','});
  fields.split(launch.hosts);
  for (const std::string_view host : fields.all()) {
    if (host.empty()) Argument{"--hosts", launch.hosts}.reject("names with commas between them");
    names.emplace_back(host.substr(0, host.find(':')));
  }
  return names;
}

uint64_t choose_ranks(const Workspace& workspace, uint64_t nodes_on_host, const Summary& graph) {
  constexpr uint64_t kLeastBytesARank = 32 * kMiB;
  constexpr uint64_t kLeastEdgesARank = 100'000;
  return std::max<uint64_t>(1,
                            std::min({workspace.threads / nodes_on_host, workspace.budget / kLeastBytesARank,
                                      graph.edges / nodes_on_host / kLeastEdgesARank}));
}

void check_writable(const JobOptions& options) {
  // A device or a pipe is opened only once.
  if (std::error_code absent; !std::filesystem::is_other(options.output, absent)) {
    const NewFile trial(options.output, options.if_present());
  }
}

bool is_rank() { return std::getenv("BDMPI_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr; }

JobOptions of_rank(JobOptions options) {
  const Workspace node = workspace_of_rank();
  if (options.workspace.budget == 0) options.workspace.budget = node.budget;
  if (options.workspace.folder.empty()) options.workspace.folder = node.folder;
  options.workspace.threads = node.threads;
  if (const char* imported = std::getenv(kImportedVariable)) {
    const Weights weights = options.input.options.weights;
    options.input = {{imported}, {.weights = weights == Weights::kRequired ? Weights::kCertain : weights}};
  }
  return options;
}

Words launcher(const Launch& launch, const JobOptions& options, const Store* imported, const Words& words) {
  Words command{own_path().parent_path() / "bdmpiexec",      "-no-progress", "-nr", launch.running, "-ns",
                std::to_string(launch.ranks_on_node.value())};
  if (launch.nodes) command.insert(command.end(), {"-np", std::to_string(*launch.nodes)});
  if (!launch.hosts.empty()) command.insert(command.end(), {"-hosts", launch.hosts});
  if (options.workspace.budget != 0)
    command.insert(command.end(), {"-mem", std::to_string(options.workspace.budget)});
  if (!options.workspace.folder.empty()) command.insert(command.end(), {"-wd", options.workspace.folder});
  if (!launch.trace.empty()) command.insert(command.end(), {"-trace", launch.trace});
  if (options.stats) command.emplace_back("-stats");
  if (imported != nullptr) {
    // It lives as long as this process keeps it open.
    if (fcntl(imported->file().fd(), F_SETFD, 0) != 0) fail_with_errno("cannot pass on the imported graph");
    command.insert(command.end(), {"-genv", kImportedVariable, imported->file().process_path()});
  }
  command.insert(command.end(), {"--", own_path()});
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

std::string installed(const std::string& path) { return own_path().parent_path().parent_path() / path; }

void become(Words command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  fail_with_errno("cannot run " + command[0]);
}

std::string output_of(Words command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
  const File reading(ends[0], "the output of " + command[0]);
  File writing(ends[1], "");
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) fail_with_errno("cannot run " + command[0]);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    try {
      // With our stdin, bdmpiexec would take what is meant for a later command.
      if (dup2(writing.fd(), STDOUT_FILENO) < 0 ||
          dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0) {
        fail_with_errno("cannot run " + command[0]);
      }
      become(std::move(command));
    } catch (const Error& error) {
      print_error("bdgraph: {}\n", error.what());
      _exit(1);
    }
  }
  writing = File();
  std::string text;
  std::byte piece[kPage];
  for (size_t size = reading.read(piece); size > 0; size = reading.read(piece))
    text.append(reinterpret_cast<const char*>(piece), size);
  int status = 0;
  if (waitpid(child, &status, 0) != child) fail_with_errno("cannot wait for " + command[0]);
  if (status != 0) std::exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return text;
}

}  // namespace bdgraph
