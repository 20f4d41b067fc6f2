#include "common/store/spill_cache.hpp"

#include <algorithm>

namespace bdmpi {
namespace {

constexpr uint64_t kTrimAheadBytes = 16 * kMiB;

uint64_t overshoot(const SpillFile& file) {
  return excess(file.state().spill_cached_bytes.load(), file.state().spill_cache_limit.load());
}

}  // namespace

// Low offsets are handed out first, so the highest tend to be the last to be read.
void trim_spill_cache(Segment& segment) {
  const SpillFile file(segment);
  for (uint64_t end = file.state().spill_end; end > 0 && overshoot(file) > 0; end -= kSpillExtentBytes) {
    const SpillRange extent{end - kSpillExtentBytes, kSpillExtentBytes};
    if (!file.any_cached(extent)) continue;
    // What must go next is written meanwhile.
    const uint64_t ahead = std::min({excess(overshoot(file), extent.bytes), kTrimAheadBytes, extent.offset});
    file.start_writing({extent.offset - ahead, ahead + extent.bytes});
    file.evict(extent);
  }
}

void check_spill_file(Segment& segment) {
  if (const SpillFile file(segment); file.state().spill_end != 0) file.check_write_back();
}

void DropBehind::passed(SpillRange range) {
  if (overshoot(file_) == 0) {
    waiting_.clear();
    waiting_bytes_ = 0;
    return;
  }
  if (!file_.any_cached(range)) return;
  file_.start_writing(range);

  // Neighbours are evicted together: that is fewer calls, and a folio is dropped only if all of it is named.
  waiting_bytes_ += range.bytes;
  if (!waiting_.empty() && waiting_.back().end() <= range.offset &&
      range.offset - waiting_.back().end() <= range.bytes &&
      waiting_.back().offset / kSpillExtentBytes == range.offset / kSpillExtentBytes) {
    waiting_bytes_ += range.offset - waiting_.back().end();
    waiting_.back().bytes = range.end() - waiting_.back().offset;
  } else {
    waiting_.push_back(range);
  }

  constexpr size_t kMaxRanges = 256;
  while (!waiting_.empty() &&
         (waiting_bytes_ > kLagBytes || waiting_.size() > kMaxRanges || overshoot(file_) > kSlackBytes)) {
    const SpillRange oldest = waiting_.front();
    waiting_.erase(waiting_.begin());
    waiting_bytes_ -= oldest.bytes;
    file_.evict(oldest);
  }
}

}  // namespace bdmpi
