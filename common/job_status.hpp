// How a running job is doing. Each master keeps this in a memory file, which `bdprof top` finds among its
// descriptors.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bdmpi {

inline constexpr const char* kStatusFileName = "bdmpi-status";
inline constexpr std::chrono::seconds kStatusEvery{1};

struct NodeStatus {
  uint64_t node = 0;
  uint64_t superstep = 0;  // Of the rank that is furthest on.
  uint64_t running = 0;
  uint64_t ready = 0;
  uint64_t blocked = 0;
  uint64_t done = 0;
  uint64_t memory = 0;
  uint64_t budget = 0;
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t read_rate = 0;  // Bytes a second, of late.
  uint64_t write_rate = 0;
  bool pages = false;

  void fields(auto& each) {
    each(node, superstep, running, ready, blocked, done, memory, budget, read, written, read_rate, write_rate,
         pages);
  }
};

struct JobStatus {
  uint64_t job = 0;   // The same for all masters of a job. 0 until master 0 has been heard from.
  uint64_t node = 0;  // Whose view this is. Only master 0 hears from the others.
  uint64_t node_count = 0;
  uint64_t ranks = 0;
  uint64_t elapsed = 0;  // Seconds.
  std::string command;
  std::vector<NodeStatus> nodes{};

  NodeStatus total() const;
  void fields(auto& each) { each(job, node, node_count, ranks, elapsed, command, nodes); }
};

std::string encode_status(const JobStatus& status);

// Nothing if it is malformed, or of another version.
std::optional<JobStatus> decode_status(std::string_view bytes);

// "2:05", or "1:02:05".
std::string elapsed_text(uint64_t seconds);

}  // namespace bdmpi
