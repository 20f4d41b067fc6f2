#include "libbdmpi/heap/mappings.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "common/linux.hpp"
#include "libbdmpi/heap/children.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/page_map.hpp"

namespace bdmpi::heap {
namespace {

using Lock = std::unique_lock<std::mutex>;

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kPlain = MAP_PRIVATE | MAP_ANONYMOUS;

// A huge page costs 2 MiB for one touched byte, so small mappings and a small heap do without.
constexpr uint64_t kSmallestHugeMapping = kExtentBytes + kPageBytes;
constexpr uint64_t kSharedExtentsBeforeHuge = 8;

void* refuse(int error) {
  errno = error;
  return MAP_FAILED;
}

uint64_t pages_for(size_t bytes) { return bytes / kPageBytes + (bytes % kPageBytes != 0 ? 1 : 0); }

uint64_t unbacked_bytes(const Space& space, Pages pages) {
  uint64_t bytes = 0;
  space.for_each_backed(pages.extents_around(), Backing::kNone,
                        [&](Pages run, Traits) { bytes += run.bytes(); });
  return bytes;
}

// Asks the master for the room that `pages` would need. True if the lock was released meanwhile.
bool ask_for_room(Space& space, Lock& lock, Pages pages) {
  const uint64_t bytes = unbacked_bytes(space, pages);
  if (bytes == 0 || !space.master().is_forked_child())
    return bytes != 0 && space.master().ask_for_room(bytes, lock);
  keep_pace_before_growing(lock);
  return true;
}

int back(Space& space, Pages extents, Traits traits) {
  static bool warned = false;
  if (extents.empty()) return 0;
  if (traits.backing == Backing::kFile) {
    if (const int error = space.extend_file(extents)) {
      if (!std::exchange(warned, true)) {
        space.master().warn("is refused memory: %s", space.master().explain(error, extents.bytes()).data());
      }
      return error;
    }
  }
  return space.remap(extents, traits);
}

void release_empty_extents(Space& space, Pages pages) {
  for (uint64_t index = pages.first_extent(); index < pages.end_extent(); ++index) {
    const uint64_t first = index;
    while (index < pages.end_extent() && space.table()[index].used_pages == 0 &&
           space.table()[index].traits.backing != Backing::kNone) {
      ++index;
    }
    if (index > first) space.remap({first * kExtentPages, index * kExtentPages}, Traits{});
  }
}

// Puts `pages` to use. New extents are anonymous while the allowance lasts, and else born in the file.
bool take(Space& space, Pages pages, Pages huge, bool must_be_anonymous = false) {
  const uint64_t bytes = unbacked_bytes(space, pages);
  const bool anonymous = bytes == 0 || must_be_anonymous || space.master().covers(bytes);
  if (!anonymous) make_way_for_file_pages(space);
  int error = 0;
  space.for_each_backed(pages.extents_around(), Backing::kNone, [&](Pages run, Traits traits) {
    traits.backing = anonymous ? Backing::kAnonymous : Backing::kFile;
    traits.protection = kReadWrite;
    const uint64_t split = std::clamp(huge.end, run.first, run.end);
    if (error == 0) error = back(space, {split, run.end}, traits);
    traits.grain = Grain::kExtent;
    if (error == 0) error = back(space, {run.first, split}, traits);
  });
  if (error != 0) {
    release_empty_extents(space, pages);
    return false;
  }
  space.table().mark_used(pages);
  return true;
}

Pages huge_part(const Space& space, Pages pages) {
  // It cannot ask for room, and with huge pages would outrun its ticks.
  if (space.master().is_forked_child()) return {};
  if (pages.bytes() >= kSmallestHugeMapping) return pages.whole_extents_within();
  if (pages.count() >= kExtentPages || unbacked_bytes(space, pages) == 0) return {};
  const auto extents = space.table().around(space.table().all());
  const auto shared = static_cast<uint64_t>(std::ranges::count(extents, true, &Extent::shared));
  return shared >= kSharedExtentsBeforeHuge ? pages.extents_around() : Pages{};
}

std::optional<Pages> take_anywhere(Space& space, Lock& lock, uint64_t count, bool sparse) {
  std::optional<Pages> pages = space.table().find(count);
  if (pages && ask_for_room(space, lock, *pages)) pages = space.table().find(count);
  if (!pages || !take(space, *pages, sparse ? Pages{} : huge_part(space, *pages))) return std::nullopt;
  space.table()[pages->first_extent()].begins_mapping = true;
  if (count < kExtentPages) space.table()[pages->first_extent()].shared = true;
  return pages;
}

// Makes pages that are in use plain zeros again, whatever the program did to them.
void reset(Space& space, Pages pages) {
  space.table().for_each_run(pages, [&](Pages run, Traits traits) {
    if (traits.backing == Backing::kNone) return;
    if (!traits.pinned && traits.protection == kReadWrite) return space.zero(run);
    if (pin(space, run))
      sys::raw_mmap(space.address_of(run.first), run.bytes(), kReadWrite, kPlain | MAP_FIXED | MAP_NORESERVE);
  });
}

void give_back(Space& space, Pages pages) {
  if (pages.empty()) return;
  space.table().mark_free(pages);
  release_empty_extents(space, pages);
  reset(space, pages);
}

// False if the kernel will not, as over a seam. It goes in two steps because older kernels unmap a fixed
// target before they look at the source, which would leave a hole in the reserved range.
bool hand_over(std::byte* data, uint64_t bytes, std::byte* target) {
  void* outside = sys::raw_mremap(data, bytes, bytes, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr);
  if (outside == MAP_FAILED) return false;
  if (sys::raw_mremap(outside, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, target) == MAP_FAILED) {
    copy_pages(target, static_cast<std::byte*>(outside), bytes);
    sys::raw_munmap(outside, bytes);
  }
  return true;
}

// Into fresh pages. Anonymous memory changes hands without a copy; holes in the file are not read.
void move_contents(Space& space, Pages from, uint64_t to) {
  while (!from.empty()) {
    const uint64_t count =
        std::min({from.count(), kExtentPages - from.first % kExtentPages, kExtentPages - to % kExtentPages});
    const Pages part{from.first, from.first + count};
    const Traits source = space.table()[part.first_extent()].traits;
    std::byte* data = space.address_of(part.first);
    std::byte* target = space.address_of(to);
    const uint64_t end = part.offset() + part.bytes();
    const bool done = source.backing == Backing::kFile
                          ? space.scratch().next_data(part.offset(), end) == end
                          : source.backing == Backing::kAnonymous && source.loan == 0 && !source.pinned &&
                                source.protection == kReadWrite &&
                                space.table()[to / kExtentPages].traits.backing == Backing::kAnonymous &&
                                hand_over(data, part.bytes(), target);
    if (!done && (source.pinned || source.protection == PROT_NONE))
      sys::raw_mprotect(data, part.bytes(), PROT_READ);
    if (!done) copy_pages(target, data, part.bytes());
    give_back(space, part);
    from.first += count;
    to += count;
  }
}

bool grow_in_place(Space& space, Lock& lock, Pages old, uint64_t count) {
  const Pages added{old.end, old.first + count};
  const auto available = [&] {
    return space.table().is_free(added) &&
           std::ranges::all_of(space.table().around(added), [](const Extent& extent) {
             return extent.traits.backing == Backing::kNone || extent.traits.protection == kReadWrite;
           });
  };
  if (!available() || (ask_for_room(space, lock, added) && !available())) return false;
  return take(space, added, count * kPageBytes >= kSmallestHugeMapping ? added.extents_around() : Pages{});
}

bool is_special(const Extent& extent) { return extent.foreign || extent.traits.protection != kReadWrite; }

// The table does not know the protections within a pinned extent. A mapping that can be resized has only one.
bool is_protected(Space& space, Pages mapping) {
  return space.table()[mapping.first_extent()].traits.pinned &&
         sys::raw_madvise(space.address_of(mapping.first), kPageBytes, MADV_POPULATE_WRITE) != 0;
}

// Paging leaves seams in plain memory, over which the kernel would not move it.
void* take_out_by_copy(Space& space, Pages old) {
  auto* copy =
      static_cast<std::byte*>(sys::raw_mmap(nullptr, old.bytes(), kReadWrite, kPlain | MAP_NORESERVE));
  for (uint64_t page = old.first; copy != MAP_FAILED && page < old.end; page += kExtentPages) {
    const Pages part{page, std::min(old.end, page + kExtentPages)};
    copy_pages(copy + (page - old.first) * kPageBytes, space.address_of(page), part.bytes());
    space.zero(part);
  }
  return copy;
}

// The kernel moves a mapping that the program has made special, and so keeps whatever is special about it. It
// goes in two steps because the reserved range must never have a hole. Fails with EFAULT when the kernel sees
// several mappings there.
void* move_out(Space& space, void* address, Pages old, size_t new_bytes, int flags, void* target) {
  const bool is_plain = std::ranges::none_of(space.table().around(old), [](const Extent& extent) {
    return is_special(extent) || extent.traits.pinned;
  });
  if (!pin(space, old)) return refuse(ENOMEM);
  void* outside = is_plain ? take_out_by_copy(space, old)
                           : sys::raw_mremap(address, old.bytes(), old.bytes(),
                                             MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr);
  if (outside == MAP_FAILED) return outside;
  void* moved = sys::raw_mremap(outside, old.bytes(), new_bytes, flags & ~MREMAP_DONTUNMAP, target);
  if (moved == MAP_FAILED) {
    const int error = errno;
    sys::raw_mremap(outside, old.bytes(), old.bytes(), MREMAP_MAYMOVE | MREMAP_FIXED, address);
    return refuse(error);
  }
  if ((flags & MREMAP_DONTUNMAP) == 0) give_back(space, old);
  return moved;
}

}  // namespace

void* map(size_t bytes, bool sparse) {
  Space& space = Space::get();
  Lock lock(space.mutex());
  const std::optional<Pages> pages = take_anywhere(space, lock, pages_for(bytes), sparse);
  return pages ? space.address_of(pages->first) : refuse(ENOMEM);
}

bool cede(void* address, size_t bytes) {
  Space& space = Space::get();
  const Lock lock(space.mutex());
  bool ceded = true;
  space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) {
    const Pages whole = pages.whole_extents_within();
    if (!whole.empty()) give_back(space, whole);
    ceded = ceded && take(space, pages, {}, true) && make_foreign(space, pages);
  });
  return ceded;
}

