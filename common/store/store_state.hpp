// The part of the store that lives in the segment. All zeros is its initial state.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "support/units.hpp"

namespace bdmpi {

inline constexpr uint64_t kTransitUnitBytes = 32 * kKiB;
inline constexpr uint64_t kMaxTransitBytes = 64 * kMiB;

struct StoreState {
  // Published by the master: how much of the spill file may stay in the page cache. What would pass it
  // goes through to the disk.
  std::atomic<uint64_t> spill_cache_limit;

  // For the master's accounting and -stats. Kept off the path of small messages.
  alignas(kCacheLine) std::atomic<uint64_t> shared_bytes;  // Shared memory that the store has touched.
  std::atomic<uint64_t> spill_cached_bytes;                // Page cache that the spill file holds.
  std::atomic<uint64_t> spill_live_bytes;                  // Spilled and not yet released.
  std::atomic<uint64_t> spilled_bytes;                     // Ever spilled.
  std::atomic<uint64_t> spill_end;                         // No extent past this offset has been used.

  // A bit for each unit of the transit area.
  using TransitBits = std::array<std::atomic<uint64_t>, kMaxTransitBytes / kTransitUnitBytes / 64>;
  alignas(kCacheLine) TransitBits transit_used;
  alignas(kCacheLine) TransitBits transit_touched;
};

}  // namespace bdmpi
