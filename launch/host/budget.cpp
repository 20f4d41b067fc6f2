#include "launch/host/budget.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <stdexcept>

#include "launch/host/neighbours.hpp"
#include "launch/host/slurm.hpp"
#include "support/system_files.hpp"
#include "support/units.hpp"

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

// Returns the limit, if there is one.
std::optional<uint64_t> apply_limits(HostMemory& memory, const std::string& folder, bool unified) {
  const std::string stat = read_file(folder + "/memory.stat");
  std::optional<uint64_t> limit;
  lower(limit, number_in(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes")));
  lower(limit, value_of(stat, "hierarchical_memory_limit"));  // Tells of ancestors that we cannot see.
  lower(memory.hard_cap, limit);
  lower(limit, number_in(folder + "/memory.high"));  // Above it nothing is killed, but everything crawls.
  if (!limit) return limit;

  const uint64_t used =
      unified ? sum_of(stat, {"anon", "shmem", "kernel_stack", "pagetables", "sock", "slab_unreclaimable"})
              : sum_of(stat, {"total_rss", "total_shmem"});
  lower(memory.room, excess(*limit, used));
  return limit;
}

// Version 1 limits memory and swap together.
std::optional<uint64_t> swap_left(const std::string& folder, bool unified) {
  const auto figure = [&](const char* name) { return number_in(folder + "/memory." + name); };
  const std::optional<uint64_t> limit = figure(unified ? "swap.max" : "memsw.limit_in_bytes");
  if (!limit) return limit;
  if (unified) return excess(*limit, figure("swap.current").value_or(0));
  return excess(*limit, figure("limit_in_bytes").value_or(0) +
                            value_of(read_file(folder + "/memory.stat"), "total_swap").value_or(0));
}

}  // namespace

MemoryGauge::MemoryGauge(std::string root) : root_(std::move(root)), limit_file_(root_ + "/proc/meminfo") {
  const Cgroups groups = find_cgroups("memory", root_);
  limited_.unified = groups.unified;
  uint64_t tightest = value_of(read_file(limit_file_), "MemTotal").value_or(kUnlimited);
  for (const std::string& folder : groups.folders) {
    HostMemory memory;
    const std::optional<uint64_t> limit = apply_limits(memory, folder, groups.unified);
    if (!limit) continue;
    limited_.folders.push_back(folder);
    if (*limit > tightest) continue;
    tightest = *limit;
    limit_file_ = folder + "/memory.stat";
  }
}

HostMemory MemoryGauge::read() const {
  HostMemory memory;
  memory.room = value_of(read_file(root_ + "/proc/meminfo"), "MemAvailable");
  for (const std::string& folder : limited_.folders) apply_limits(memory, folder, limited_.unified);
  return memory;
}

bool MemoryGauge::is_exhausted(uint64_t promised) const {
  const HostMemory memory = read();
  const std::string meminfo = read_file(root_ + "/proc/meminfo");
  const uint64_t total =
      std::min(memory.hard_cap.value_or(kUnlimited), value_of(meminfo, "MemTotal").value_or(0));
  const uint64_t least = (total - less_margin(total)) / 2;
  std::optional<uint64_t> swap = value_of(meminfo, "SwapFree").value_or(0);
  for (const std::string& folder : limited_.folders) lower(swap, swap_left(folder, limited_.unified));
  // Version 1 does not say how much of the kernel's memory is caches, so only a little of it is believed.
  const uint64_t kernel =
      limited_.unified || limited_.folders.empty()
          ? 0
          : number_in(limited_.folders.front() + "/memory.kmem.usage_in_bytes").value_or(0);
  return memory.room && *memory.room + *swap < promised + least + std::min(kernel, least);
}

HostMemory measure_memory(const std::string& root) {
  const MemoryGauge gauge(root);
  HostMemory memory = gauge.read();
  memory.own = value_of(read_file(root + "/proc/self/status"), "RssAnon").value_or(0);
  if (const auto allocated = root.empty() ? slurm::memory() : std::nullopt;
      allocated && *allocated <= memory.room.value_or(kUnlimited)) {
    memory.room = excess(*allocated, memory.own);
    return memory;
  }
  for (const MemoryClaim& claim : Neighbours(gauge.limit_file()).claims()) {
    ++memory.neighbours;
    memory.neighbours_own += claim.anonymous;
  }
  return memory;
}

uint64_t less_margin(uint64_t total) { return excess(total, std::min(total / 50 + 16 * kMiB, kGiB)); }

uint64_t default_budget(const HostMemory& memory, int masters_on_host) {
  if (!memory.room) throw std::runtime_error("cannot tell from /proc how much memory is free; pass -mem");
  const auto masters = static_cast<uint64_t>(masters_on_host);
  const auto usable = [&](uint64_t more) {
    return less_margin(
        std::min(*memory.room + masters * memory.own + more, memory.hard_cap.value_or(kUnlimited)));
  };
  return std::max(usable(0) / masters, usable(memory.neighbours_own) / (masters + memory.neighbours));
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
