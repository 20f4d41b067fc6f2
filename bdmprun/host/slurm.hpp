// What Slurm's variables say about the allocation that we run in.
#pragma once

#include <cstdint>
#include <optional>

namespace bdmpi::slurm {

// Nothing outside an allocation.
std::optional<int> nodes();

// False in the shell that salloc starts on a login node.
bool is_on_allocated_node();

// The job's memory on this node. Slurm may enforce it by watching the processes, with no cgroup to tell of
// it.
std::optional<uint64_t> memory();

}  // namespace bdmpi::slurm
