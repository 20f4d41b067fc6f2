// What a rank's paged heap and its master tell each other.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "common/turn_plan.hpp"

namespace bdmpi {

enum class GrowthAnswer : uint8_t {
  kGranted,
  kRefused,
  kHostIsFull,  // Refused, and with a little more the kernel would kill.
};

// Requests and answers pair up by number: whoever raises a counter has written the fields above it first.
struct MemoryAccount {
  // From the rank.
  std::atomic<uint64_t> anonymous_mapped;  // Touched or not.
  std::atomic<uint64_t> outside_heap;      // Anonymous memory that it holds besides, as last seen.
  std::atomic<uint64_t> at_start;          // What the loader filled before the heap could ask for room.
  std::atomic<uint64_t> ticks;             // Rises while the rank computes, if it can give up its slot then.
  std::atomic<uint64_t> converted_bytes;   // Written to the scratch file by conversion, ever.
  std::atomic<uint64_t> borrows;           // What it maps from the spill file, or is likely to again.
  std::atomic<int32_t> scratch_fd;         // The rank's own descriptor.
  std::atomic<uint32_t> scratch_serial;    // Zero while it has no scratch file; changes with the file.
  TurnPlan plan;                           // Written only under a slot, read only while it has none.

  // What it was left with when it was last told to page out, if that was much, and what that memory is.
  std::atomic<uint64_t> unpageable_bytes;
  std::array<char, 512> unpageable;

  // The rank keeps anonymous_mapped within this. The master lowers it while the rank has no slot, or
  // with `shrink_wanted`.
  std::atomic<uint64_t> anonymous_allowed;
  std::atomic<uint64_t> anonymous_limit;  // The most that the master would ever allow.

  // Growth: the rank asks for a higher allowance, and sleeps on growth_answered.
  std::atomic<uint64_t> growth_wanted;
  std::atomic<uint32_t> growth_asked;
  std::atomic<GrowthAnswer> growth_answer;
  std::atomic<uint32_t> growth_answered;

  // The rank raises the first when it has brought pages in for other ranks. The master sets the second to
  // that count once it has made what room it can for them.
  std::atomic<uint32_t> grown_without_slot;
  std::atomic<uint32_t> growth_settled;

  // Page-out: the master asks a rank that has no slot to unmap its file pages, and to convert until it
  // has given up `order_release` touched bytes and maps at most `order_mapped_limit`.
  std::atomic<uint64_t> order_release;
  std::atomic<uint64_t> order_mapped_limit;
  std::atomic<uint32_t> order_given;
  std::atomic<uint32_t> order_done;

  // Asks a running rank that has outgrown the budget to unmap its file pages. The rank clears it.
  std::atomic<bool> trim_wanted;

  // Likewise, asks one that outruns the trim to write back its file, which holds it to the pace of the disk.
  std::atomic<bool> write_back_wanted;

  // Likewise, asks it to convert what it maps beyond its allowance.
  std::atomic<bool> shrink_wanted;
};

}  // namespace bdmpi
