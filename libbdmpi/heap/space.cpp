#include "libbdmpi/heap/space.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <bit>
#include <cerrno>
#include <cstring>

#include "libbdmpi/heap/fork.hpp"
#include "libbdmpi/heap/library_bounds.hpp"
#include "libbdmpi/heap/page_map.hpp"

namespace bdmpi::heap {
namespace {

constexpr uint64_t kLargestReservation = 4096 * kGiB;

// A region has room for its neighbours, so that a stack or an arena that grows needs few of them.
constexpr uint64_t kRegionUnit = 32 * kExtentBytes;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Each mapping adds microseconds to a look, and a process may have only 65,530.
constexpr uint64_t kMostStripes = 1024;

// Threads still allocate while the process exits, so nothing here may have a destructor.
constinit Space the_space;
static_assert(std::is_trivially_destructible_v<Space>);

uint64_t reservation_to_try() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  // The rest is left for code, stacks, the segment and the program's own files.
  return round_down(std::min<uint64_t>(kLargestReservation, limit.rlim_cur / 8 * 5), kExtentBytes);
}

}  // namespace

Space& Space::get() {
  if (!the_space.started_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(the_space.mutex_);
    if (!the_space.started_) the_space.start();
  }
  return the_space;
}

void Space::start() {
  master_.start();
  // malloc's tables are large and nearly empty. Where huge pages are the default, they would cost each rank
  // one.
  const Range zeros = Range::of(kLibraryZeros, static_cast<size_t>(kLibraryEnd - kLibraryZeros));
  sys::raw_madvise(zeros.address(), zeros.bytes(), MADV_NOHUGEPAGE);
  for (uint64_t bytes = reservation_to_try(); bytes > 0; bytes = round_down(bytes / 2, kExtentBytes)) {
    const uint64_t extents = bytes / kExtentBytes;
    const uint64_t table_bytes = round_up(extents * sizeof(Extent), kPageBytes);
    // malloc has a table for each aligned GiB that it uses.
    const uint64_t alignment = bytes >= 64 * kGiB ? kGiB : kExtentBytes;
    // Libraries that are loaded later find a gap above the heap, so that smaps lists the heap first.
    const uint64_t gap = round_down(bytes / 64, kPageBytes);
    void* range = sys::raw_mmap(nullptr, table_bytes + alignment + bytes + gap, PROT_NONE, kAnonymous);
    if (range == MAP_FAILED) continue;
    sys::raw_munmap(static_cast<std::byte*>(range) + table_bytes + alignment + bytes, gap);
    if (sys::raw_mmap(range, table_bytes, PROT_READ | PROT_WRITE, kAnonymous | MAP_FIXED) == MAP_FAILED) {
      sys::raw_munmap(range, table_bytes + alignment + bytes);
      continue;
    }
    sys::raw_madvise(range, table_bytes, MADV_NOHUGEPAGE);
    table_ = ExtentTable({static_cast<Extent*>(range), extents});
    regions_[0] = {round_up(reinterpret_cast<uintptr_t>(range) + table_bytes, alignment),
                   {0, table_.capacity_pages()}};
    region_count_ = 1;
    break;
  }
  register_fork_handlers();
  started_.store(true, std::memory_order_release);
}

std::byte* Space::address_of(uint64_t page) const {
  const Region& region = regions_[table_[page / kExtentPages].traits.region];
  return reinterpret_cast<std::byte*>(region.address + (page - region.pages.first) * kPageBytes);
}

// The region that holds the start of the range. A new one reaches as far as it can over the rest.
const Space::Region* Space::region_for(Range extents) {
  Range room{round_down(extents.first, kRegionUnit), round_up(extents.end, kRegionUnit)};
  for (const Region& region : std::span(regions_).first(region_count_)) {
    const Range other = region.range();
    if (other.first > extents.first) {
      room.end = std::min(room.end, other.first);
    } else if (other.end > extents.first) {
      return &region;
    } else {
      room.first = std::max(room.first, other.end);
    }
  }
  if (region_count_ == 0 || region_count_ == regions_.size()) return nullptr;
  const std::optional<Pages> pages = table_.find(room.bytes() / kPageBytes);
  if (!pages) return nullptr;
  table_.mark_used(*pages);
  for (Extent& extent : table_.around(*pages)) extent.traits.region = static_cast<uint16_t>(region_count_);
  return &(regions_[region_count_++] = {room.first, *pages});
}

void Space::adopt(Range extents, int protection, bool initialized) {
  for (const Region* region = nullptr; !extents.empty() && (region = region_for(extents)) != nullptr;
       extents.first = region->range().end) {
    if (region == regions_.data()) continue;
    for_each_backed(region->pages_of(extents), Backing::kNone, [&](Pages run, Traits traits) {
      traits.backing = Backing::kAnonymous;
      traits.protection = static_cast<uint8_t>(protection);
      traits.grain = Grain::kExtent;
      record(run, traits);
      for (Extent& extent : table_.around(run)) extent.traits.initialized = initialized;
    });
  }
}

