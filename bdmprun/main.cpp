// bdmprun: the master of one node.
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "bdmprun/job/node.hpp"
#include "common/sys.hpp"
#include "launch/host/slurm.hpp"
#include "launch/io/descriptors.hpp"
#include "launch/options/packed.hpp"
#include "launch/process/environment.hpp"
#include "launch/process/signals.hpp"
#include "support/error.hpp"
#include "support/print.hpp"

namespace bdmpi {
namespace {

// srun gives its tasks a way to meet only with --mpi=pmi2. Without that, the first starts the masters as
// bdmpiexec does, in a second step on the same nodes, and the others have nothing to do.
int run_as_lone_task(const slurm::LoneTask& task, const Options& options, std::vector<std::string> words) {
  if (task.number != 0) return 0;
  slurm::adopt_step();
  if (task.tasks != task.nodes && !options.nodes) {
    words.insert(words.begin(), {"-nn", std::to_string(task.tasks), "-nr",
                                 options.slots ? std::to_string(*options.slots) : "auto"});
  }
  words.insert(words.begin(), std::filesystem::read_symlink("/proc/self/exe").replace_filename("bdmpiexec"));
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(pointers[0], pointers.data());
  sys::throw_errno("cannot run " + words[0]);
}

void check_page_size() {
  if (const auto bytes = static_cast<uint64_t>(getpagesize()); bytes != kPageBytes) {
    throw std::runtime_error("this kernel has pages of " + format_bytes(bytes) + ", and this build is for " +
                             format_bytes(kPageBytes) +
                             "; build BDMPI with -DBDMPI_PAGE_BYTES=" + std::to_string(bytes));
  }
}

}  // namespace
}  // namespace bdmpi

int main(int argc, char** argv) {
  using namespace bdmpi;
  forget_outer_job();
  // Every master has the same command line, so one of them speaks for all.
  const std::optional<slurm::LoneTask> task = slurm::lone_task();
  const bool speaks = managed_rank().value_or(task ? task->number : 0) == 0;
  try {
    reserve_standard_descriptors();
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto unpacked = unpack_arguments(words);
    const Options options = parse_options(Tool::kBdmprun, unpacked.value_or(words));
    if (options.help || options.version) {
      if (speaks) std::fputs(information(Tool::kBdmprun, options).c_str(), stdout);
      return 0;
    }
    check_page_size();
    if (task) return run_as_lone_task(*task, options, words);
    // Hydra misses the death of its proxy, our parent, for as long as we hold the socket that we inherited.
    if (unpacked) prctl(PR_SET_PDEATHSIG, relay_signal());
    return run_node(options, unpacked ? Output::Form::kRecords : Output::Form::kPlain);
  } catch (const UsageError& error) {
    if (speaks) std::fputs(complaint(Tool::kBdmprun, error).c_str(), stderr);
    return kUsageStatus;
  } catch (const std::exception& error) {
    support::print_error("bdmprun: {}\n", error.what());
    return 1;
  }
}
