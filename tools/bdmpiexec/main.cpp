// bdmpiexec: starts a master on each node, and exits with the status that they agree on.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "bdmprun/host/slurm.hpp"
#include "bdmprun/io/descriptors.hpp"
#include "bdmprun/process/environment.hpp"
#include "tools/bdmpiexec/child.hpp"
#include "tools/bdmpiexec/hosts.hpp"
#include "tools/bdmpiexec/hydra.hpp"

namespace bdmpi {
namespace {

using Words = std::vector<std::string>;

// Marks the second bdmpiexec process, which keeps Hydra.
constexpr const char* kKeeperFlag = "--keep-hydra";

constexpr const char* kTimeoutVariable = "MPIEXEC_TIMEOUT";

// Runs a master or Hydra's keeper. There are two processes so that each cleans up if the other is killed.
int supervise(const Words& command, const char* role, Duration grace) {
  Signals signals;
  EventLoop loop;
  Child child(loop, signals, Child::Kind::kOurs, grace,
              {.command = command, .environment = users_environment()});
  std::optional<int> status;
  for (bool may_hint = isatty(STDERR_FILENO) != 0; !status; status = child.wait_status()) {
    if (child.stop_signal() == SIGINT && std::exchange(may_hint, false)) {
      std::fputs("bdmpiexec: interrupting the ranks; press Ctrl-C again to end the job at once\n", stderr);
    }
    child.wait();
  }
  if (WIFEXITED(*status)) return WEXITSTATUS(*status);

  child.end_all();
  if (const std::optional<int> signal = child.stop_signal()) return status_of_signal(*signal);
  std::fprintf(stderr, "bdmpiexec: %s was killed by %s\n", role, describe_signal(WTERMSIG(*status)).c_str());
  return status_of_signal(WTERMSIG(*status));
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

int run(Words words) {
  const bool is_keeper = !words.empty() && words.front() == kKeeperFlag;
  if (is_keeper) words.erase(words.begin());
  // Hydra would read it too, and kill the masters before they could say why. To Hydra, -1 is no limit.
  if (const char* limit = std::getenv(kTimeoutVariable)) {
    if (parse_number(limit).value_or(0) > 0) words.insert(words.begin(), {"-timeout", limit});
    unsetenv(kTimeoutVariable);
  }
  const Options options = parse_options(Tool::kBdmpiexec, words);
  if (options.help || options.version) {
    std::fputs(information(Tool::kBdmpiexec, options).c_str(), stdout);
    return 0;
  }

  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  const std::string bdmprun = self.parent_path() / "bdmprun";
  const int allocated = std::min(slurm::nodes().value_or(1), options.ranks.value_or(INT_MAX));
  if (is_keeper) {
    const Words hosts = host_entries(options);
    const int nodes = options.nodes.value_or(hosts.empty() ? allocated : static_cast<int>(hosts.size()));
    shape_of(options, nodes);  // For its checks, before anything is started.
    return run_through_hydra(options, nodes, hosts, bdmprun);
  }
  if (options.nodes.value_or(allocated) > 1 || (slurm::nodes() && !slurm::is_on_allocated_node()) ||
      !options.hosts.empty() || !options.host_file.empty() || !options.launcher.empty()) {
    return supervise(joined({self, kKeeperFlag}, words), "the keeper of MPICH's mpiexec", options.grace);
  }
  shape_of(options, 1);
  return supervise(joined({bdmprun}, options.master_arguments), "a master", options.grace);
}

}  // namespace
}  // namespace bdmpi

int main(int argc, char** argv) {
  using namespace bdmpi;
  try {
    reserve_standard_descriptors();
    return run(Words(argv + 1, argv + argc));
  } catch (const UsageError& error) {
    std::fputs(complaint(Tool::kBdmpiexec, error).c_str(), stderr);
    return kUsageStatus;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bdmpiexec: %s\n", error.what());
    return 1;
  }
}
