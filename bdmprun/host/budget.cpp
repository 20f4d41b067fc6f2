#include "bdmprun/host/budget.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <stdexcept>

#include "bdmprun/host/cgroup.hpp"
#include "bdmprun/host/slurm.hpp"
#include "bdmprun/text/files.hpp"
#include "common/units.hpp"

namespace bdmpi {
namespace {

constexpr uint64_t kUnlimited = uint64_t{1} << 62;  // Version 1 writes "no limit" as a number above this.

void lower(std::optional<uint64_t>& least, std::optional<uint64_t> value) {
  if (value && *value < kUnlimited && (!least || *value < *least)) least = value;
}

uint64_t sum_of(std::string_view stat, std::initializer_list<std::string_view> keys) {
  uint64_t sum = 0;
  for (const std::string_view key : keys) sum += value_of(stat, key).value_or(0);
  return sum;
}

void apply_limits(HostMemory& memory, const std::string& folder, bool unified) {
  const std::string stat = read_file(folder + "/memory.stat");
  std::optional<uint64_t> limit;
  lower(limit, number_in(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes")));
  lower(limit, value_of(stat, "hierarchical_memory_limit"));  // Tells of ancestors that we cannot see.
  lower(memory.hard_cap, limit);
  lower(limit, number_in(folder + "/memory.high"));  // Above it nothing is killed, but everything crawls.
  if (!limit) return;

  const uint64_t used =
      unified ? sum_of(stat, {"anon", "shmem", "kernel_stack", "pagetables", "sock", "slab_unreclaimable"})
              : sum_of(stat, {"total_rss", "total_shmem"});
  lower(memory.room, excess(*limit, used));
}

}  // namespace

HostMemory measure_memory(const std::string& root) {
  HostMemory memory;
  memory.own = value_of(read_file(root + "/proc/self/status"), "RssAnon").value_or(0);
  memory.room = value_of(read_file(root + "/proc/meminfo"), "MemAvailable");
  const Cgroups groups = find_cgroups("memory", root);
  for (const std::string& folder : groups.folders) apply_limits(memory, folder, groups.unified);
  if (root.empty()) lower(memory.room, slurm::memory());
  return memory;
}

uint64_t default_budget(const HostMemory& memory, int masters_on_host) {
  if (!memory.room) throw std::runtime_error("cannot tell from /proc how much memory is free; pass -mem");
  const auto masters = static_cast<uint64_t>(masters_on_host);
  const uint64_t total = std::min(*memory.room + masters * memory.own, memory.hard_cap.value_or(kUnlimited));
  const uint64_t margin = std::min(total / 50 + 16 * kMiB, kGiB);
  return excess(total, margin) / masters;
}

int allowed_cores() {
  std::array<cpu_set_t, 16> mask{};  // One holds only 1,024 cores.
  if (sched_getaffinity(0, sizeof(mask), mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof(mask), mask.data());
}

int cores_within_quota(int cores, const std::string& root) {
  auto least = static_cast<uint64_t>(cores);
  const Cgroups groups = find_cgroups("cpu", root);
  for (const std::string& folder : groups.folders) {
    const auto quota = number_in(folder + (groups.unified ? "/cpu.max" : "/cpu.cfs_quota_us"));
    const auto period =
        groups.unified ? number_in(folder + "/cpu.max", 1) : number_in(folder + "/cpu.cfs_period_us");
    if (quota && period && *period != 0) least = std::min(least, round_up(*quota, *period) / *period);
  }
  return static_cast<int>(least);
}

uint64_t count_oom_kills(const std::string& root) {
  const Cgroups groups = find_cgroups("memory", root);
  for (const std::string& folder : groups.folders) {
    const std::string events =
        read_file(folder + (groups.unified ? "/memory.events" : "/memory.oom_control"));
    if (const auto kills = value_of(events, "oom_kill")) return *kills;
  }
  return value_of(read_file(root + "/proc/vmstat"), "oom_kill").value_or(0);
}

}  // namespace bdmpi
