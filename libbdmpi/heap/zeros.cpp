#include "libbdmpi/heap/zeros.hpp"

#include <sys/mman.h>

#include "libbdmpi/heap/page_map.hpp"
#include "libbdmpi/heap/stillness.hpp"

namespace bdmpi::heap {
namespace {

// Making a hole takes about as long as writing this much.
constexpr uint64_t kShortestHole = 128 * kKiB;

// Reading a page that is not in memory would cost more than it could save.
bool is_candidate(const Extent& extent) {
  const Traits& traits = extent.traits;
  return traits.chosen && traits.backing == Backing::kFile && !traits.in_use &&
         (traits.protection & PROT_READ) != 0 && (extent.rewritten || !extent.was_evicted) &&
         extent.use.resident_bytes() == kExtentBytes;
}

// Calls `visit(offset, bytes)` for each run, until it returns true. Returns whether it did.
template <class Visit>
bool find_zeros(Space& space, Visit visit) {
  for (uint64_t index = 0; index < space.table.all().end_extent(); ++index) {
    if (!is_candidate(space.table[index])) continue;
    const std::byte* data = space.address_of(index * kExtentPages);
    for (uint64_t first = 0, end = 0; first < kExtentBytes; first = end += kShortestHole) {
      while (end < kExtentBytes && is_zeros(data + end, kShortestHole)) end += kShortestHole;
      if (end > first && visit(index * kExtentBytes + first, end - first)) return true;
    }
  }
  return false;
}

}  // namespace

uint64_t cut_out_zeros(Space& space) {
  if (space.conversions_paused > 0 || !find_zeros(space, [](uint64_t, uint64_t) { return true; })) return 0;
  uint64_t cut = 0;
  with_program_still(space, [&](bool kernel_may_use_pages) {
    if (kernel_may_use_pages) return;
    find_zeros(space, [&](uint64_t offset, uint64_t bytes) {
      space.check(space.scratch.discard(offset, bytes), bytes);
      cut += bytes;
      return false;
    });
  });
  return cut;
}

}  // namespace bdmpi::heap
