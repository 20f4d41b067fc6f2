#include "bdmprun/schedule/sleep_watch.hpp"

#include <cstdlib>
#include <ctime>
#include <utility>
#include <vector>

#include "common/proc.hpp"

namespace bdmpi {
namespace {

uint64_t cpu_ns_of(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return static_cast<uint64_t>(used.tv_sec * 1'000'000'000 + used.tv_nsec);
}

}  // namespace

bool SleepWatch::asleep(pid_t process, uint64_t progress) {
  bool awake = false;
  uint64_t cpu_ns = 0;
  for (std::vector<pid_t> family{process}; !family.empty();) {
    const pid_t member = family.back();
    family.pop_back();
    cpu_ns += cpu_ns_of(member);
    proc::for_each_thread(member, [&](pid_t thread) {
      const char state = proc::state_of(member, thread);
      awake = awake || state == 'R' || state == 'D';
      const proc::Text children("/proc/%d/task/%d/children", member, thread);
      char* rest = nullptr;
      for (long child = std::strtol(children.data(), &rest, 10); child > 0;
           child = std::strtol(rest, &rest, 10)) {
        family.push_back(static_cast<pid_t>(child));
      }
    });
  }
  constexpr auto kNextToNoCpu = static_cast<uint64_t>(std::chrono::nanoseconds(kInterval).count() / 5);
  const bool worked = excess(cpu_ns, std::exchange(cpu_ns_, cpu_ns)) > kNextToNoCpu;
  const bool moved = std::exchange(progress_, progress) != progress;
  samples_ = awake ? 0 : (worked || moved ? 0 : samples_) + 1;
  return samples_ >= 3;
}

}  // namespace bdmpi
