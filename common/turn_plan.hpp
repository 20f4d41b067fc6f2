// The parts of its scratch file that a rank touched in a turn, or expects to touch in its next.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "support/units.hpp"

namespace bdmpi {

// The unit in which the heap is claimed and converted, and large allocations are read: one huge page.
inline constexpr uint64_t kExtentBytes = 2 * kMiB;

// The unit of a plan, in which it can tell an extent that is barely touched from one that is swept.
inline constexpr uint64_t kGranuleBytes = 128 * kKiB;
inline constexpr uint32_t kExtentGranules = kExtentBytes / kGranuleBytes;

struct TurnPlan {
  struct Run {
    uint32_t first;
    uint32_t end;

    uint32_t count() const { return end - first; }
    uint64_t offset() const { return first * kGranuleBytes; }
    uint64_t bytes() const { return count() * kGranuleBytes; }
    bool operator==(const Run&) const = default;
  };

  uint16_t size;
  bool moving;               // The rank works through an array a piece a turn.
  std::array<Run, 63> runs;  // Ascending, with gaps between them.

  std::span<const Run> used() const { return std::span(runs).first(std::min<size_t>(size, runs.size())); }

  // For extents in ascending order. False if the plan is full.
  bool append_extent(uint64_t index) {
    const auto first = static_cast<uint32_t>(index * kExtentGranules);
    if (size == 0 || runs[size - 1].end != first) {
      if (size == runs.size()) return false;
      runs[size++].first = first;
    }
    runs[size - 1].end = first + kExtentGranules;
    return true;
  }

  uint64_t bytes() const {
    uint64_t total = 0;
    for (const Run& run : used()) total += run.bytes();
    return total;
  }
};

}  // namespace bdmpi
