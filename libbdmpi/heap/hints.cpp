#include "libbdmpi/heap/hints.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/kernel_use.hpp"
#include "libbdmpi/heap/pager.hpp"

namespace bdmpi::heap {
namespace {

// Below this, the system calls cost more than the I/O that they save.
constexpr size_t kSmallestOverwrite = 256 * kKiB;

// Calls `act(space, pages)` under the lock for each managed part of the range.
template <class Act>
void on_range(const void* address, size_t bytes, Rounding rounding, Act act) {
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex());
  if (bytes != 0) space.for_each_part(address, bytes, rounding, [&](Pages pages) { act(space, pages); });
}

template <class Act>
void on_everything(Act act) {
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex());
  act(space, space.table().all());
}

// A pinned extent may hold a mapping of one of the program's files, whose contents are not ours to drop.
// A registered buffer must keep its pages.
void discard_pages(Space& space, Pages pages) {
  if (may_have_registered_buffers()) return;
  space.table().for_each_run(pages, [&](Pages run, Traits traits) {
    if (!traits.pinned) space.zero(run);
  });
}

// Extents that hold nothing need no file. As anonymous memory they fill faster, and are not read ahead.
void discard_and_leave_file(Space& space, Pages pages) {
  space.for_each_backed(pages.whole_extents_within(), Backing::kFile, [&](Pages run, Traits traits) {
    const MemoryAccount& account = space.master().account();
    traits.backing = Backing::kAnonymous;
    if (account.anonymous_mapped + run.bytes() <= account.anonymous_limit) space.remap(run, traits);
  });
  discard_pages(space, pages);
  space.spare(pages.whole_extents_within());
}

void load_pages(Space& space, Pages pages) {
  space.for_each_backed(pages, Backing::kFile, [&](Pages run, Traits) {
    sys::raw_madvise(space.address_of(run.first), run.bytes(), MADV_POPULATE_READ);
  });
}

void unload_pages(Space& space, Pages pages) {
  convert(space, pages, {});
  space.for_each_backed(pages.extents_around(), Backing::kFile, [&](Pages run, Traits) {
    space.unmap_file_pages(run);
    space.check(space.scratch().drop(run.offset(), run.bytes()), run.bytes());
  });
}

void lock_pages(Space& space, Pages pages) {
  space.set_locked(pages, true);
  load_pages(space, pages);
}

void unlock_pages(Space& space, Pages pages) { space.set_locked(pages, false); }

}  // namespace

void overwritten_after_blocking(void* address, size_t bytes) {
  if (bytes >= kSmallestOverwrite && Space::get().master().node_is_paging()) {
    on_range(address, bytes, Rounding::kInward, discard_and_leave_file);
  }
}

void overwritten_now(void* address, size_t bytes) {
  if (bytes < kSmallestOverwrite || !Space::get().has_file()) return;
  on_range(address, bytes, Rounding::kInward, [](Space& space, Pages pages) {
    space.for_each_backed(pages, Backing::kFile, [&](Pages run, Traits) {
      // Overwriting what is in memory already is cheaper than starting from zeros.
      unsigned char resident = 0;
      mincore(space.address_of(run.first + run.count() / 2), kPageBytes, &resident);
      if ((resident & 1) == 0) space.zero(run);
    });
  });
}

void load(const void* address, size_t bytes) { on_range(address, bytes, Rounding::kOutward, load_pages); }
void load_all() { on_everything(load_pages); }

void lock(const void* address, size_t bytes) { on_range(address, bytes, Rounding::kOutward, lock_pages); }
void unlock(const void* address, size_t bytes) { on_range(address, bytes, Rounding::kOutward, unlock_pages); }

void lock_all(bool current, bool future) {
  on_everything([=](Space& space, Pages pages) {
    space.lock_new_extents(future);
    lock_pages(space, current ? pages : Pages{});
  });
}

void unlock_all() {
  on_everything([](Space& space, Pages) { space.unlock_all(); });
}

void unload(const void* address, size_t bytes) {
  purge_freed();
  on_range(address, bytes, Rounding::kOutward, unload_pages);
}

void unload_all() {
  purge_freed();
  on_everything([](Space& space, Pages) {
    adopt_all_growth(space);
    unload_pages(space, space.table().all());
  });
}

void discard(void* address, size_t bytes) { on_range(address, bytes, Rounding::kInward, discard_pages); }

Usage usage() {
  Usage usage{};
  on_everything([&](Space& space, Pages pages) {
    space.for_each_backed(pages, Backing::kFile,
                          [&](Pages run, Traits) { usage.file_mapped += run.bytes(); });
    usage.anonymous_mapped = space.master().account().anonymous_mapped;
    usage.converted = space.master().account().converted_bytes;
  });
  usage.resident = proc::memory_of(getpid()).resident;
  return usage;
}

}  // namespace bdmpi::heap
