#include "bdmprun/schedule/scratch_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <utility>

namespace bdmpi {
namespace {

constexpr long kCachestat = 451;  // The same on every architecture; older headers lack the name.
constexpr uint64_t kDropStep = 8 * kExtentBytes;

FileRange range_of(const TurnPlan::Run& run) { return {run.offset(), run.bytes()}; }

// In pages. A range of no bytes means the whole file.
struct CacheCounts {
  uint64_t cached, dirty, writeback, evicted, recently_evicted;
};
std::optional<CacheCounts> cachestat(int fd, FileRange range) {
  CacheCounts counts{};
  if (syscall(kCachestat, fd, &range, &counts, 0) != 0) return std::nullopt;
  return counts.cached == 0 && sys::is_on_overlay(fd) ? std::nullopt : std::optional(counts);
}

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

void ScratchCache::drop_all(const std::vector<FileRange>& ranges) const {
  for (const FileRange& range : ranges) {
    sync_file_range(file_.get(), static_cast<off_t>(range.offset), static_cast<off_t>(range.bytes),
                    SYNC_FILE_RANGE_WRITE);
  }
  for (const FileRange& range : ranges) {
    errno = sys::drop_cache(file_.get(), range.offset, range.bytes);
    if (errno != 0) sys::throw_errno("cannot write to the scratch folder");
  }
}

void ScratchCache::drop(const TurnPlan& plan, uint64_t bytes) const {
  std::vector<FileRange> chosen;
  std::vector<FileRange> dirty;
  const auto choose = [&](FileRange piece) {
    const uint64_t cached = bytes == 0 ? 0 : cached_bytes(file_.get(), piece);
    if (cached == 0) return;
    bytes = excess(bytes, cached);
    if (chosen.empty() || chosen.back().offset != piece.end() || chosen.back().bytes >= kDropStep) {
      chosen.push_back(piece);
    } else {
      chosen.back() = {piece.offset, piece.bytes + chosen.back().bytes};
    }
  };
  const auto choose_within = [&](uint64_t first, uint64_t end, bool spare_dirty) {
    while (end > first && bytes > 0) {
      const uint64_t start = std::max(first, round_down(end - 1, kExtentBytes));
      const FileRange piece{start, std::exchange(end, start) - start};
      if (spare_dirty && cachestat(file_.get(), piece).value_or(CacheCounts{}).dirty != 0) {
        dirty.push_back(piece);
      } else {
        choose(piece);
      }
    }
  };
  const auto runs = plan.used();
  // Gap i lies below run i. In a pass over an array, what lies just below the next piece is needed last.
  const size_t gaps = runs.size() + 1;
  const auto piece = plan.moving ? std::ranges::max_element(runs, {}, &TurnPlan::Run::count) : runs.end();
  for (size_t count = 0; count < gaps; ++count) {
    const size_t gap = (static_cast<size_t>(piece - runs.begin()) + gaps - count) % gaps;
    choose_within(gap == 0 ? 0 : range_of(runs[gap - 1]).end(),
                  gap == runs.size() ? size() : runs[gap].offset(), false);
  }
  for (auto run = runs.rbegin(); run != runs.rend(); ++run)
    choose_within(run->offset(), range_of(*run).end(), true);
  std::ranges::for_each(dirty, choose);
  drop_all(chosen);
}

uint64_t ScratchCache::drop_from(uint64_t offset, uint64_t bytes) const {
  const uint64_t end = round_up(size(), kDropStep);
  std::vector<FileRange> chosen;
  for (uint64_t seen = 0; seen < end && bytes > 0; seen += kDropStep, offset += kDropStep) {
    offset %= end;
    const uint64_t cached = cached_bytes(file_.get(), {offset, kDropStep});
    if (cached > 0) chosen.push_back({offset, kDropStep});
    bytes = excess(bytes, cached);
  }
  drop_all(chosen);
  return offset;
}

}  // namespace bdmpi