void* map_fixed(void* address, size_t bytes, int protection, int flags, int fd, long offset) {
  Space& space = Space::get();
  if ((flags & ~kFlagsWithoutEffect) == (kPlain | MAP_FIXED) && protection == kReadWrite) {
    const Lock lock(space.mutex());
    bool done = false;
    space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) {
      if (pages.count() != pages_for(bytes)) return;
      give_back(space, pages);
      done = take(space, pages, huge_part(space, pages));
    });
    if (done) return address;
  }
  if (!cede(address, bytes)) return refuse(ENOMEM);
  return sys::raw_mmap(address, bytes, protection, flags, fd, static_cast<uint64_t>(offset));
}

int unmap(void* address, size_t bytes) {
  Space& space = Space::get();
  const Lock lock(space.mutex());
  space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) { give_back(space, pages); });
  return 0;
}

void* resize(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target) {
  Space& space = Space::get();
  Lock lock(space.mutex());
  Pages old;
  space.for_each_part(address, old_bytes, Rounding::kOutward, [&](Pages pages) { old = pages; });
  const uint64_t count = pages_for(new_bytes);
  if (count == 0) return refuse(EINVAL);
  if (old.count() != pages_for(old_bytes) || !space.table().is_used(old)) return refuse(EFAULT);
  if ((flags & ~MREMAP_MAYMOVE) != 0) return move_out(space, address, old, new_bytes, flags, target);
  if (count <= old.count()) {
    give_back(space, {old.first + count, old.end});
    return address;
  }
  const bool plain = std::ranges::none_of(space.table().around(old), is_special) && !is_protected(space, old);
  if (plain && grow_in_place(space, lock, old, count)) return address;
  if ((flags & MREMAP_MAYMOVE) == 0) return refuse(ENOMEM);
  if (!plain) {
    void* moved = move_out(space, address, old, new_bytes, flags, target);
    // The seams are then ours, between extents, and the program sees one ordinary mapping.
    if (moved != MAP_FAILED || errno != EFAULT) return moved;
  }
  const std::optional<Pages> pages = take_anywhere(space, lock, count, false);
  if (!pages) return refuse(ENOMEM);
  const Pages whole = old.whole_extents_within();
  const int protection = whole.empty() ? kReadWrite : space.table()[whole.first_extent()].traits.protection;
  move_contents(space, old, pages->first);
  void* moved = space.address_of(pages->first);
  lock.unlock();
  if (protection != kReadWrite) protect(moved, pages->bytes(), protection);
  return moved;
}

