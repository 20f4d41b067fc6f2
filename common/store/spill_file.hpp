// A node's spill file: who uses which extent, which pages are in the page cache, and the system calls.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "common/store/layout.hpp"
#include "common/store/store_state.hpp"

namespace bdmpi {

class Segment;

struct SpillRange {
  uint64_t offset = 0;
  uint64_t bytes = 0;

  uint64_t end() const { return offset + bytes; }
};

// A view with no state of its own, so any thread may use one. All its atomics are sequentially consistent.
// Failures throw std::system_error; `needed` is what the error says that the message lacks.
class SpillFile {
 public:
  explicit SpillFile(Segment& segment);

  int fd() const { return fd_; }
  StoreState& state() const { return state_; }

  // Takes the lowest free extents in a row that hold `bytes`, each with one user. Returns their offset.
  uint64_t claim(uint64_t bytes) const;

  // These name an extent by any offset in it. `join` fails if it has no users. Its last user frees it.
  bool join(uint64_t offset) const;
  void leave(uint64_t offset) const;
  uint32_t users(uint64_t offset) const;

  // Gives the range disk space, so that a store through a mapping cannot fail.
  void reserve(SpillRange range) const;
  void write(SpillRange range, const std::byte* data, uint64_t needed) const;
  void read(SpillRange range, std::byte* data) const;

  // Throws if the kernel has failed to write some of the file, so that what was read may be wrong. Slow on
  // overlayfs.
  void check_write_back() const;

  // The calls below act on every page that the range touches.

  // Frees its disk space and page cache.
  void punch(SpillRange range) const;

  // Counts it in spill_cached_bytes, and tells whether any of it was not yet.
  bool count_cached(SpillRange range) const;
  bool any_cached(SpillRange range) const;

  // Unless some of the extent is cached. A write of less than all of it would make small pages, which are
  // slower to fill and to map.
  void cache_as_huge_page(uint64_t extent) const;

  void start_reading(SpillRange range) const;
  void start_writing(SpillRange range) const;

  // Writes it back and drops it from the page cache; what the kernel keeps, such as pages that a process has
  // mapped, stays counted. The range lies within one extent, and may have been released.
  void evict(SpillRange range) const;

 private:
  void uncount(SpillRange range) const;
  void evict_joined(SpillRange range) const;
  void check_size_limit(uint64_t end) const;
  [[noreturn]] void fail(int error, const char* action, uint64_t needed) const;

  int fd_;
  const char* folder_;
  StoreState& state_;
  std::atomic<uint32_t>* extents_;
  std::atomic<uint64_t>* cached_;  // A bit a page.
};

// One process's extent that things smaller than an extent are cut from, each becoming a user of it.
class OpenExtent {
 public:
  explicit OpenExtent(const SpillFile& file) : file_(file) {}

  uint64_t cut(uint64_t bytes, uint64_t alignment);
  void close();
  void close_if_unused();

 private:
  const SpillFile& file_;
  SpillRange extent_;  // Empty when none is open.
  uint64_t next_ = 0;
};

}  // namespace bdmpi
