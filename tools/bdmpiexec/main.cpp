// bdmpiexec: starts a master on each node, and exits with the status that they agree on.
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "bdmprun/io/descriptors.hpp"
#include "bdmprun/process/environment.hpp"
#include "tools/bdmpiexec/child.hpp"
#include "tools/bdmpiexec/hosts.hpp"
#include "tools/bdmpiexec/hydra.hpp"

namespace bdmpi {
namespace {

// bdmpiexec stays beside the master so that each cleans up if the other is killed.
int run_here(const Options& options, const std::string& bdmprun) {
  std::vector<std::string> command = options.master_arguments;
  command.insert(command.begin(), bdmprun);
  const std::vector<std::string> environment = users_environment();

  Signals signals;
  EventLoop loop;
  Child master(loop, signals, Child::Kind::kMaster, {.command = command, .environment = environment});
  std::optional<int> status;
  for (; !status; status = master.wait_status()) master.wait();
  master.end_all();

  if (WIFEXITED(*status)) return WEXITSTATUS(*status);
  if (const std::optional<int> signal = master.stop_signal()) return status_of_signal(*signal);
  std::fprintf(stderr, "bdmpiexec: a master was killed by %s\n", describe_signal(WTERMSIG(*status)).c_str());
  return status_of_signal(WTERMSIG(*status));
}

int run(const Options& options) {
  const std::vector<std::string> hosts = host_entries(options);
  const int nodes = options.nodes.value_or(std::max(1, static_cast<int>(hosts.size())));
  shape_of(options, nodes);  // For its checks, before anything is started.

  const std::string bdmprun = std::filesystem::read_symlink("/proc/self/exe").replace_filename("bdmprun");
  if (nodes == 1 && hosts.empty() && options.launcher.empty()) return run_here(options, bdmprun);
  return run_through_hydra(options, nodes, hosts, bdmprun);
}

}  // namespace
}  // namespace bdmpi

int main(int argc, char** argv) {
  using namespace bdmpi;
  try {
    reserve_standard_descriptors();
    const Options options = parse_options(Tool::kBdmpiexec, std::vector<std::string>(argv + 1, argv + argc));
    if (!options.help && !options.version) return run(options);
    std::fputs(information(Tool::kBdmpiexec, options).c_str(), stdout);
    return 0;
  } catch (const UsageError& error) {
    std::fputs(complaint(Tool::kBdmpiexec, error).c_str(), stderr);
    return kUsageStatus;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bdmpiexec: %s\n", error.what());
    return 1;
  }
}
