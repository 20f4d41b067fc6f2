// Notices a rank that keeps its slot while it sleeps outside MPI: on a pipe, a file lock or a timer.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "common/units.hpp"

namespace bdmpi {

class SleepWatch {
 public:
  static constexpr Duration kInterval = std::chrono::milliseconds(25);

  // Call every kInterval. True once the process and its descendants have been asleep at three calls in a row,
  // have used next to no CPU between them, and `progress` has stayed the same.
  bool asleep(pid_t process, uint64_t progress);

 private:
  uint64_t progress_ = 0;
  Duration cpu_time_{};
  int samples_ = 0;
};

}  // namespace bdmpi
