// What the page cache holds of a file, as Linux 6.5 and later tell, and what came from disk. Never allocates.
#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <optional>

#include "common/sys.hpp"

namespace bdmpi {

struct FileRange {
  uint64_t offset = 0;
  uint64_t bytes = 0;

  uint64_t end() const { return offset + bytes; }
};

// In pages.
struct CacheCounts {
  uint64_t cached, dirty, writeback, evicted, recently_evicted;
};

// A range of no bytes means the whole file. Nothing where the kernel cannot say, as on overlayfs.
inline std::optional<CacheCounts> cachestat(int fd, FileRange range) {
  constexpr long kCachestat = 451;  // The same on every architecture; older headers lack the name.
  CacheCounts counts{};
  if (sys::raw_call(kCachestat, fd, reinterpret_cast<long>(&range), reinterpret_cast<long>(&counts), 0) != 0)
    return std::nullopt;
  return counts.cached == 0 && sys::is_on_overlay(fd) ? std::nullopt : std::optional(counts);
}

inline uint64_t bytes_read_from_disk(const rusage& usage) {
  constexpr uint64_t kBlockBytes = 512;
  return static_cast<uint64_t>(usage.ru_inblock) * kBlockBytes;
}

}  // namespace bdmpi
