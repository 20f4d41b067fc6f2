// How much memory and how many cores the host allows a job. `root` stands for "/", for tests.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "launch/host/cgroup.hpp"

namespace bdmpi {

struct HostMemory {
  std::optional<uint64_t> room;      // What can still be taken; nothing when the host does not say.
  std::optional<uint64_t> hard_cap;  // The lowest cgroup limit.
  uint64_t own = 0;                  // What this master has taken already.
  uint64_t neighbours = 0;           // Masters of other jobs that will share, and what they have taken.
  uint64_t neighbours_own = 0;
};

// Reads the room and the hard cap again and again.
class MemoryGauge {
 public:
  explicit MemoryGauge(std::string root = "");

  HostMemory read() const;

  // Whether the kernel would kill a process for a little more than `promised`.
  bool is_exhausted(uint64_t promised = 0) const;

  // The same for all processes under the tightest limit.
  const std::string& limit_file() const { return limit_file_; }

 private:
  std::string root_;
  Cgroups limited_;  // Those that had a limit at the start.
  std::string limit_file_;
};

// Room is the least of MemAvailable, what Slurm has allocated and, for each cgroup above us, its limit less
// what cannot be reclaimed.
HostMemory measure_memory(const std::string& root = "");

// What budgets may add up to, out of so much memory.
uint64_t less_margin(uint64_t total);

// One master's share of the room at the start, after a margin. It includes the master's own memory.
// Throws std::runtime_error when the room is unknown.
uint64_t default_budget(const HostMemory& memory, int masters_on_host);

// The cores in our affinity mask.
int allowed_cores();

// `cores`, or fewer if a cgroup's CPU quota says so.
int cores_within_quota(int cores, const std::string& root = "");

// How many processes the kernel has killed for memory: in our cgroup, or else on the host.
uint64_t count_oom_kills(const std::string& root = "");

}  // namespace bdmpi
