#include "libbdmpi/heap/conversion.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "libbdmpi/heap/page_map.hpp"
#include "libbdmpi/heap/thread_hold.hpp"

namespace bdmpi::heap {
namespace {

// Memory is given back after each batch, and the disk's queue runs dry only between batches.
constexpr uint64_t kBatchExtents = 16;

// Writing a few pages of zeros is cheaper than a second request.
constexpr uint64_t kBridgedPages = 8;

// Starts writing those of `candidates` that are not zeros. Returns the bytes that will be written.
uint64_t write_extent(Space& space, uint64_t index, PageSet candidates) {
  const std::byte* data = space.address_of(index * kExtentPages);
  const auto has_data = [&](uint64_t page) {
    return candidates[page] && !is_zero_page(data + page * kPageBytes);
  };
  uint64_t written = 0;
  for (uint64_t first = 0; first < kExtentPages; ++first) {
    if (!has_data(first)) continue;
    uint64_t last = first;
    for (uint64_t page = first + 1; page < kExtentPages && page <= last + kBridgedPages; ++page) {
      if (has_data(page)) last = page;
    }
    const uint64_t bytes = (last + 1 - first) * kPageBytes;
    space.scratch.start_write(data + first * kPageBytes, bytes, index * kExtentBytes + first * kPageBytes);
    written += bytes;
    first = last;
  }
  return written;
}

void make_readable(Space& space, Pages run, Traits traits) {
  if ((traits.protection & PROT_READ) == 0)
    sys::raw_mprotect(space.address_of(run.first), run.bytes(), PROT_READ);
}

void check(Space& space, int error, uint64_t bytes) {
  if (error != 0) space.master.fail("cannot be paged out: %s", space.master.explain(error, bytes).data());
}

// Returns the touched bytes that it gave up.
uint64_t convert_batch(Space& space, const PageMap& page_map, Pages batch, Traits traits) {
  check(space, space.reserve_in_file(batch), space.master.account().anonymous_mapped);
  make_readable(space, batch, traits);
  uint64_t touched = 0;
  for (uint64_t index = batch.first_extent(); index < batch.end_extent(); ++index) {
    PageSet present = page_map.present(space.address_of(index * kExtentPages));
    touched += present.count() * kPageBytes;
    space.master.account().converted_bytes +=
        write_extent(space, index, traits.initialized ? present.set() : present);
  }
  check(space, space.scratch.finish_writes(), batch.bytes());
  traits.backing = Backing::kFile;
  // Writing to a file through small pages takes a slow fault for each, in every turn.
  traits.huge = traits.huge || (touched == batch.bytes() &&
                                std::ranges::none_of(space.table.around(batch), &Extent::shared));
  check(space, space.remap(batch, traits), batch.bytes());
  return touched;
}

// A stack grows down from the address that was seen, and thread-local storage lies below it too.
void pin_stacks(Space& space) {
  constexpr uint64_t kReach = 256 * kKiB;
  for (const void* address : ThreadHold::live_addresses()) {
    if (!space.holds(address, 1)) continue;
    space.for_each_part(static_cast<const std::byte*>(address) - kReach, 2 * kReach, Rounding::kOutward,
                        [&](Pages pages) {
                          for (Extent& extent : space.table.around(pages)) {
                            if (extent.traits.backing == Backing::kAnonymous) extent.traits.pinned = true;
                          }
                        });
  }
}

bool holds_own_stack(const std::byte* extent) {
  constexpr uintptr_t kReach = 16 * kKiB;
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return frame - reinterpret_cast<uintptr_t>(extent) < kExtentBytes + kReach;
}

// The extent is zeros for a moment, so the caller must not be running on it.
bool bring_back(Space& space, Pages extent, Traits traits) {
  if (holds_own_stack(space.address_of(extent.first))) return false;
  void* copy = sys::raw_mmap(nullptr, kExtentBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
  if (copy == MAP_FAILED) return false;
  const auto copy_data = [](std::byte* to, const std::byte* from) {
    for (uint64_t at = 0; at < kExtentBytes; at += kPageBytes) {
      if (!is_zero_page(from + at)) std::memcpy(to + at, from + at, kPageBytes);
    }
  };
  std::byte* address = space.address_of(extent.first);
  make_readable(space, extent, traits);
  copy_data(static_cast<std::byte*>(copy), address);
  const uint8_t protection = std::exchange(traits.protection, PROT_READ | PROT_WRITE);
  traits.backing = Backing::kAnonymous;
  traits.huge = false;
  const bool done = space.remap(extent, traits) == 0;
  if (done) copy_data(address, static_cast<std::byte*>(copy));
  sys::raw_mprotect(address, kExtentBytes, protection);
  space.table[extent.first_extent()].traits.protection = protection;
  sys::raw_munmap(copy, kExtentBytes);
  return done;
}

}  // namespace

bool is_zero_page(const std::byte* page) {
  return page[0] == std::byte{0} && std::memcmp(page, page + 1, kPageBytes - 1) == 0;
}

void convert(Space& space, Pages pages, ConversionGoal goal) {
  static bool warned = false;
  const ThreadHold hold;
  if (!hold.complete()) {
    if (!std::exchange(warned, true)) {
      space.master.warn("stays in memory, which may overrun the budget: one of its threads blocks SIGURG");
    }
    return;
  }
  pin_stacks(space);

  const PageMap page_map;
  uint64_t released = 0;
  const auto missing = [&] {
    return std::max(excess(goal.release, released),
                    excess(space.master.account().anonymous_mapped, goal.mapped_limit));
  };
  // The longest run goes first, since large arrays tend to be only read. Small allocations go last: stdio's
  // buffers and malloc's own tables, which every turn touches, are there.
  while (missing() > 0) {
    const bool spare =
        goal.release != UINT64_MAX && space.master.account().anonymous_mapped <= goal.mapped_limit;
    Pages run;
    Traits traits{};
    space.for_each_backed(pages.extents_around(), Backing::kAnonymous, [&](Pages other, Traits its) {
      const bool better = its.huge ? !traits.huge || other.count() > run.count() : !traits.huge;
      if (!its.pinned && (!its.spared || !spare) && better) run = other, traits = its;
    });
    if (run.empty() || (!traits.huge && released > 0 && missing() < kExtentBytes)) return;
    while (!run.empty() && missing() > 0) {
      const uint64_t extents = std::min(kBatchExtents, (missing() - 1) / kExtentBytes + 1);
      const uint64_t count = std::min(run.count(), extents * kExtentPages);
      run.end -= count;
      released += convert_batch(space, page_map, {run.end, run.end + count}, traits);
    }
  }
}

void convert_loans(Space& space) {
  if (!space.loans.any_mapped()) return;
  space.table.for_each_run(space.table.all(), [&](Pages run, Traits traits) {
    if (traits.loan != 0) convert(space, run, {});
  });
  space.table.for_each_run(space.table.all(), [&](Pages run, Traits traits) {
    if (traits.loan != 0 && traits.pinned) pin(space, run);
  });
}

bool pin(Space& space, Pages pages) {
  for (uint64_t index = pages.first_extent(); index < pages.end_extent(); ++index) {
    Traits& traits = space.table[index].traits;
    if (traits.backing == Backing::kFile || traits.loan != 0) {
      const ThreadHold hold;
      if (!hold.complete() || !bring_back(space, Pages::of_extent(index), traits)) return false;
    }
    if (traits.backing != Backing::kNone) traits.pinned = true;
  }
  return true;
}

void move_to_new_file(Space& space) {
  ScratchFile old = space.scratch;
  check(space, space.scratch.open(space.master.scratch_folder()), 0);
  space.for_each_backed(space.table.all(), Backing::kFile, [&](Pages run, Traits traits) {
    check(space, space.scratch.reserve(run.offset(), run.bytes()), run.bytes());
    make_readable(space, run, traits);
    while (!run.empty()) {
      const Pages batch{run.first, std::min(run.end, run.first + kBatchExtents * kExtentPages)};
      for (uint64_t index = batch.first_extent(); index < batch.end_extent(); ++index) {
        const uint64_t end = (index + 1) * kExtentBytes;
        if (old.next_data(index * kExtentBytes, end) < end) write_extent(space, index, PageSet().set());
      }
      check(space, space.scratch.finish_writes(), batch.bytes());
      check(space, space.remap(batch, traits), batch.bytes());
      old.drop(batch.offset(), batch.bytes());
      run.first = batch.end;
    }
  });
  space.announce_scratch();
  old.close();
}

}  // namespace bdmpi::heap
