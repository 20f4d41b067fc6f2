// The store's records that did not fit in shared memory, and one process's view of them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "common/store/ref.hpp"
#include "common/store/spill_cache.hpp"
#include "common/store/spill_file.hpp"
#include "common/sys.hpp"

namespace bdmpi {

// Records are cut one after another from an extent, which is freed with the last of them.
//
// A view of the file stays mapped once it has been needed, so an address holds as long as its record. But
// the process keeps page-table entries only for the few strips in which it last asked for an address, since
// a mapped page cannot be dropped from the page cache.
class SpillRecords {
 public:
  SpillRecords(const SpillFile& file, DropBehind& behind) : file_(file), behind_(behind), open_(file) {}

  Ref allocate(size_t bytes);
  void free(Ref record);
  void* address(Ref record);

  // The record's references but one.
  std::atomic<uint32_t>& sharers(Ref record);

  // Drops all page-table entries, and the open extent if no record is left in it.
  void rest();
  void close();

 private:
  static constexpr uint64_t kStripBytes = 64 * kKiB;
  static constexpr size_t kStrips = 16;

  std::byte* mapped(uint64_t offset);
  void enter(uint64_t strip_end);
  void unmap(uint64_t strip_end);

  const SpillFile& file_;
  DropBehind& behind_;
  OpenExtent open_;
  uint64_t reserved_end_ = 0;  // Within the open extent.
  std::vector<sys::Mapping> views_;
  std::array<uint64_t, kStrips> strip_ends_{};  // A ring; zero is none.
  size_t oldest_ = 0;
};

}  // namespace bdmpi
