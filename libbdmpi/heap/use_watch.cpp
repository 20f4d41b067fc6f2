#include "libbdmpi/heap/use_watch.hpp"

#include <sys/mman.h>

#include "common/linux.hpp"
#include "common/page_cache.hpp"
#include "libbdmpi/heap/memory_map.hpp"
#include "libbdmpi/heap/owners.hpp"
#include "libbdmpi/heap/page_map.hpp"

namespace bdmpi::heap {
namespace {

Duration all_looks;
Duration last_cost;

// A pinned extent cannot move, and a loan's pages are the spill file's.
bool is_watched(const Traits& traits) { return traits.backing != Backing::kNone && !traits.pinned; }

// Libraries lie above the heap, and are slow to list. So a little memory among them is seldom looked at.
uintptr_t end_of_look(Space& space) {
  static unsigned looks = 0;
  constexpr unsigned kLittle = 16;
  const uintptr_t heap_end = space.heap_start() + space.table().all().bytes();
  uint64_t all = 0;
  uint64_t above = 0;
  space.table().for_each_run(space.table().all(), [&](Pages run, Traits traits) {
    if (!is_watched(traits)) return;
    all += run.bytes();
    above += reinterpret_cast<uintptr_t>(space.address_of(run.first)) >= heap_end ? run.bytes() : 0;
  });
  return above != 0 && (looks++ % kLittle == 0 || above > all / kLittle) ? UINTPTR_MAX : heap_end;
}

void note_mapping(Space& space, const Mapping& mapping, Pages pages) {
  const uint64_t extents =
      std::max(mapping.range.bytes() / kExtentBytes, pages.end_extent() - pages.first_extent());
  const auto add = [&](uint16_t& count, uint64_t bytes) {
    count = static_cast<uint16_t>(
        std::min(count + round_up(bytes / kPageBytes, extents) / extents, kExtentPages));
  };
  for (Extent& extent : space.table().around(pages)) {
    add(extent.sighting.mapped, mapping.has_file && extent.traits.backing == Backing::kAnonymous
                                    ? mapping.anonymous_bytes
                                    : mapping.resident_bytes);
    add(extent.sighting.referenced, mapping.referenced_bytes);
    add(extent.sighting.dirty, mapping.dirty_bytes);
    extent.sighting.is_huge_page = mapping.huge_bytes != 0;
  }
}

// False if it found stripes in one mapping, and has parted them.
bool read_page_tables(Space& space, uintptr_t end) {
  for (Extent& extent : space.table().around(space.table().all())) {
    if (extent.sighting.mapped + extent.sighting.referenced != 0) extent.sighting = {};
  }
  bool were_apart = true;
  MemoryMap map(MemoryMap::Detail::kResidence);
  for (std::optional<Mapping> mapping; (mapping = map.next()) && mapping->range.first < end;) {
    if (mapping->resident_bytes == 0 || !space.holds(mapping->range)) continue;
    space.for_each_part(mapping->range, [&](Pages pages) {
      pages.end = std::min(pages.end, space.table().all().end);
      if (pages.empty()) return;
      note_mapping(space, *mapping, pages);
      const Traits traits = space.table()[pages.first_extent()].traits;
      if (is_watched(traits) && traits.backing == Backing::kAnonymous && traits.loan == 0)
        were_apart = !space.part_stripes(pages) && were_apart;
    });
  }
  return were_apart;
}

uint64_t cached_pages(Space& space, Pages extent) {
  if (const auto counts = cachestat(space.scratch().fd(), {extent.offset(), extent.bytes()}))
    return counts->cached;
  std::array<unsigned char, kExtentPages> cached{};
  mincore(space.address_of(extent.first), kExtentBytes, cached.data());
  return static_cast<uint64_t>(
      std::ranges::count_if(cached, [](unsigned char page) { return (page & 1U) != 0; }));
}

// A huge page hides how much of it is used. But buffers are often far larger than what is ever put in them,
// so of one that is used all the time, the pages that hold zeros are taken to be idle.
uint16_t pages_in_use(Space& space, uint64_t index) {
  constexpr uint64_t kPagesASample = 16;
  constexpr uint64_t kSampleBytes = 256;
  const Extent& extent = space.table()[index];
  const Sighting& seen = extent.sighting;
  if (!seen.is_huge_page || seen.referenced != kExtentPages || seen.mapped != kExtentPages ||
      !extent.use.is_reused() || (extent.traits.protection & PROT_READ) == 0)
    return seen.referenced;
  if (!space.may_convert()) return seen.referenced;  // Another thread may be unloading it with its library.
  uint64_t pages = 0;
  for (uint64_t page = 0; page < kExtentPages; page += kPagesASample)
    pages += is_zeros(space.address_of(index * kExtentPages + page), kSampleBytes) ? 0 : kPagesASample;
  return static_cast<uint16_t>(std::max<uint64_t>(pages, 1));
}

// Pages that are touched for the first time come from no disk.
void note_cached(Space& space, uint64_t index, uint64_t pages) {
  Extent& extent = space.table()[index];
  if (extent.was_evicted)
    owners::note_read(space, index, excess(pages * kPageBytes, extent.use.resident_bytes()));
  extent.use.note_resident(pages, space.last_look());
}

// The kernel reads around a fault, whatever the file has there.
void suspect_neighbours(Space& space, uint64_t index) {
  for (const uint64_t other : {index - 1, index + 1, index + 2}) {
    if (other < space.table().all().end_extent()) space.table()[other].may_be_cached = true;
  }
}

}  // namespace

Duration rank_clock() { return sys::cpu_time(CLOCK_PROCESS_CPUTIME_ID) - all_looks; }
Duration cost_of_look() { return last_cost; }

// If this fails, as before Linux 5.4, all that is in memory seems to be in use.
void clear_accessed_bits(Space& space, Pages pages) {
  space.table().for_each_run(pages, [&](Pages run, Traits) {
    sys::raw_madvise(space.address_of(run.first), run.bytes(), MADV_COLD);
  });
}

void count_resident(Space& space) {
  for (uint64_t index = 0; index < space.table().all().end_extent(); ++index) {
    Extent& extent = space.table()[index];
    const Pages pages = Pages::of_extent(index);
    if (extent.traits.backing != Backing::kFile) {
      if (std::exchange(extent.may_be_cached, false) && space.has_file())
        space.check(space.scratch().drop(pages.offset(), pages.bytes()), 0);
    } else if (std::exchange(extent.may_be_cached, false) || extent.planned) {
      const bool is_whole = extent.use.seen().mapped == kExtentPages;
      note_cached(space, index, is_whole ? kExtentPages : cached_pages(space, pages));
    }
  }
}

void look_at_use(Space& space) {
  const Duration began = sys::cpu_time(CLOCK_THREAD_CPUTIME_ID);
  const bool is_first = space.begin_look(rank_clock());
  const uintptr_t end = end_of_look(space);
  if (!read_page_tables(space, end) && is_first) read_page_tables(space, end);
  Pages used;
  for (uint64_t index = 0; index < space.table().all().end_extent(); ++index) {
    Extent& extent = space.table()[index];
    const Pages pages = Pages::of_extent(index);
    if (!is_watched(extent.traits) || reinterpret_cast<uintptr_t>(space.address_of(pages.first)) >= end)
      continue;
    extent.sighting.referenced = pages_in_use(space, index);
    const Sighting seen = extent.sighting;
    if (seen.referenced != 0) {
      if (used.end != pages.first) clear_accessed_bits(space, std::exchange(used, pages));
      used.end = pages.end;
    }
    if (extent.traits.backing != Backing::kFile) {
      extent.use.note_resident(seen.mapped, space.last_look());
    } else if (seen.mapped < extent.use.seen().mapped) {
      extent.may_be_cached = true;
    } else if (seen.mapped > extent.use.seen().mapped) {
      // A fault that reads a single page maps it, so there is nothing to count.
      if (extent.traits.grain == Grain::kPage) {
        const uint64_t resident = extent.use.resident_bytes() / kPageBytes;
        note_cached(space, index, std::max<uint64_t>(resident, seen.mapped));
      } else {
        extent.may_be_cached = true;
        suspect_neighbours(space, index);
      }
      if (extent.traits.grain == Grain::kExtent && seen.mapped == kExtentPages)
        space.scratch().note_whole_extent(seen.is_huge_page, space.master().scratch_folder());
    }
    extent.gained = static_cast<uint16_t>(excess(seen.mapped, extent.use.seen().mapped));
    extent.rewritten = extent.rewritten ||
                       (extent.traits.backing == Backing::kFile && seen.dirty != 0 && extent.was_evicted);
    if (extent.traits.backing == Backing::kFile) owners::note_dirty(space, index, seen.dirty * kPageBytes);
    extent.use.note_look(seen, space.last_look());
  }
  clear_accessed_bits(space, used);
  count_resident(space);
  last_cost = sys::cpu_time(CLOCK_THREAD_CPUTIME_ID) - began;
  all_looks += last_cost;
}

}  // namespace bdmpi::heap
