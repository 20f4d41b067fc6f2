#include "bdmprun/schedule/scratch_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <utility>

#include "common/linux.hpp"

namespace bdmpi {
namespace {

FileRange range_of(const TurnPlan::Run& run) { return {run.offset(), run.bytes()}; }

}  // namespace

uint64_t dirty_bytes(int fd) { return cachestat(fd, {}).value_or(CacheCounts{}).dirty * kPageBytes; }

uint64_t cached_bytes(int fd, FileRange range) {
  const std::optional<CacheCounts> counts = cachestat(fd, range);
  return counts ? counts->cached * kPageBytes : cached_bytes_by_mincore(fd, range);
}

uint64_t cached_bytes_by_mincore(int fd, FileRange range) {
  uint64_t cached = 0;
  std::vector<unsigned char> resident;
  for (uint64_t done = 0; done < range.bytes; done += kGiB) {
    const sys::Mapping view(fd, range.offset + done, std::min(kGiB, range.bytes - done));
    resident.resize(round_up(view.size(), kPageBytes) / kPageBytes);
    if (mincore(view.data(), view.size(), resident.data()) != 0)
      sys::throw_errno("cannot inspect the page cache");
    for (const unsigned char page : resident) cached += (page & 1U) * kPageBytes;
  }
  return cached;
}

uint64_t ScratchCache::size() const {
  struct stat info {};
  fstat(file_.get(), &info);
  return round_up(static_cast<uint64_t>(info.st_size), kExtentBytes);
}

uint64_t ScratchCache::missing(const TurnPlan& plan) const {
  uint64_t bytes = 0;
  for (const TurnPlan::Run& run : plan.used()) {
    bytes += excess(range_of(run).bytes, cached_bytes(file_.get(), range_of(run)));
  }
  return bytes;
}

std::vector<ScratchCache::Gap> ScratchCache::gaps(const TurnPlan& plan, uint64_t offset,
                                                  uint64_t bytes) const {
  std::vector<Gap> found;
  for (const TurnPlan::Run& run : plan.used()) {
    const FileRange range = range_of(run);
    for (uint64_t at = std::max(offset, range.offset); at < range.end() && bytes > 0;) {
      const FileRange piece{at, std::min(range.end(), round_down(at, kExtentBytes) + kExtentBytes) - at};
      const uint64_t absent = excess(piece.bytes, cached_bytes(file_.get(), piece));
      if (absent > 0) found.push_back({piece, absent});
      bytes = excess(bytes, absent);
      at = piece.end();
    }
  }
  return found;
}

// The mapping is the master's own: populating the rank's would hide what its turn touches. MADV_HUGEPAGE
// makes the kernel read whole extents into huge folios, and MADV_RANDOM stops it from reading past them.
void ScratchCache::read_in(FileRange range) const {
  const sys::Mapping view(file_.get(), range.offset, range.bytes);
  sys::raw_madvise(view.data(), view.size(), MADV_RANDOM);
  if (range.bytes == kExtentBytes && sys::raw_madvise(view.data(), view.size(), MADV_HUGEPAGE) == 0)
    sys::raw_madvise(view.data(), kPageBytes, MADV_POPULATE_READ);
  // Where the file system has no huge folios, that read one page. Ask for the rest in large requests.
  if (cached_bytes(file_.get(), range) < range.bytes) {
    for (uint64_t at = range.offset; at < range.end(); at += kGranuleBytes)
      posix_fadvise(file_.get(), static_cast<off_t>(at), kGranuleBytes, POSIX_FADV_WILLNEED);
  }
  // A failure is left to the rank, which reads the page itself if it needs it.
  sys::raw_madvise(view.data(), view.size(), MADV_POPULATE_READ);
}

uint64_t ScratchCache::drop(const TurnPlan& parts) const {
  for (const TurnPlan::Run& run : parts.used()) {
    sync_file_range(file_.get(), static_cast<off_t>(run.offset()), static_cast<off_t>(run.bytes()),
                    SYNC_FILE_RANGE_WRITE);
  }
  uint64_t dropped = 0;
  for (const TurnPlan::Run& run : parts.used()) {
    const uint64_t before = cached_bytes(file_.get(), range_of(run));
    errno = sys::drop_cache(file_.get(), run.offset(), run.bytes());
    if (errno != 0) sys::throw_errno("cannot write to the scratch folder");
    dropped += excess(before, cached_bytes(file_.get(), range_of(run)));
  }
  return dropped;
}

}  // namespace bdmpi
