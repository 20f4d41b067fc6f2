// How much memory and how many cores the host allows a job. `root` stands for "/", for tests.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bdmpi {

struct HostMemory {
  std::optional<uint64_t> room;      // What can still be taken; nothing when the host does not say.
  std::optional<uint64_t> hard_cap;  // The lowest cgroup limit.
  uint64_t own = 0;                  // What this master has taken already.
};

// Room is the least of MemAvailable, what Slurm has allocated and, for each cgroup above us, its limit less
// what cannot be reclaimed.
HostMemory measure_memory(const std::string& root = "");

// One master's share of the room, after a margin. It includes the master's own memory.
// Throws std::runtime_error when the room is unknown.
uint64_t default_budget(const HostMemory& memory, int masters_on_host);

// The cores in our affinity mask.
int allowed_cores();

// `cores`, or fewer if a cgroup's CPU quota says so.
int cores_within_quota(int cores, const std::string& root = "");

// How many processes the kernel has killed for memory: in our cgroup, or else on the host.
uint64_t count_oom_kills(const std::string& root = "");

}  // namespace bdmpi