void Space::forget(Pages extents) {
  Traits none{};
  none.region = table_[extents.first_extent()].traits.region;
  record(extents, none);
}

bool Space::begin_look(Duration clock) {
  last_look_ = clock;
  return !std::exchange(keeps_stripes_apart_, true);
}

void Space::set_locked(Pages pages, bool is_locked) {
  any_locked_ = any_locked_ || is_locked;
  for (Extent& extent : table_.around(pages)) extent.locked = is_locked;
}

void Space::unlock_all() {
  locks_new_extents_ = any_locked_ = false;
  set_locked(table_.all(), false);
}

void Space::spare(Pages extents) {
  if (extents.empty()) return;
  any_spared_ = true;
  for (Extent& extent : table_.around(extents))
    extent.traits.spared = extent.traits.backing == Backing::kAnonymous;
}

void Space::stop_sparing() {
  if (!any_spared_) return;
  const std::lock_guard lock(mutex_);
  any_spared_ = false;
  for (Extent& extent : table_.around(table_.all()))
    extent.traits.spared = extent.traits.spared && extent.traits.loan != 0;
}

uint64_t Space::stripe_extents() const { return std::bit_ceil(table_.all().end_extent() / kMostStripes + 1); }

// Calls `visit(part, is_odd)`.
template <class Visit>
void Space::for_each_stripe(Pages pages, Visit visit) const {
  const uint64_t width = stripe_extents() * kExtentPages;
  for (uint64_t first = pages.first, end = 0; first < pages.end; first = end) {
    end = std::min(pages.end, round_down(first, width) + width);
    visit(Pages{first, end}, first / width % 2 != 0);
  }
}

// This advice means nothing for anonymous memory, unless there is swap.
bool Space::part_stripes(Pages pages) {
  if (stripe_of(pages.first_extent()) == stripe_of(pages.end_extent() - 1)) return false;
  for_each_stripe(pages, [&](Pages stripe, bool is_odd) {
    sys::raw_madvise(address_of(stripe.first), stripe.bytes(), is_odd ? MADV_RANDOM : MADV_NORMAL);
  });
  return true;
}

void Space::join_stripes(Pages pages) const {
  if (keeps_stripes_apart_) sys::raw_madvise(address_of(pages.first), pages.bytes(), MADV_NORMAL);
}

// At a fault in a huge mapping the kernel reads the next extent of the file too, unless it is advised
// otherwise. Without huge pages, that advice has it read one page at a time, which suits only an extent
// that is wholly in memory.
void Space::advise_on_reading_on(uint64_t index, bool is_wanted) {
  const auto is_swept = [](const Extent& extent) {
    return extent.traits.backing == Backing::kFile && extent.traits.grain == Grain::kExtent && !extent.shared;
  };
  const Extent& extent = table_[index];
  if (extent.traits.backing != Backing::kFile || extent.traits.grain != Grain::kExtent) return;
  const Extent& next = table_[std::min(index + 1, table_.capacity_pages() / kExtentPages - 1)];
  const bool reads_on = scratch_.has_huge_pages() ? is_wanted && is_swept(extent) && is_swept(next)
                                                  : is_wanted || extent.use.resident_bytes() < kExtentBytes;
  sys::raw_madvise(address_of(index * kExtentPages), kExtentBytes, reads_on ? MADV_NORMAL : MADV_RANDOM);
}

