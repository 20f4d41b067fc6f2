#include "common/store/spill_payloads.hpp"

#include <algorithm>
#include <bit>

namespace bdmpi {
namespace {

// The part of [offset, end) that lies in offset's extent. The cache is accounted for after each such piece.
SpillRange piece_at(uint64_t offset, uint64_t end) {
  return {offset, std::min(end, round_down(offset, kSpillExtentBytes) + kSpillExtentBytes) - offset};
}

bool shares_extent(uint64_t bytes) { return bytes <= kSpillExtentBytes / 2; }

}  // namespace

// The kernel aligns a folio to its size, so a payload is aligned to the largest that it fills.
SpillRange SpillPayloads::allocate(uint64_t bytes) {
  const uint64_t pages = round_up(bytes, kPageBytes);
  const uint64_t offset = shares_extent(bytes) ? open_.cut(pages, std::bit_floor(pages)) : file_.claim(bytes);
  file_.state().spill_live_bytes += bytes;
  file_.state().spilled_bytes += bytes;
  return {offset, bytes};
}

// Leaving an extent as its last user punches it. One punch for a whole run is cheaper, and leaves those
// nothing to do.
void SpillPayloads::free(SpillRange payload) {
  if (payload.bytes > kSpillExtentBytes || file_.users(payload.offset) > 1) file_.punch(payload);
  for (uint64_t at = payload.offset; at < payload.end(); at += kSpillExtentBytes) file_.leave(at);
  file_.state().spill_live_bytes -= payload.bytes;
}

void SpillPayloads::write(SpillRange range, const std::byte* data, bool huge) {
  for (uint64_t at = range.offset; at < range.end();) {
    const SpillRange piece = piece_at(at, range.end());
    if (huge && piece.bytes < kSpillExtentBytes) file_.cache_as_huge_page(round_down(at, kSpillExtentBytes));
    file_.write(piece, data + (at - range.offset), range.end() - at);
    if (file_.count_cached(piece)) behind_.passed(piece);
    at = piece.end();
  }
}

void SpillPayloads::read(SpillRange range, std::byte* data) {
  for (uint64_t at = range.offset; at < range.end();) {
    const SpillRange piece = piece_at(at, range.end());
    const SpillRange next = piece_at(piece.end(), range.end());
    if (next.bytes != 0 && !file_.any_cached(next)) {
      if (at == range.offset) file_.start_reading(piece);
      file_.start_reading(next);
    }
    file_.read(piece, data + (at - range.offset));
    if (file_.count_cached(piece)) behind_.passed(piece);
    at = piece.end();
  }
  if (checks_reads_) file_.check_write_back();
}

}  // namespace bdmpi
