// The master's part in a trace: it empties the ranks' rings into the node's file, and samples the node.
#pragma once

#include <span>
#include <vector>

#include "bdmprun/schedule/scheduler.hpp"
#include "bdmprun/trace/trace_file.hpp"
#include "common/trace/records.hpp"

namespace bdmpi::trace {

class Collector {
 public:
  // Throws std::exception when the file cannot be made.
  Collector(const std::string& folder, const NodeHead& head, Segment& segment, Scheduler& scheduler);

  // `sent` has the bytes sent to each node so far. Returns how soon it must be called again.
  Duration step(std::span<const uint64_t> sent);

  // Once the slaves have ended, it writes what they had not.
  void close_ranks();

  // Likewise, and it is the last call. The status is 0 unless the job's failure was this node's own.
  void finish(std::span<const uint64_t> sent, NodeEnd end);  // It sets the time.

 private:
  void write(const auto& record);
  void empty_rings();
  void sample(std::span<const uint64_t> sent);
  Duration since_start() const;

  Segment& segment_;
  Scheduler& scheduler_;
  TraceFile file_;
  Instant next_sample_;
  Instant next_block_;
  uint64_t spilled_ = 0;
  bool are_ranks_closed_ = false;
  std::vector<uint64_t> sent_;
};

}  // namespace bdmpi::trace
