// bdmpiexec: starts a master on each node, and exits with the status that they agree on.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "launch/host/slurm.hpp"
#include "launch/io/descriptors.hpp"
#include "launch/process/environment.hpp"
#include "support/error.hpp"
#include "support/print.hpp"
#include "support/text.hpp"
#include "tools/bdmpiexec/child.hpp"
#include "tools/bdmpiexec/hydra.hpp"

namespace bdmpi {
namespace {

using Words = std::vector<std::string>;

// Marks the second bdmpiexec process, which keeps Hydra.
constexpr const char* kKeeperFlag = "--keep-hydra";
constexpr const char* kMpirunFlag = "--as-mpirun";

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
  support::print_error("bdmpiexec: {} was killed by {}\n", role, describe_signal(WTERMSIG(*status)));
  return status_of_signal(WTERMSIG(*status));
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

int run(Tool tool, Words words) {
  const bool is_keeper = !words.empty() && words.front() == kKeeperFlag;
  if (is_keeper) words.erase(words.begin());
  if (is_keeper && !words.empty() && words.front() == kMpirunFlag) {
    tool = Tool::kMpirun;
    words.erase(words.begin());
  }
  // Hydra would read it too, and kill the masters before they could say why. To Hydra, -1 is no limit.
  if (const char* limit = std::getenv(kTimeoutVariable)) {
    if (parse<uint64_t>(limit).value_or(0) > 0) words.insert(words.begin(), {"-timeout", limit});
    unsetenv(kTimeoutVariable);
  }
  const Options options = parse_options(tool, words);
  if (options.help || options.version) {
    std::fputs(information(Tool::kBdmpiexec, options).c_str(), stdout);
    return 0;
  }

  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  const std::string bdmprun = self.parent_path() / "bdmprun";
  const bool names_hosts =
      !options.hosts.empty() || !options.host_file.empty() || !options.programs[0].hosts.empty();
  // The keeper alone reads a host file, which may be a pipe.
  const Placement placement = names_hosts && !is_keeper ? Placement{} : place(options);
  if (is_keeper) return run_through_hydra(options, placement, bdmprun);
  if (placement.nodes > 1 || (slurm::nodes() && !slurm::is_on_allocated_node()) || names_hosts ||
      !options.launcher.empty()) {
    if (tool == Tool::kMpirun) words.insert(words.begin(), kMpirunFlag);
    return supervise(joined({self, kKeeperFlag}, words), "the keeper of MPICH's mpiexec", options.grace);
  }
  unsetenv(slurm::kStepTasksVariable);  // Each task of a step may run a job of its own.
  return supervise(joined({bdmprun}, placement.master_arguments), "a master", options.grace);
}

}  // namespace
}  // namespace bdmpi

int main(int argc, char** argv) {
  using namespace bdmpi;
  try {
    reserve_standard_descriptors();
    const bool is_mpirun = std::filesystem::path(argv[0]).filename() == "mpirun";
    return run(is_mpirun ? Tool::kMpirun : Tool::kBdmpiexec, Words(argv + 1, argv + argc));
  } catch (const UsageError& error) {
    std::fputs(complaint(Tool::kBdmpiexec, error).c_str(), stderr);
    return kUsageStatus;
  } catch (const std::exception& error) {
    support::print_error("bdmpiexec: {}\n", error.what());
    return 1;
  }
}
