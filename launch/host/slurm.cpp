#include "launch/host/slurm.hpp"

#include <cstdlib>

#include "launch/options/counts.hpp"
#include "launch/process/environment.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace bdmpi::slurm {
namespace {

std::string text_of(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

// Zero if it is not set.
uint64_t variable(const char* name) { return parse<uint64_t>(text_of(name)).value_or(0); }

}  // namespace

std::optional<int> nodes() {
  const auto count = static_cast<int>(variable("SLURM_JOB_NUM_NODES"));
  return count > 0 ? std::optional(count) : std::nullopt;
}

std::vector<int> tasks_by_node() {
  return parse_counts(text_of("SLURM_TASKS_PER_NODE")).value_or(std::vector<int>{});
}

bool has_task_count() { return variable("SLURM_NTASKS") > 0 || variable("SLURM_NTASKS_PER_NODE") > 0; }

bool is_on_allocated_node() { return std::getenv("SLURMD_NODENAME") != nullptr; }

std::optional<uint64_t> memory() {
  uint64_t mib = variable("SLURM_MEM_PER_NODE");
  if (mib == 0) mib = variable("SLURM_MEM_PER_CPU") * variable("SLURM_CPUS_ON_NODE");
  if (mib == 0) mib = variable("SLURM_MEM_PER_GPU") * variable("SLURM_GPUS_ON_NODE");
  return mib > 0 && is_on_allocated_node() ? std::optional(mib * kMiB) : std::nullopt;
}

// A step that asks for no number of CPUs gets all. Releases differ in which of the first three srun reads:
// from 22.05 on it ignored the job's --cpus-per-task, and later ones take it again.
std::vector<std::string> prepare_step(std::vector<std::string>& environment) {
  std::vector<std::string> for_ranks;
  for (const std::string name : {"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK",
                                 "SLURM_EXACT", "SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_CORE",
                                 "SLURM_NTASKS_PER_SOCKET", "SLURM_NTASKS_PER_GPU", "SLURM_GPUS_PER_TASK"}) {
    const std::string value = value_of_variable(environment, name);
    if (!value.empty()) for_ranks.push_back(name + '=' + value);
    unset_variable(environment, name);
  }
  // Hydra would put this node's values in place of each node's own.
  for (const char* name : {"SLURMD_NODENAME", "SLURM_GPUS_ON_NODE", "CUDA_VISIBLE_DEVICES"})
    unset_variable(environment, name);
  // If srun has started us, these describe our own task's CPUs.
  for (const char* name : {"SLURM_CPU_BIND_LIST", "SLURM_CPU_BIND_TYPE"}) unset_variable(environment, name);
  set_variable(environment, "SLURM_CPU_BIND", "none");
  return for_ranks;
}

std::optional<LoneTask> lone_task() {
  if (variable(kStepTasksVariable) < 2 || std::getenv("PMI_SIZE") != nullptr ||
      std::getenv("PMI_PORT") != nullptr || std::getenv("BDMPI_RANK") != nullptr) {
    return {};
  }
  return LoneTask{static_cast<int>(variable("SLURM_PROCID")), static_cast<int>(variable(kStepTasksVariable)),
                  static_cast<int>(variable("SLURM_STEP_NUM_NODES"))};
}

void adopt_step() {
  const auto copy = [](const char* to, const char* from) { setenv(to, text_of(from).c_str(), 1); };
  copy("SLURM_JOB_NUM_NODES", "SLURM_STEP_NUM_NODES");
  copy("SLURM_NNODES", "SLURM_STEP_NUM_NODES");
  copy("SLURM_NODELIST", "SLURM_STEP_NODELIST");
  copy("SLURM_TASKS_PER_NODE", "SLURM_STEP_TASKS_PER_NODE");
  const std::string more = "--overlap --mpi=none --nodelist=" + text_of("SLURM_STEP_NODELIST");
  setenv("HYDRA_LAUNCHER_EXTRA_ARGS", more.c_str(), 1);
  unsetenv("SLURM_NTASKS");
  unsetenv("SLURM_NTASKS_PER_NODE");
}

}  // namespace bdmpi::slurm
