#include "libbdmpi/trace/work_meter.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "common/segment.hpp"

namespace bdmpi::trace {
namespace {

using namespace std::chrono_literals;

// A look takes two system calls. A shorter wait seldom sleeps, and a shorter stretch hides little.
constexpr uint64_t kShortestWait = nanoseconds(40us);
constexpr uint64_t kShortestStretch = nanoseconds(200us);

}  // namespace

WorkMeter::Usage WorkMeter::look() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return {pthread_self(),
          nanoseconds(Clock::now().time_since_epoch()),
          nanoseconds(sys::cpu_time(CLOCK_THREAD_CPUTIME_ID)),
          nanoseconds(usage.ru_utime),
          usage.ru_nvcsw,
          usage.ru_minflt + usage.ru_majflt + usage.ru_inblock + usage.ru_oublock};
}

void WorkMeter::skip(uint64_t time) {
  if (time >= kShortestWait) last_ = look();
}

WorkMeter::Reading WorkMeter::read(uint64_t time, bool is_paging) {
  if (time < kShortestStretch) return {time};
  const Usage before = std::exchange(last_, look());
  if (pthread_equal(before.thread, last_.thread) == 0) return {time};
  const uint64_t cpu = last_.cpu - before.cpu;
  const auto sleeps = static_cast<uint64_t>(last_.sleeps - before.sleeps);
  if (is_paging && last_.faults != before.faults) return {std::min(time, excess(last_.user, before.user))};
  if (sleeps != 0) return {time, cpu < time / 2 ? sleeps : 0};
  return {excess(time, excess(last_.wall - before.wall, cpu))};
}

}  // namespace bdmpi::trace
