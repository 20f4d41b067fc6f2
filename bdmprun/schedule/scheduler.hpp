// The master's scheduler and pager, as its event loop sees them.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "bdmprun/schedule/stats.hpp"
#include "common/job_status.hpp"
#include "common/segment.hpp"

namespace bdmpi {

// Use from one thread. Its own I/O threads block all signals, and ring the master's bell when done.
class Scheduler {
 public:
  struct Settings {
    uint64_t budget = 0;
    std::optional<int> masters_sharing_host;  // Set if the budget is to follow what the host has left.
    bool stats = false;
  };

  // Starts the slave of a local rank with kAllowanceVariable set to `allowance`, and returns its pid.
  using StartSlave = std::function<pid_t(int local, uint64_t allowance)>;

  // Throws std::exception, saying what would do, when the budget is too small for the slaves.
  Scheduler(Segment& segment, const Settings& settings, StartSlave start_slave);
  ~Scheduler();

  // Call at the start and after every wake-up. Returns how soon it must be called again if nothing happens.
  // Throws std::exception when paging fails.
  std::optional<Duration> step();

  // The process `pid` has claimed the rank. Call before answering it.
  void claimed(int local, pid_t pid);

  // The rank's slave has been reaped.
  void ended(int local);

  // The traffic and the most memory since the last call. For a trace.
  struct Load {
    DiskTraffic disk;
    uint64_t memory;
  };
  Load load();

  NodeStatus status();

  // Once the slaves have been reaped. From then on the traffic stays as it is.
  void finish();

  // The lines that -stats prints for this node, after `finish`.
  std::string report();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace bdmpi
