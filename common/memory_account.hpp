// What a rank's paged heap and its master tell each other.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "common/holdings.hpp"
#include "common/turn_plan.hpp"

namespace bdmpi {

// The signal of a rank's ticks. glibc cancels threads with it.
inline constexpr int kTickSignal = 32;

enum class GrowthAnswer : uint8_t {
  kGranted,
  kRefused,
  kHostIsFull,  // Refused, and with a little more the kernel would kill.
};

struct Unpageable {
  uint64_t bytes;
  std::array<char, 512> largest_piece;  // In words, with advice.
};

// Requests and answers pair up by number: whoever raises a counter has written the fields above it first.
struct MemoryAccount {
  // From the rank.
  std::atomic<uint64_t> anonymous_mapped;  // Touched or not.
  std::atomic<uint64_t> outside_heap;      // Anonymous memory that it holds besides, as last seen.
  std::atomic<uint64_t> at_start;          // What the loader filled before the heap could ask for room.
  std::atomic<uint64_t> ticks;             // Rises while the rank computes, if it can give up its slot then.
  std::atomic<uintptr_t> tick_value;       // What the signal of a tick carries. Zero if it takes no nudges.
  std::atomic<uint64_t> converted_bytes;   // Written to the scratch file by conversion, ever.
  std::atomic<uint64_t> borrows;           // What it maps from the spill file, or is likely to again.
  std::atomic<int32_t> scratch_fd;         // The rank's own descriptor.
  std::atomic<uint32_t> scratch_serial;    // Zero while it has no scratch file; changes with the file.

  // Advice, which the master may read while it is being written.
  TurnPlan plan;                      // What its next turn needs in the page cache.
  std::atomic<uint64_t> to_fetch;     // What it would read itself, into anonymous memory.
  std::atomic<uint64_t> working_set;  // What its current stint uses again and again.
  Holdings holdings;

  // What it was left with when it was last told to page out, if that was much.
  Unpageable unpageable;

  // From the master, with kHostIsFull: the most that any rank was left with, and which that is.
  Unpageable most_unpageable;
  std::atomic<int32_t> most_unpageable_rank;
  std::atomic<bool> waits_for_host;  // From the rank, while it hopes that the answer will change.

  // The rank keeps anonymous_mapped within this. The master may lower it to what is mapped.
  std::atomic<uint64_t> anonymous_allowed;
  std::atomic<uint64_t> anonymous_limit;  // The most that the master would ever allow.

  // Growth: the rank asks for a higher allowance, and sleeps on growth_bell, which an order rings too.
  std::atomic<uint64_t> growth_wanted;
  std::atomic<uint32_t> growth_asked;
  std::atomic<GrowthAnswer> growth_answer;
  std::atomic<uint32_t> growth_answered;
  std::atomic<uint32_t> growth_bell;

  // The rank raises the first when it has brought pages in for other ranks. The master sets the second to
  // that count once it has made what room it can for them.
  std::atomic<uint32_t> grown_without_slot;
  std::atomic<uint32_t> growth_settled;

  // An order, which a running rank finds at its next tick. It gives up `order_release` bytes, sorted for a
  // wait of `order_wait`, converts until it maps at most `order_mapped_limit`, and fetches `order_fetch`.
  std::atomic<uint64_t> order_release;
  std::atomic<Duration> order_wait;
  std::atomic<uint64_t> order_mapped_limit;
  std::atomic<uint64_t> order_fetch;
  std::atomic<uint32_t> order_given;
  std::atomic<uint32_t> order_taken;

  // The answer: the anonymous bytes that it gave up, and what it has unmapped for the master to drop.
  std::atomic<uint64_t> released;
  TurnPlan victims;
  std::atomic<uint32_t> order_done;

  // Asks a running rank to give up its slot, since its working set does not fit beside the others'. The rank
  // clears it.
  std::atomic<bool> yield_wanted;
};

}  // namespace bdmpi
