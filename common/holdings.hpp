// The one rule of eviction: memory goes first when its next use is furthest away for what it costs to move.
// Ranks sort their memory by it, and the master compares them.
#pragma once

#include <array>
#include <cstdint>

#include "support/units.hpp"

namespace bdmpi {

// What it takes to have a byte out of memory for a while.
enum class Cost : uint8_t {
  kRead,       // It is on disk already.
  kWrite,      // It must be written first.
  kScattered,  // It comes back in a page at a time, while the rank waits.
};

// Memory of one cost whose next use is about equally far away, in the CPU time of its rank.
class Bin {
 public:
  static constexpr size_t kDistances = 40;
  static constexpr size_t kCount = 3 * kDistances;

  // Shorter distances are all the same, as they are less than one read takes. No memory that a running rank
  // is using has a higher score than this.
  static constexpr Duration kNearest = std::chrono::milliseconds(1);

  explicit Bin(size_t index) : index_(index) {}
  Bin(Cost cost, Duration distance);

  size_t index() const { return index_; }

  // The higher, the sooner it goes. `wait` is how long the rank has until it runs.
  Duration score(Duration wait) const;

 private:
  size_t index_;
};

// What a rank could give up, in pages for each bin.
struct Holdings {
  std::array<uint32_t, Bin::kCount> pages;

  uint64_t bytes(Bin bin) const { return pages[bin.index()] * kPageBytes; }
  void add(Bin bin, uint64_t more) { pages[bin.index()] += static_cast<uint32_t>(more / kPageBytes); }

  // The part that goes when `wanted` bytes must.
  Holdings furthest(uint64_t wanted, Duration wait) const;
};

}  // namespace bdmpi
