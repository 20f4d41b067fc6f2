#include "libbdmpi/heap/fetch.hpp"

#include <sys/mman.h>

#include <cstring>

#include "common/linux.hpp"
#include "libbdmpi/heap/owners.hpp"
#include "libbdmpi/heap/piece_hashes.hpp"
#include "libbdmpi/heap/stillness.hpp"
#include "libbdmpi/heap/use_watch.hpp"

namespace bdmpi::heap {
namespace {

// While one batch is hashed, the next is being read.
constexpr size_t kBatchExtents = 4;

struct Batch {
  std::array<uint64_t, kBatchExtents> storage;
  size_t size = 0;

  std::span<const uint64_t> extents() const { return std::span(storage).first(size); }
};

bool is_refused = false;  // The process has had I/O of its own, for which the file's pages may be in use.

// Clears the way for a direct read, and tells whether there is anything to read.
bool prepare_reading(Space& space, uint64_t index) {
  const Pages extent = Pages::of_extent(index);
  if (space.table()[index].use.resident_bytes() != 0) {
    space.unmap_file_pages(extent);
    space.check(space.scratch().drop(extent.offset(), extent.bytes()), 0);
  }
  const uint64_t end = extent.offset() + extent.bytes();
  return space.scratch().next_data(extent.offset(), end) != end;
}

// The extents read as zeros until their transfers have finished. Meanwhile no call may reach the dynamic
// linker or a preloaded wrapper of libc, whose tables could be in one of them.
void start_reading(Space& space, const Batch& batch) {
  std::array<bool, kBatchExtents> has_data{};
  for (size_t each = 0; each < batch.size; ++each)
    has_data[each] = prepare_reading(space, batch.storage[each]);
  for (size_t each = 0; each < batch.size; ++each) {
    const uint64_t index = batch.storage[each];
    const Pages extent = Pages::of_extent(index);
    Traits traits = space.table()[index].traits;
    traits.backing = Backing::kAnonymous;
    space.check(space.remap(extent, traits, FileCopy::kKeep), 0);
    if (!has_data[each]) continue;
    space.scratch().start_read(space.address_of(extent.first), extent.bytes(), extent.offset());
    owners::note_read(space, index, extent.bytes());
  }
}

void take_in(Space& space, const Batch& batch) {
  for (const uint64_t index : batch.extents()) {
    remember_pieces(space, index);
    clear_accessed_bits(space, Pages::of_extent(index));
    space.table()[index].use.note_resident(kExtentPages, space.last_look());
  }
}

void fetch(Space& space, bool Extent::*is_wanted, uint64_t bytes) {
  if (!space.may_convert()) return;
  const char* obstacle = with_program_still(space, [&](bool kernel_may_use_pages) {
    is_refused = kernel_may_use_pages || !space.scratch().is_direct() ||
                 space.scratch().io_context() == nullptr || !prepare_hashes(space);
    Batch read;
    for (uint64_t index = 0; bytes > 0 && index < space.table().all().end_extent();) {
      Batch next;
      for (; bytes > 0 && next.size < kBatchExtents && index < space.table().all().end_extent(); ++index) {
        if (!(space.table()[index].*is_wanted) || !is_worth_fetching(space, space.table()[index])) continue;
        next.storage[next.size++] = index;
        bytes = excess(bytes, kExtentBytes);
      }
      start_reading(space, next);
      take_in(space, std::exchange(read, next));
      if (const int error = space.scratch().finish_transfers())
        space.master().fail("cannot read its memory back from scratch folder %s: %s",
                            space.master().scratch_folder(), sys::error_text(error));
    }
    take_in(space, read);
  });
  is_refused = is_refused || obstacle != nullptr;
}

}  // namespace

bool is_worth_fetching(Space& space, const Extent& extent) {
  const Traits& traits = extent.traits;
  if (is_refused || traits.backing != Backing::kFile || traits.grain != Grain::kExtent || traits.in_use ||
      traits.protection != (PROT_READ | PROT_WRITE))
    return false;
  const bool is_absent = extent.use.resident_bytes() == 0;
  if (space.scratch().has_huge_pages()) return extent.rewritten && is_absent;
  // The kernel may have read it ahead, as on btrfs it does by several extents. Left in the page cache, all of
  // it would be written.
  return is_absent || (extent.rewritten && extent.use.seen().mapped == 0);
}

void fetch_planned(Space& space, uint64_t bytes) { fetch(space, &Extent::planned, bytes); }

// A third pushed out more than it saved in other people's programs. The cap bounds how long the rank waits.
uint64_t most_to_fetch_ahead(Space& space) {
  constexpr uint64_t kParts = 5;
  constexpr uint64_t kMost = 128 * kMiB;
  return std::min(kMost, space.master().account().anonymous_limit / kParts);
}

bool fetch_ahead(Space& space, std::unique_lock<std::mutex>& lock) {
  uint64_t bytes = 0;
  for (const Extent& extent : space.table().around(space.table().all()))
    bytes += extent.is_ahead && is_worth_fetching(space, extent) ? kExtentBytes : 0;
  if (bytes != 0) {
    space.master().ask_for_room(bytes, lock);
    const MemoryAccount& account = space.master().account();
    const uint64_t room =
        round_down(excess(account.anonymous_allowed, account.anonymous_mapped), kExtentBytes);
    if (room != 0) fetch(space, &Extent::is_ahead, std::min(bytes, room));
  }
  for (Extent& extent : space.table().around(space.table().all())) {
    if (extent.is_ahead) extent.is_ahead = false;
  }
  return bytes != 0;
}

}  // namespace bdmpi::heap
