// A rank's scratch file as the master sees it: which parts are in the page cache, and moving them in and out.
#pragma once

#include <cstdint>
#include <vector>

#include "common/memory_account.hpp"
#include "common/page_cache.hpp"
#include "common/sys.hpp"

namespace bdmpi {

// How much of a range is in the page cache. The second is what the first falls back on before Linux 6.5.
uint64_t cached_bytes(int fd, FileRange range);
uint64_t cached_bytes_by_mincore(int fd, FileRange range);

// How much of a file is waiting to be written. Zero before Linux 6.5.
uint64_t dirty_bytes(int fd);

// Thread-safe. I/O errors throw std::system_error.
class ScratchCache {
 public:
  explicit ScratchCache(sys::Fd file) : file_(std::move(file)) {}

  uint64_t cached() const { return cached_bytes(file_.get(), {0, size()}); }
  uint64_t dirty() const { return dirty_bytes(file_.get()); }

  // The bytes of the plan that are not cached.
  uint64_t missing(const TurnPlan& plan) const;

  // The first pieces of the plan that are not wholly cached, from `offset` on, until `bytes` are missing in
  // them. Each lies within an extent.
  struct Gap {
    FileRange range;
    uint64_t missing;
  };
  std::vector<Gap> gaps(const TurnPlan& plan, uint64_t offset, uint64_t bytes) const;

  void read_in(FileRange range) const;

  // Writes back and drops these parts. Returns the bytes that left the cache.
  uint64_t drop(const TurnPlan& parts) const;

 private:
  uint64_t size() const;

  sys::Fd file_;
};

}  // namespace bdmpi
