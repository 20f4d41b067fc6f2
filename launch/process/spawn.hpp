// Starts a child that is tied to this process and inherits none of its signal settings.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace bdmpi {

struct SpawnRequest {
  std::span<const std::string> command;  // Its first word is looked up in PATH.
  const char* file = nullptr;            // What to run, if not that word.
  std::span<const std::string> environment;
  std::string folder = {};               // Its working folder, if not ours.
  std::array<int, 3> standard{0, 1, 2};  // What becomes its stdin, stdout and stderr.
  bool close_other_descriptors = false;
  // The child needs none above this one. The kernel then need not copy and close thousands for each child.
  std::optional<unsigned> highest_descriptor = {};
  std::optional<uint64_t> descriptor_limit = {};
  int parent_death_signal = SIGKILL;
  bool holds_signals = false;  // It starts with those that a supervisor takes blocked.
};

// The program could not be run. `status` is a shell's: 127 when it is missing, else 126.
class SpawnError : public std::runtime_error {
 public:
  SpawnError(const std::string& program, const std::string& folder, int error);
  int status() const { return status_; }

 private:
  int status_;
};

// Costs the same however much this process has mapped. Call it from the main thread: the death signal
// follows the thread. Throws SpawnError, or std::system_error when there can be no new process.
pid_t spawn(const SpawnRequest& request);

}  // namespace bdmpi
