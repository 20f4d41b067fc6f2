#include "libbdmpi/heap/eviction.hpp"

#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/grain.hpp"
#include "libbdmpi/heap/owners.hpp"
#include "libbdmpi/heap/zeros.hpp"

namespace bdmpi::heap {
namespace {

uint64_t unmap_chosen(Space& space, TurnPlan& victims) {
  uint64_t bytes = 0;
  victims.size = 0;
  for (uint64_t index = 0; index < space.table().all().end_extent(); ++index) {
    Extent& extent = space.table()[index];
    if (extent.traits.backing != Backing::kFile || !std::exchange(extent.traits.chosen, false)) continue;
    if (!victims.append_extent(index)) continue;
    bytes += extent.use.resident_bytes();
    const Grain grain = grain_after_eviction(space, index);
    space.unmap_file_pages(Pages::of_extent(index));
    if (grain != extent.traits.grain) space.set_grain(Pages::of_extent(index), grain);
    owners::note_eviction(space, index);
    extent.use.note_eviction();
    if (!space.scratch().has_huge_pages()) space.advise_on_reading_on(index, true);
    extent.was_evicted = true;
    extent.may_be_cached = true;  // Until the master is seen to have dropped it.
  }
  return bytes;
}

uint64_t bytes_chosen(Space& space, Standpoint at) {
  uint64_t bytes = 0;
  for (const Extent& extent : space.table().around(space.table().all()))
    bytes += extent.traits.chosen ? at.is_running ? kExtentBytes : extent.use.resident_bytes() : 0;
  return bytes;
}

}  // namespace

Released evict(Space& space, Standpoint at, uint64_t bytes, Duration wait) {
  choose(space.table(), at, holdings_of(space.table(), at).furthest(bytes, wait));
  Released released{.at_once = cut_out_zeros(space)};
  released.listed = excess(unmap_chosen(space, space.master().account().victims), released.at_once);
  const uint64_t anonymous = bytes_chosen(space, at);
  if (anonymous == 0) return released;
  convert(space, space.table().all(), {.only_chosen = true});
  released.at_once += excess(anonymous, bytes_chosen(space, at));
  for (Extent& extent : space.table().around(space.table().all())) {
    if (extent.traits.chosen) extent.traits.chosen = false;
  }
  return released;
}

}  // namespace bdmpi::heap
