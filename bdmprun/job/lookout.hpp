// Catches a slave that runs another MPI where the PMI trap cannot: a wrapper has emptied its environment.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/sys.hpp"

namespace bdmpi {

// Until a slave claims its rank, its processes are looked at in /proc, more often than an MPI takes to start.
// Only those that have lost the trap are judged, by what they have mapped; the trap knows better, since it
// sees whether a program starts its MPI at all.
//
// A busy master could miss a short program. So a slave that began with a wrapper that libbdmpi cannot reach
// is also judged after its end, by the name of the program that it had become.
class Lookout {
 public:
  using Caught = std::function<void(int local, const std::string& program)>;

  struct Start {
    int local = 0;
    std::vector<std::string> command;
    std::string folder;
    bool is_preloaded = false;
  };

  explicit Lookout(Caught caught) : caught_(std::move(caught)) {}

  void watch(pid_t slave, Start start);
  void forget(pid_t slave) { slaves_.erase(slave); }

  // Call when a child has ended, before it is reaped.
  void ended(pid_t process);

  // Returns how soon it must be called again.
  std::optional<Duration> step(Instant now);

 private:
  std::optional<std::string> program_with_other_mpi(pid_t process);
  bool has_mpi_built_in(const std::string& path);

  Caught caught_;
  std::map<pid_t, Start> slaves_;
  std::map<std::pair<dev_t, ino_t>, bool> searched_;  // Programs, and whether they have an MPI built in.
  Instant next_look_;
};

}  // namespace bdmpi
