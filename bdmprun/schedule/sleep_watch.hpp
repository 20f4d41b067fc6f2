// Notices a rank that keeps its slot while it sleeps outside MPI: on a pipe, a file lock or a timer. Also
// one that is busy where no time slice can end: before MPI_Init, or in a process that it has started.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <utility>

#include "support/units.hpp"

namespace bdmpi {

class SleepWatch {
 public:
  static constexpr Duration kInterval = std::chrono::milliseconds(25);

  // Call every kInterval. True once the process and its descendants have been asleep at three calls in a row,
  // have used next to no CPU between them, and `progress` has stayed the same.
  bool asleep(pid_t process, uint64_t progress);

  // Call after `asleep`. The CPU time that they have used since `progress` last changed.
  Duration busy_for(uint64_t progress) {
    if (std::exchange(busy_progress_, progress) != progress) busy_since_ = cpu_time_;
    return cpu_time_ - busy_since_;
  }

 private:
  uint64_t busy_progress_ = 0;
  Duration busy_since_{};
  uint64_t progress_ = 0;
  Duration cpu_time_{};
  int samples_ = 0;
};

}  // namespace bdmpi