void Space::set_grain(Pages extents, Grain grain) {
  std::byte* address = address_of(extents.first);
  const Extent& first = table_[extents.first_extent()];
  for (Extent& extent : table_.around(extents)) extent.traits.grain = grain;
  if (first.traits.backing != Backing::kNone)
    sys::raw_madvise(address, extents.bytes(), grain == Grain::kExtent ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  if (first.traits.backing == Backing::kFile) {
    sys::raw_madvise(address, extents.bytes(), grain == Grain::kPage ? MADV_RANDOM : MADV_NORMAL);
    advise_on_reading_on(extents.end_extent() - 1, true);
  }
  if (extents.first != 0) advise_on_reading_on(extents.first_extent() - 1, true);
}

int Space::remap(Pages extents, Traits traits, FileCopy copy) {
  note_written_loans(extents);
  const auto map = [&](Pages part, int flags, int fd, uint64_t offset) {
    return sys::raw_mmap(address_of(part.first), part.bytes(), traits.protection, MAP_FIXED | flags, fd,
                         offset) != MAP_FAILED;
  };
  bool mapped = traits.backing == Backing::kFile || map(extents, kAnonymous, -1, 0);
  if (traits.backing == Backing::kFile) {
    for_each_stripe(extents, [&](Pages stripe, bool is_odd) {
      mapped =
          mapped && map(stripe, MAP_SHARED, is_odd ? scratch_.second_fd() : scratch_.fd(), stripe.offset());
    });
  }
  if (!mapped) return errno;
  record(extents, traits, copy);
  set_grain(extents, traits.grain);
  if (traits.backing == Backing::kAnonymous && keeps_stripes_apart_) {
    for_each_stripe(extents, [&](Pages stripe, bool is_odd) {
      if (is_odd) sys::raw_madvise(address_of(stripe.first), stripe.bytes(), MADV_RANDOM);
    });
  }
  return 0;
}

void Space::record(Pages extents, Traits traits, FileCopy copy) {
  const auto has_copy = [&](uint64_t index) {
    return table_[index].traits.backing == Backing::kFile || table_[index].is_stored;
  };
  const bool discards = traits.backing != Backing::kFile && copy == FileCopy::kDiscard;
  for (uint64_t first = extents.first_extent(), end = first; discards && first < extents.end_extent();
       first = ++end) {
    while (end < extents.end_extent() && has_copy(end)) ++end;
    const uint64_t bytes = (end - first) * kExtentBytes;
    if (bytes != 0) check(scratch_.discard(first * kExtentBytes, bytes), bytes);
  }

  traits.initialized = traits.spared = traits.in_use = traits.chosen = false;
  traits.loan = 0;
  uint64_t were_anonymous = 0;
  for (Extent& extent : table_.around(extents)) {
    if (extent.traits.backing == Backing::kAnonymous) were_anonymous += kExtentBytes;
    if (extent.traits.backing == Backing::kNone) {
      extent.locked = locks_new_extents_;
      extent.planned = extent.was_evicted = extent.rewritten = false;
      extent.begins_mapping = extent.is_ahead = extent.filled_by_pages = false;
      extent.used_granules = 0;
      ++extent.births;
      extent.use.note_birth(last_look_);
    }
    if (traits.backing != extent.traits.backing) extent.use.note_eviction();
    extent.is_stored = copy == FileCopy::kKeep;
    if (extent.traits.loan != 0) loans_.unmap_extent(extent.traits.loan);
    extent.traits = traits;
  }
  master_.account().anonymous_mapped +=
      (traits.backing == Backing::kAnonymous ? extents.bytes() : 0) - were_anonymous;
}

int Space::extend_file(Pages extents) {
  if (!scratch_.is_open()) {
    if (const int error = scratch_.open(master_.scratch_folder())) return error;
    has_file_ = true;
    announce_scratch();
  }
  return scratch_.extend(extents.offset() + extents.bytes());
}

void Space::check(int error, uint64_t bytes) {
  if (error != 0) master_.fail("cannot be paged out: %s", master_.explain(error, bytes).data());
}

void Space::announce_scratch() {
  master_.account().scratch_fd = scratch_.fd();
  ++master_.account().scratch_serial;
}

void Space::zero(Pages pages) {
  table_.for_each_run(pages, [&](Pages run, Traits traits) {
    std::byte* address = address_of(run.first);
    bool done = traits.backing == Backing::kNone;
    if (traits.backing == Backing::kFile) {
      check(scratch_.discard(run.offset(), run.bytes()), run.bytes());
      done = true;
    } else if (const Pages whole = run.whole_extents_within(); traits.loan != 0 && !whole.empty()) {
      done = remap(whole, traits) == 0;
      zero({run.first, whole.first});
      zero({whole.end, run.end});
    } else if (traits.backing == Backing::kSnapshot || traits.initialized) {
      done = sys::raw_mmap(address, run.bytes(), traits.protection, kAnonymous | MAP_FIXED) != MAP_FAILED;
    } else if (traits.backing == Backing::kAnonymous) {
      done = sys::raw_madvise(address, run.bytes(), MADV_DONTNEED) == 0;
    }
    if (!done) std::memset(address, 0, run.bytes());
  });
}

void Space::unmap_file_pages(Pages pages) {
  for_each_backed(pages, Backing::kFile, [&](Pages run, Traits) {
    sys::raw_madvise(address_of(run.first), run.bytes(), MADV_DONTNEED);
  });
}

void Space::note_written_loans(Pages pages) {
  std::optional<PageMap> page_map;
  for (uint64_t index = pages.first_extent(); loans_.any_mapped() && index < pages.end_extent(); ++index) {
    Traits& traits = table_[index].traits;
    if (traits.loan == 0 || !traits.spared) continue;
    if (!page_map) page_map.emplace();
    traits.spared = !page_map->any_private(address_of(index * kExtentPages));
    if (!traits.spared) loans_.note_written_extent();
  }
}

void Space::leave_file_to_parent() {
  for (Extent& extent : table_.around(table_.all())) {
    if (extent.traits.backing == Backing::kFile) extent.traits.backing = Backing::kSnapshot;
    if (extent.is_stored) extent.is_stored = false;
  }
  scratch_.close();
  scratch_ = ScratchFile();
  has_file_ = false;
  master_.detach();
}

}  // namespace bdmpi::heap
