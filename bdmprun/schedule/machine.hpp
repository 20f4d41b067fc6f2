// All that the residency policy sees of a node, and all that it can do there.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/holdings.hpp"
#include "support/units.hpp"

namespace bdmpi {

// What can be read from the segment at no cost.
struct RankStatus {
  enum State : uint8_t { kBlocked, kReady, kRunning, kDone } state = kReady;
  bool admitted = false;
  bool polling = false;  // It is ready only because it gave up its slot.
  bool slot_reassigned = false;
  bool unborn = true;
  bool claimed = false;
  bool has_file = false;
  uint64_t turns = 0;
  uint32_t grown_without_slot = 0;
  uint64_t mapped = 0;        // Anonymous heap, touched or not.
  uint64_t outside_heap = 0;  // Anonymous memory besides, as the rank has announced it.
  uint64_t at_start = 0;      // What it held before it could ask, if that was much.
  uint64_t wanted = 0;        // The allowance that it is waiting for, if any.
  uint64_t borrows = 0;       // Of its allowance, what it is likely to map from the spill file and not write.
  uint64_t working_set = 0;   // What its current stint uses again and again.
};

// What takes system calls to find out.
struct RankMemory {
  uint64_t anonymous = 0;  // Touched, in the whole process.
  uint64_t cached = 0;     // Its scratch file's part of the page cache.
  uint64_t missing = 0;    // Expected in the page cache in its next turn, and not there.
  uint64_t to_fetch = 0;   // Expected too, and to be read by the rank itself, as anonymous memory.
};

struct NodeMemory {
  uint64_t fixed = 0;  // The master and the segment.
  uint64_t spill_cached = 0;
};

// See MemoryAccount.
struct Order {
  uint64_t release = 0;
  Duration wait{};
  uint64_t mapped_limit = UINT64_MAX;
  uint64_t fetch = 0;
};

class Machine {
 public:
  virtual RankStatus status(int rank) = 0;
  virtual std::vector<int> running() = 0;
  virtual RankMemory measure(int rank) = 0;
  virtual Holdings holdings(int rank) = 0;
  virtual NodeMemory measure_node() = 0;

  // The budget from now on, for a node that is about to take `bytes` in all. Nothing if it is fixed.
  virtual std::optional<uint64_t> claim_budget(uint64_t bytes, bool paging) = 0;

  virtual void start(int rank, uint64_t allowance) = 0;
  virtual void admit(int rank) = 0;
  virtual bool revoke(int rank) = 0;  // False when it is running.
  virtual void allow(int rank, uint64_t allowance, uint64_t limit) = 0;
  virtual void answer_growth(int rank, bool granted) = 0;
  virtual void settle_growth(int rank, uint32_t grown_without_slot) = 0;

  // These run in the background, and end in Residency::loaded and Residency::order_done. `load` returns the
  // bytes that it set out to read. A rank has one order at a time.
  virtual uint64_t load(int rank, uint64_t bytes) = 0;
  virtual void give_order(int rank, const Order& order) = 0;

  // Has a running rank go back into the queue.
  virtual void preempt(int rank) = 0;

  // Returns true while it is still bringing the spill file's cache down to the limit.
  virtual bool limit_spill_cache(uint64_t bytes) = 0;
  virtual void announce_paging() = 0;

 protected:
  ~Machine() = default;
};

}  // namespace bdmpi
