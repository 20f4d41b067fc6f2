#include "common/store/spill_records.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace bdmpi {
namespace {

constexpr uint64_t kViewBytes = 4 * kSpillExtentBytes;

// A record is its count of sharers, padded to the alignment, and then its bytes.
constexpr uint64_t kAlignment = 16;

// A Ref holds, above the record's offset, its whole length.
SpillRange range_of(Ref record) {
  const uint64_t bits = static_cast<uint64_t>(record) & ~kSpilledBit;
  return {bits % kMaxSpillBytes, bits / kMaxSpillBytes};
}

Ref ref_of(SpillRange range) { return Ref{kSpilledBit | range.bytes * kMaxSpillBytes | range.offset}; }

}  // namespace

Ref SpillRecords::allocate(size_t bytes) {
  const uint64_t length = kAlignment + round_up(bytes, kAlignment);
  const SpillRange range{open_.cut(length, kAlignment), length};
  const Ref record = ref_of(range);
  try {
    if (range.offset % kSpillExtentBytes == 0) reserved_end_ = range.offset;
    if (range.end() > reserved_end_) {
      const SpillRange more{reserved_end_, round_up(range.end(), kStripBytes) - reserved_end_};
      file_.reserve(more);
      reserved_end_ = more.end();
      file_.start_reading(more);
      file_.count_cached(more);
    }
    sharers(record).store(0, std::memory_order_relaxed);
  } catch (...) {
    file_.leave(range.offset);
    open_.close();
    throw;
  }
  file_.state().spill_live_bytes += length;
  file_.state().spilled_bytes += length;
  return record;
}

void SpillRecords::free(Ref record) {
  const SpillRange range = range_of(record);
  file_.state().spill_live_bytes -= range.bytes;
  file_.leave(range.offset);
}

void* SpillRecords::address(Ref record) {
  const SpillRange range = range_of(record);
  std::byte* start = mapped(range.offset);
  for (uint64_t at = round_down(range.offset, kStripBytes); at < range.end(); at += kStripBytes) {
    enter(at + kStripBytes);
  }
  return start + kAlignment;
}

std::atomic<uint32_t>& SpillRecords::sharers(Ref record) {
  return *reinterpret_cast<std::atomic<uint32_t>*>(static_cast<std::byte*>(address(record)) - kAlignment);
}

void SpillRecords::rest() {
  open_.close_if_unused();
  for (size_t i = 0; i < kStrips; ++i) unmap(std::exchange(strip_ends_[(oldest_ + i) % kStrips], 0));
}

void SpillRecords::close() { open_.close(); }

std::byte* SpillRecords::mapped(uint64_t offset) {
  const uint64_t index = offset / kViewBytes;
  if (index >= views_.size()) views_.resize(index + 1);
  sys::Mapping& view = views_[index];
  if (view.data() == nullptr) {
    view = sys::Mapping(file_.fd(), index * kViewBytes, kViewBytes);
    // The kernel's own read-around would cache pages that nobody counts.
    sys::raw_madvise(view.data(), kViewBytes, MADV_RANDOM);
  }
  return view.data() + offset % kViewBytes;
}

// A strip that we remember may since have been evicted or freed and used again, so it is always counted.
void SpillRecords::enter(uint64_t strip_end) {
  const SpillRange strip{strip_end - kStripBytes, kStripBytes};
  if (file_.count_cached(strip)) file_.start_reading(strip);
  if (std::find(strip_ends_.begin(), strip_ends_.end(), strip_end) != strip_ends_.end()) return;
  const uint64_t left = std::exchange(strip_ends_[oldest_], strip_end);
  oldest_ = (oldest_ + 1) % kStrips;
  unmap(left);
}

void SpillRecords::unmap(uint64_t strip_end) {
  if (strip_end == 0) return;
  const SpillRange strip{strip_end - kStripBytes, kStripBytes};
  sys::raw_madvise(mapped(strip.offset), strip.bytes, MADV_DONTNEED);
  behind_.passed(strip);
}

}  // namespace bdmpi
