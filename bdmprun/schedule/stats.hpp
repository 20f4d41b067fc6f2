// What -stats reports for a node.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "support/units.hpp"

namespace bdmpi {

// Bytes that reached or came from a disk, by the kernel's count, for all of the node's processes.
struct DiskTraffic {
  uint64_t read = 0;
  uint64_t written = 0;
};

struct NodeStats {
  int node = 0;
  int slaves = 0;
  uint64_t budget = 0;
  uint64_t peak_memory = 0;
  uint64_t turns = 0;
  Duration elapsed{};
  Duration computing{};
  Duration waiting_for_disk{};
  uint64_t paged_out = 0;
  uint64_t read_ahead = 0;
  uint64_t spilled = 0;
  DiskTraffic disk;
};

// The disk traffic of the first and the last supersteps that had any.
class SuperstepLog {
 public:
  // The supersteps before `next` are over, and `total` is the traffic since the job began.
  void advance(uint64_t next, Instant now, DiskTraffic total);
  uint64_t current() const { return current_; }
  std::string table() const;

  explicit SuperstepLog(Instant start) : began_(start) {}

 private:
  struct Row {
    uint64_t first;
    uint64_t last;
    Duration length;
    DiskTraffic traffic;
  };

  std::deque<Row> rows_;
  uint64_t left_out_ = 0;
  uint64_t current_ = 0;
  Instant began_;
  DiskTraffic before_;
};

std::string format_report(const NodeStats& stats, const SuperstepLog& supersteps);

}  // namespace bdmpi
