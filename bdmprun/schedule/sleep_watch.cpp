#include "bdmprun/schedule/sleep_watch.hpp"

#include <cstdlib>
#include <ctime>
#include <utility>
#include <vector>

#include "common/proc.hpp"
#include "common/sys.hpp"

namespace bdmpi {
namespace {

Duration cpu_time_of(pid_t process) {
  clockid_t clock{};
  return clock_getcpuclockid(process, &clock) == 0 ? sys::cpu_time(clock) : Duration{};
}

}  // namespace

bool SleepWatch::asleep(pid_t process, uint64_t progress) {
  bool awake = false;
  Duration cpu_time{};
  for (std::vector<pid_t> family{process}; !family.empty();) {
    const pid_t member = family.back();
    family.pop_back();
    cpu_time += cpu_time_of(member);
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
  constexpr Duration kNextToNoCpu = kInterval / 5;
  const bool worked = cpu_time - std::exchange(cpu_time_, cpu_time) > kNextToNoCpu;
  const bool moved = std::exchange(progress_, progress) != progress;
  samples_ = awake ? 0 : (worked || moved ? 0 : samples_) + 1;
  return samples_ >= 3;
}

}  // namespace bdmpi
