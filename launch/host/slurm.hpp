// What Slurm's variables say about the allocation that we run in, and what srun must be told.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bdmpi::slurm {

// Nothing outside an allocation.
std::optional<int> nodes();

// Empty outside an allocation. Unless the job has a count of tasks, these are each node's CPUs.
std::vector<int> tasks_by_node();
bool has_task_count();

// False in the shell that salloc starts on a login node.
bool is_on_allocated_node();

// The job's memory on this node. Slurm may enforce it by watching the processes, with no cgroup to tell of
// it.
std::optional<uint64_t> memory();

// Changes the environment of an srun that starts one master on each node, so that each gets all that the job
// has there. Returns what it took out that the ranks should still see, as NAME=VALUE.
std::vector<std::string> prepare_step(std::vector<std::string>& environment);

// A master that srun has started beside others, with no PMI through which they could meet.
struct LoneTask {
  int number;
  int tasks;
  int nodes;
};
std::optional<LoneTask> lone_task();

// Makes the nodes of our step look like the whole allocation, in which another step may run beside it.
void adopt_step();

// The variable by which a master tells that srun has started it.
inline constexpr const char* kStepTasksVariable = "SLURM_STEP_NUM_TASKS";

}  // namespace bdmpi::slurm
