// Tells how much of the time between two calls was the program's own doing.
#pragma once

#include <pthread.h>

#include <cstdint>

namespace bdmpi::trace {

// Time in which the kernel ran another process is not, nor are page faults while the node pages. A sleep is.
class WorkMeter {
 public:
  // After a wait or a run of polls that took so long.
  void skip(uint64_t time);

  struct Reading {
    uint64_t work;
    uint64_t naps = 0;  // How often it slept, if that was most of the time.
  };
  // After a stretch of the program's code that took so long.
  Reading read(uint64_t time, bool is_paging);

 private:
  struct Usage {
    pthread_t thread;
    uint64_t wall, cpu, user;
    int64_t sleeps, faults;  // Transfers from and to the disk count as faults.
  };
  static Usage look();

  Usage last_ = look();
};

}  // namespace bdmpi::trace
