// How the store divides Segment::arenas(): its tables, one arena a slave, the master's, and the transit area.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "support/units.hpp"

namespace bdmpi {

struct NodeConfig;

// A block is the run of arena pages that one word describes.
inline constexpr uint64_t kBlockPages = 64;
inline constexpr size_t kSlabClasses = 6;

// The spill file is handed out in extents, which have the size and alignment of the largest folio.
inline constexpr uint64_t kSpillExtentBytes = 2 * kMiB;
inline constexpr uint64_t kMaxSpillBytes = 1024 * kGiB;

// Each word has a bit a page.
struct alignas(kCacheLine) BlockState {
  std::atomic<uint64_t> used;
  std::atomic<uint64_t> touched;
  std::array<std::atomic<uint64_t>, kSlabClasses> partial;  // Slabs that may have a free record.
};

// A page is a slab of small records, or the first of the run that one large record takes.
struct PageState {
  std::atomic<uint64_t> free_lines;  // Of a slab: the cache lines at which a free record starts.
  std::atomic<uint32_t> sharers;     // Of a run: its references but one.
  uint8_t run_pages;
  uint8_t slab_class;
};

struct StoreLayout {
  explicit StoreLayout(const NodeConfig& config);

  uint64_t slave_pages;   // What a slave may use of its blocks.
  uint64_t slave_blocks;  // From one slave's arena to the next.
  uint64_t master_pages;
  uint64_t transit_units;

  // Offsets into Segment::arenas().
  uint64_t blocks_at;
  uint64_t pages_at;
  uint64_t extents_at;
  uint64_t cached_at;
  uint64_t data_at;
  uint64_t transit_at;
  uint64_t end;
};

// `count` bits, from 1 to 64, starting at bit `first`.
constexpr uint64_t bit_run(uint64_t first, uint64_t count) { return ~uint64_t{0} >> (64 - count) << first; }

}  // namespace bdmpi
