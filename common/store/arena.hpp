// The store's records in shared memory.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "common/store/layout.hpp"
#include "common/store/ref.hpp"

namespace bdmpi {

class Segment;

// Allocates from one process's arena and frees into any. A record starts on a cache line and has no header,
// so an envelope with 8 bytes is one line; its Ref is its offset in Segment::arenas().
//
// Whoever frees a record does all the tidying, down to punching out idle pages, so an owner that is blocked
// or gone holds nothing back. Memory changes hands through `free_lines` and `used`, whose updates are
// sequentially consistent: all that the last user did is seen by the next.
class Arena {
 public:
  Arena(Segment& segment, int owner);

  // Ref{} when the arena has no room.
  Ref allocate(size_t bytes);
  void free(Ref record);

  void* address(Ref record) const { return base_ + static_cast<uint64_t>(record); }

  // The record's references but one. Zero in a new record, and must be zero in one that is freed.
  std::atomic<uint32_t>& sharers(Ref record) const;

  // Gives back the records that were set aside for this process's next allocations.
  void close();

 private:
  struct Supply {
    uint64_t page = 0;
    uint64_t lines = 0;
  };
  static constexpr uint64_t kNoPage = UINT64_MAX;

  Ref ref_of(uint64_t page) const { return Ref{layout_.data_at + page * kPageBytes}; }
  uint64_t page_of(Ref record) const {
    return (static_cast<uint64_t>(record) - layout_.data_at) / kPageBytes;
  }

  bool reuse_slab(size_t slab_class);
  bool start_slab(size_t slab_class);
  void free_lines(uint64_t page, uint64_t lines);
  uint64_t take_pages(uint64_t count);
  void free_pages(uint64_t page, uint64_t count);
  void punch_idle(uint64_t block);

  Segment& segment_;
  StoreLayout layout_;
  std::byte* base_;
  BlockState* blocks_;
  PageState* pages_;
  uint64_t first_page_;
  uint64_t end_page_;
  std::array<Supply, kSlabClasses> supplies_{};
};

}  // namespace bdmpi
