#include "libbdmpi/heap/conversion.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/heap/grain.hpp"
#include "libbdmpi/heap/kernel_use.hpp"
#include "libbdmpi/heap/owners.hpp"
#include "libbdmpi/heap/page_map.hpp"
#include "libbdmpi/heap/piece_hashes.hpp"
#include "libbdmpi/heap/side_stack.hpp"
#include "libbdmpi/heap/stillness.hpp"
#include "libbdmpi/heap/thread_hold.hpp"

namespace bdmpi::heap {
namespace {

// Memory is given back after each batch, and the disk's queue runs dry only between batches.
constexpr uint64_t kBatchExtents = 16;

// Writing a few pages of zeros is cheaper than a second request.
constexpr uint64_t kBridgedPages = 8;

const char* obstacle = nullptr;

// Those of `candidates` that are not zeros.
PageSet pages_with_data(const std::byte* extent, PageSet candidates) {
  for (uint64_t page = 0; page < kExtentPages; ++page) {
    if (candidates[page] && is_zeros(extent + page * kPageBytes, kPageBytes)) candidates.reset(page);
  }
  return candidates;
}

// Starts writing these pages. Returns the bytes that will be written.
uint64_t write_extent(ScratchFile& file, const std::byte* data, uint64_t index, const PageSet& pages) {
  uint64_t written = 0;
  for (uint64_t first = 0; first < kExtentPages; ++first) {
    if (!pages[first]) continue;
    uint64_t last = first;
    for (uint64_t page = first + 1; page < kExtentPages && page <= last + kBridgedPages; ++page) {
      if (pages[page]) last = page;
    }
    const uint64_t bytes = (last + 1 - first) * kPageBytes;
    file.start_write(data + first * kPageBytes, bytes, index * kExtentBytes + first * kPageBytes);
    written += bytes;
    first = last;
  }
  return written;
}

void make_readable(Space& space, Pages run, Traits traits) {
  if ((traits.protection & PROT_READ) == 0)
    sys::raw_mprotect(space.address_of(run.first), run.bytes(), PROT_READ);
}

// Writes some extents, of each the pages that `pages_of(index)` names. Returns the bytes. Only extents that
// hold something are given disk space.
template <class PagesOf>
uint64_t write_batch(Space& space, ScratchFile& file, Pages batch, PagesOf pages_of) {
  uint64_t written = 0;
  for (uint64_t index = batch.first_extent(); index < batch.end_extent(); ++index) {
    const PageSet pages = pages_of(index);
    if (pages.none()) continue;
    if (!space.table()[index].is_stored) {
      space.check(file.reserve(index * kExtentBytes, kExtentBytes),
                  std::max<uint64_t>(batch.bytes(), space.master().account().anonymous_mapped));
    }
    const uint64_t bytes = write_extent(file, space.address_of(index * kExtentPages), index, pages);
    owners::note_written(space, index, bytes);
    written += bytes;
  }
  space.check(file.finish_transfers(), batch.bytes());
  return written;
}

// The pages of an extent that differ from what the file has. Pieces that have become zeros are cut out of it.
PageSet changed_pages(Space& space, uint64_t index) {
  constexpr uint64_t kPiecePages = kPieceBytes / kPageBytes;
  PageSet changed;
  bool any = false;
  for (uint64_t piece = 0; piece < kExtentPieces; ++piece) {
    if (!has_piece_changed(space, index, piece)) continue;
    any = true;
    const std::byte* data = space.address_of(index * kExtentPages) + piece * kPieceBytes;
    if (is_zeros(data, kPieceBytes)) {
      space.check(space.scratch().discard(index * kExtentBytes + piece * kPieceBytes, kPieceBytes),
                  kPieceBytes);
    } else {
      for (uint64_t page = 0; page < kPiecePages; ++page) changed.set(piece * kPiecePages + page);
    }
  }
  // Storing what was there cannot be told from not storing, except by leaving it to the file now and then.
  // That is first tried at once, since much data is stored to only while it is being set up.
  constexpr uint8_t kMostTimesUnchanged = 16;
  Extent& extent = space.table()[index];
  extent.times_unchanged = any ? 0 : static_cast<uint8_t>((extent.times_unchanged + 1) % kMostTimesUnchanged);
  extent.rewritten = any || (extent.rewritten && extent.times_unchanged != 1);
  return changed;
}

// Returns the touched bytes that it gave up.
uint64_t convert_batch(Space& space, const PageMap& page_map, Pages batch, Traits traits) {
  space.check(space.extend_file(batch), batch.bytes());
  make_readable(space, batch, traits);
  uint64_t touched = 0;
  space.master().account().converted_bytes += write_batch(space, space.scratch(), batch, [&](uint64_t index) {
    const std::byte* data = space.address_of(index * kExtentPages);
    PageSet present = page_map.present(data);
    touched += present.count() * kPageBytes;
    // Filling an extent that left while it was empty is no sign that it will be stored to again.
    if (present.any()) space.table()[index].was_evicted = true;
    if (space.table()[index].is_stored) return changed_pages(space, index);
    return pages_with_data(data, traits.initialized ? present.set() : present);
  });
  traits.backing = Backing::kFile;
  for (uint64_t index = batch.first_extent(); index < batch.end_extent(); ++index) {
    traits.grain = grain_after_eviction(space, index);
    // The kernel may have read it along with a neighbour while the rank had its own copy.
    if (space.table()[index].is_stored) space.table()[index].may_be_cached = true;
    space.check(space.remap(Pages::of_extent(index), traits), batch.bytes());
  }
  return touched;
}

// A loan that has not been written to has only the spill file's pages.
bool kernel_uses(Space& space, PinProbe& probe, Pages extent, Traits traits) {
  std::byte* address = space.address_of(extent.first);
  if (traits.loan != 0) return PageMap().any_private(address);
  if ((traits.protection & PROT_WRITE) != 0) return probe.is_pinned(address);
  if (sys::raw_mprotect(address, kExtentBytes, PROT_READ | PROT_WRITE) != 0) return true;
  const bool pinned = probe.is_pinned(address);
  space.check(sys::raw_mprotect(address, kExtentBytes, traits.protection) == 0 ? 0 : errno, 0);
  return pinned;
}

// A file's page that the kernel holds for I/O cannot be dropped. Nor can those that threads write to even
// now, or any in a scratch folder in RAM, so for them there is no telling.
bool file_io_settles(Space& space, Pages extent) {
  constexpr Duration kPatience = std::chrono::seconds(10);
  if (space.table()[extent.first_extent()].traits.in_use || sys::is_in_ram(space.master().scratch_folder()))
    return true;
  for (const Instant deadline = Clock::now() + kPatience; Clock::now() < deadline;) {
    space.unmap_file_pages(extent);
    space.check(space.scratch().drop(extent.offset(), extent.bytes()), extent.bytes());
    std::array<unsigned char, kExtentPages> cached{};
    if (mincore(space.address_of(extent.first), kExtentBytes, cached.data()) != 0) return false;
    if (std::ranges::none_of(cached, [](unsigned char page) { return (page & 1U) != 0; })) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

// The copy takes the extent's place in one step, on another stack, since this thread's may be in the extent.
bool bring_back_extent(Space& space, Pages extent, Traits traits) {
  static constinit SideStack stack;
  if (!stack.prepare()) return false;
  void* copy = sys::raw_mmap(nullptr, kExtentBytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
  if (copy == MAP_FAILED) return false;
  sys::raw_madvise(copy, kExtentBytes, MADV_NOHUGEPAGE);
  std::byte* address = space.address_of(extent.first);
  const uint64_t end = extent.offset() + kExtentBytes;
  const bool is_hole =
      traits.backing == Backing::kFile && space.scratch().next_data(extent.offset(), end) == end;
  make_readable(space, extent, traits);
  space.note_written_loans(extent);
  stack.run([=] {
    if (!is_hole) copy_pages(static_cast<std::byte*>(copy), address, kExtentBytes);
    if (sys::raw_mprotect(copy, kExtentBytes, traits.protection) != 0 ||
        sys::raw_mremap(copy, kExtentBytes, kExtentBytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) ==
            MAP_FAILED) {
      Space::get().master().fail("cannot take its memory back from the scratch file: %s",
                                 sys::error_text(errno));
    }
  });
  traits.backing = Backing::kAnonymous;
  space.record(extent, traits);
  return true;
}

bool convert_while_still(Space& space, Pages pages, ConversionGoal goal, bool kernel_may_use_pages) {
  std::optional<PinProbe> probe;
  if (kernel_may_use_pages) probe.emplace();
  // A direct write makes the kernel copy each page that is shared with a child, which takes memory.
  const uint64_t most_extents = probe || space.children().any_child() ? 1 : kBatchExtents;
  const PageMap page_map;
  uint64_t released = 0;
  const auto missing = [&] {
    return std::max(excess(goal.release, released),
                    excess(space.master().account().anonymous_mapped, goal.mapped_limit));
  };
  const auto is_huge = [](Traits traits) { return traits.grain == Grain::kExtent; };
  // The longest run goes first, since large arrays tend to be only read. Small allocations go last: stdio's
  // buffers and malloc's own tables, which every turn touches, are there.
  while (missing() > 0) {
    const bool spare =
        goal.release != UINT64_MAX && space.master().account().anonymous_mapped <= goal.mapped_limit;
    Pages run;
    Traits traits{};
    space.for_each_backed(pages.extents_around(), Backing::kAnonymous, [&](Pages other, Traits its) {
      if (goal.only_chosen && !its.chosen) return;
      const bool better = is_huge(its) ? !is_huge(traits) || other.count() > run.count() : !is_huge(traits);
      if (!its.pinned && !its.in_use && (!its.spared || !spare) && better) run = other, traits = its;
    });
    if (!is_huge(traits) && released > 0 && missing() < kExtentBytes) break;
    if (run.empty()) return false;
    while (!run.empty() && missing() > 0) {
      const uint64_t extents = std::min(most_extents, (missing() - 1) / kExtentBytes + 1);
      const Pages batch{run.end - std::min(run.count(), extents * kExtentPages), run.end};
      run.end = batch.first;
      if (probe && kernel_uses(space, *probe, batch, traits)) {
        obstacle = kHeldForIo;
        space.table()[batch.first_extent()].traits.in_use = true;
      } else {
        released += convert_batch(space, page_map, batch, traits);
      }
    }
  }
  return true;
}

}  // namespace

const char* obstacle_to_conversion() { return obstacle; }

void pause_conversions(Space& space, const char* what) {
  space.pause_conversions();
  obstacle = what;
}

bool convert(Space& space, Pages pages, ConversionGoal goal) {
  if (!space.may_convert()) return false;
  obstacle = nullptr;
  bool met = false;
  if (const char* what = with_program_still(
          space, [&](bool may_use) { met = convert_while_still(space, pages, goal, may_use); }))
    obstacle = what;
  return met;
}

// A rank that is refused room while it fills most of it is larger than the budget. Its file pages will need
// that room, and the kernel can take back only those. After MPI_Init the master sees to that.
void make_way_for_file_pages(Space& space) {
  if (space.master().node() != nullptr) return;
  if (proc::memory_of(getpid()).anonymous > space.master().account().anonymous_limit / 2)
    convert(space, space.table().all(), {.release = 0, .mapped_limit = kSmallHeapBytes});
}

void convert_loans(Space& space) {
  if (!space.loans().any_mapped()) return;
  space.table().for_each_run(space.table().all(), [&](Pages run, Traits traits) {
    if (traits.loan != 0) convert(space, run, {});
  });
  space.table().for_each_run(space.table().all(), [&](Pages run, Traits traits) {
    if (traits.loan != 0) bring_back(space, run);
  });
}

bool bring_back(Space& space, Pages pages) {
  std::optional<ThreadHold> hold;
  bool may_have_io = false;
  for (uint64_t index = pages.first_extent(); index < pages.end_extent(); ++index) {
    const Traits traits = space.table()[index].traits;
    if (traits.backing == Backing::kAnonymous && traits.loan == 0 && !traits.pinned)
      space.join_stripes(Pages::of_extent(index));
    if (traits.backing != Backing::kFile && traits.loan == 0) continue;
    if (!hold) {
      hold.emplace();
      may_have_io = kernel_may_use_pages(space.scratch().io_context());
      if (!ThreadHold::complete() || (may_have_io && !io_uring_settles())) return false;
      if (may_have_io) mark_what_threads_use(space);
    }
    if (may_have_io && traits.backing == Backing::kFile && !file_io_settles(space, Pages::of_extent(index)))
      return false;
    if (!bring_back_extent(space, Pages::of_extent(index), traits)) return false;
  }
  return true;
}

bool pin(Space& space, Pages pages) {
  if (!bring_back(space, pages)) return false;
  for (Extent& extent : space.table().around(pages))
    extent.traits.pinned = extent.traits.backing != Backing::kNone;
  return true;
}

bool make_foreign(Space& space, Pages pages) {
  for (Extent& extent : space.table().around(pages)) extent.foreign = true;
  return pin(space, pages);
}

ScratchFile copy_file(Space& space) {
  ScratchFile copy = space.scratch();  // For its I/O context.
  space.check(copy.open(space.master().scratch_folder()), 0);
  space.check(copy.extend(space.scratch().size()), 0);
  space.for_each_backed(space.table().all(), Backing::kFile, [&](Pages run, Traits traits) {
    make_readable(space, run, traits);
    for (Pages batch{run.first, run.first}; (batch.first = batch.end) < run.end;) {
      batch.end = std::min(run.end, batch.first + kBatchExtents * kExtentPages);
      write_batch(space, copy, batch, [&](uint64_t index) {
        const uint64_t end = (index + 1) * kExtentBytes;
        if (space.scratch().next_data(index * kExtentBytes, end) == end) return PageSet();
        return pages_with_data(space.address_of(index * kExtentPages), PageSet().set());
      });
      space.check(space.remap(batch, traits), batch.bytes());
      space.check(space.scratch().drop(batch.offset(), batch.bytes()), batch.bytes());
    }
  });
  return copy;
}

}  // namespace bdmpi::heap