int advise(void* address, size_t bytes, int advice) {
  Space& space = Space::get();
  const Lock lock(space.mutex());
  int error = 0;
  if (discards(advice)) {
    space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) { space.zero(pages); });
    return 0;
  }
  if (depends_on_backing(advice)) {
    space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) {
      if (!make_foreign(space, pages)) error = ENOMEM;
    });
  }
  if (error == 0) return sys::raw_madvise(address, bytes, advice);
  errno = error;
  return -1;
}

int protect(void* address, size_t bytes, int protection) {
  Space& space = Space::get();
  Lock lock(space.mutex());
  // An extent can be paged under any one protection, but not under several, nor as code.
  const bool is_code = (protection & ~kReadWrite) != 0;
  const auto for_each_to_pin = [&](auto visit) {
    const auto visit_if_changed = [&](Pages edge) {
      const auto differs = [&](const Extent& extent) { return extent.traits.protection != protection; };
      if (!edge.empty() && std::ranges::any_of(space.table().around(edge), differs)) visit(edge);
    };
    space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) {
      const Pages whole = pages.whole_extents_within();
      if (is_code) return visit(pages);
      if (whole.empty()) return visit_if_changed(pages);
      visit_if_changed({pages.first, whole.first});
      visit_if_changed({whole.end, pages.end});
    });
  };
  uint64_t in_file = 0;
  for_each_to_pin([&](Pages pages) {
    space.for_each_backed(pages.extents_around(), Backing::kFile,
                          [&](Pages run, Traits) { in_file += run.bytes(); });
  });
  if (in_file != 0) insist_on_room(space, lock, in_file);
  bool possible = true;
  for_each_to_pin([&](Pages pages) {
    possible = possible && (is_code ? make_foreign(space, pages) : pin(space, pages));
  });
  if (!possible) {
    errno = ENOMEM;
    return -1;
  }
  if (sys::raw_mprotect(address, bytes, protection) != 0) return -1;
  space.for_each_part(address, bytes, Rounding::kOutward, [&](Pages pages) {
    if (pages.whole_extents_within().empty()) return;
    for (Extent& extent : space.table().around(pages.whole_extents_within())) {
      if (extent.traits.backing != Backing::kNone)
        extent.traits.protection = static_cast<uint8_t>(protection);
    }
  });
  return 0;
}

}  // namespace bdmpi::heap
