// bdgraph: from a graph file to an answer, with little memory.
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "common/sys.hpp"
#include "launch/host/budget.hpp"
#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/planner/profile.hpp"
#include "support/print.hpp"
#include "support/sizes.hpp"
#include "support/text.hpp"
#include "tools/bdgraph/commands.hpp"

namespace bdgraph {
namespace {

constexpr const char* kHelp = R"(usage: bdgraph COMMAND ...

  run ALGORITHM INPUT... -o OUT     compute one of: {}
  walk INPUT... -o OUT              write random walks, for embeddings
  extract INPUT... -o OUT           write a piece of a graph, as a store or for Gephi
  import INPUT... -o STORE          convert a graph once, for many runs
  info INPUT...                     count its vertices and edges
  gen KIND --scale S -o STORE       make a kron, uniform or grid graph
  predict [ALGORITHM] INPUT         say what each scheme would cost, and which `auto` takes
  partition INPUT... --parts N      cut a graph so that N nodes have little to send
  calibrate                         measure this machine, for those predictions
  train [INPUT ...]                 fit the trees that pick variants, to this machine

An INPUT is a file, an archive, a folder of parts or a store. Each command has --help.
For example:

  bdgraph run pagerank web.txt.gz -o ranks.txt
)";

// MPICH loads UCX, whose constructor takes SIGHUP for itself. A hang-up must still end an import, and nohup
// work.
struct sigaction original_hangup;
[[gnu::used, gnu::section(".preinit_array")]] void (*note_hangup)() = [] {
  sigaction(SIGHUP, nullptr, &original_hangup);
};

int dispatch(int argc, char** argv) {
  if (argc < 2) throw UsageError("a command is missing");
  const std::string command = argv[1];
  if (command == "gen") return gen_command(argc - 1, argv + 1);
  if (command == "import") return import_command(argc - 1, argv + 1);
  if (command == "info") return info_command(argc - 1, argv + 1);
  if (command == "run") return run_command(argc - 1, argv + 1);
  if (command == "walk") return walk_command(argc - 1, argv + 1);
  if (command == "extract") return extract_command(argc - 1, argv + 1);
  if (command == "predict") return predict_command(argc - 1, argv + 1);
  if (command == "partition") return partition_command(argc - 1, argv + 1);
  if (command == "calibrate") return calibrate_command(argc - 1, argv + 1);
  if (command == "train") return train_command(argc - 1, argv + 1);
  if (!is_among(command, "help -h --help -version --version"))
    throw UsageError("unknown command " + in_quotes(command));
  command.ends_with("version") ? support::print_out("bdgraph (BDMPI) {}\n", BDMPI_RELEASE)
                               : support::print_out(kHelp, algorithm_names());
  return 0;
}

}  // namespace

void add_workspace_options(CommandLine& line, Workspace& workspace) {
  line.add("--mem SIZE", "memory budget of a node, such as 512M (what the cgroup and the host allow)",
           [&](const Argument& argument) {
             workspace.budget = bdmpi::parse_size(argument.text, 1).value_or(0);
             if (workspace.budget < kLeastBudget) argument.reject("a size of at least 32M");
           });
  line.add("--scratch DIR", "for temporary files ($TMPDIR if it suits, else /var/tmp or /tmp)",
           workspace.folder);
}

Workspace completed(Workspace workspace, int nodes_on_host) {
  if (workspace.folder.empty()) workspace.folder = bdmpi::sys::default_scratch_folder();
  if (workspace.budget == 0) {
    workspace.budget = std::max(kLeastBudget, bdmpi::default_budget(bdmpi::measure_memory(), nodes_on_host));
  }
  workspace.threads = bdmpi::cores_within_quota(bdmpi::allowed_cores());
  return workspace;
}

std::optional<std::vector<std::string>> read_words(CommandLine& line, int argc, char** argv, size_t count,
                                                   const char* usage, const char* examples, size_t more) {
  std::vector<std::string> words = line.parse(argc, argv);
  if (line.wants_help()) {
    support::print_out("usage: bdgraph {}\n\n{}\nFor example:\n\n{}", usage, line.help(), examples);
    return std::nullopt;
  }
  if (words.size() > count + more)
    throw UsageError(in_quotes(words[count + more]) + " is one word too many for: " + usage);
  if (words.size() < count) throw UsageError(std::string("a word is missing from: ") + usage);
  return words;
}

void default_to_own_settings(JobOptions& options, const std::string& name) {
  if (!options.output.empty()) return;
  options.output = own_settings_path(name);
  if (options.output.empty()) throw UsageError("HOME is not set, so -o must say where to write");
  options.force = true;
  // If this fails, writing the file will say why.
  std::error_code failure;
  std::filesystem::create_directories(std::filesystem::path(options.output).parent_path(), failure);
}

}  // namespace bdgraph

int main(int argc, char** argv) {
  sigaction(SIGHUP, &bdgraph::original_hangup, nullptr);
  // A file that outgrows `ulimit -f` is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = bdgraph::dispatch(argc, argv);
    bdgraph::flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    const int status = bdgraph::exit_status(error);
    support::print_error("bdgraph: {}\n{}", error.what(), status == 2 ? "Try --help.\n" : "");
    return status;
  }
}
