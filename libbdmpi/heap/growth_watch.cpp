#include "libbdmpi/heap/growth_watch.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/unpageable.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// Room is asked for ahead, for twice the last growth, so that it is there before the pages are.
constexpr uint64_t kMostAskedAhead = 32 * kMiB;
constexpr uint64_t kPartsWhenTight =
    5;  // Of what the rank may hold. The master frees up to a quarter at once.

// Looking for libraries holds the threads, so it waits until this much more is unexplained.
constexpr uint64_t kUnexplainedBytes = 2 * kExtentBytes;
uint64_t unexplained_at_last_search = 0;

uint64_t outside_heap(Space& space) {
  return excess(proc::memory_of(getpid()).anonymous, space.master().account().anonymous_mapped);
}

void adopt_growth(Space& space, uint64_t search_above) {
  adopt_touched(space);
  if (outside_heap(space) < search_above) return;
  find_new_libraries(space);
  adopt_touched(space);
  unexplained_at_last_search = outside_heap(space);
}

// `more` is wanted in the heap. When it is refused, the rank makes the room itself.
void secure_room(Space& space, std::unique_lock<std::mutex>& lock, uint64_t more) {
  if (space.master().announce(outside_heap(space), more, lock) == GrowthAnswer::kGranted) return;
  for (std::optional<Instant> deadline;;) {
    // Only touched memory is adopted, and a program that guards many stacks comes here with few new pages
    // and ever more mappings to list.
    static uint64_t left_last_time = 0;
    const uint64_t held = proc::memory_of(getpid()).anonymous;
    const bool has_changed = std::max(held, left_last_time) - std::min(held, left_last_time) >= kExtentBytes;
    if (has_changed) adopt_all_growth(space);
    convert(space, space.table().all(), {.release = 0, .mapped_limit = kSmallHeapBytes});
    if (has_changed) left_last_time = proc::memory_of(getpid()).anonymous;
    const bool is_full =
        space.master().announce(outside_heap(space), more, lock) == GrowthAnswer::kHostIsFull;
    if (MemoryAccount* account = space.master().shared_account()) account->waits_for_host = is_full;
    if (!is_full) return;
    note_unpageable(space);
    if (!deadline) deadline = Clock::now() + kPatienceWithFullHost;
    if (Clock::now() > *deadline) end_for_want_of_memory(space);
    lock.unlock();
    std::this_thread::sleep_for(20ms);
    lock.lock();
  }
}

}  // namespace

void watch_growth(Space& space, std::unique_lock<std::mutex>& lock, bool at_end_of_stint) {
  if (!space.master().has_master()) return;
  MemoryAccount& account = space.master().account();
  const uint64_t anonymous = proc::memory_of(getpid()).anonymous;
  const uint64_t outside = excess(anonymous, account.anonymous_mapped);
  if (at_end_of_stint && outside < account.outside_heap) account.outside_heap = outside;
  // Extents that have had to be brought back from the file were not allowed for.
  static uint64_t announced = 0;
  announced = space.master().covers(0) ? anonymous : std::min(announced, anonymous);
  const uint64_t growth = std::max(excess(outside, account.outside_heap), anonymous - announced);
  if (growth < kExtentBytes) return;
  announced = anonymous;
  const uint64_t mapped = account.anonymous_mapped;
  adopt_growth(space, unexplained_at_last_search + kUnexplainedBytes);
  const bool adopted = account.anonymous_mapped > mapped;
  // The pace can jump severalfold from one tick to the next, which only a host with room forgives.
  const NodeRecord* node = space.master().node();
  const uint64_t least =
      node != nullptr && node->host_is_tight ? account.anonymous_limit / kPartsWhenTight : 0;
  secure_room(space, lock, std::min(adopted ? std::max(2 * growth, least) : growth, kMostAskedAhead));
}

// Each extent may be full of data, so the rank looks at what it holds after each.
void bring_back_with_room(Space& space, std::unique_lock<std::mutex>& lock, std::span<const iovec> buffers,
                          const char* what) {
  const auto for_each_extent_in_file = [&](auto visit) {
    for (const iovec& buffer : buffers.first(space.has_file() ? buffers.size() : 0)) {
      space.for_each_part(Range::of(buffer.iov_base, buffer.iov_len), [&](Pages pages) {
        for (uint64_t index = pages.first_extent(); index < pages.end_extent(); ++index) {
          if (space.table()[index].traits.backing == Backing::kFile) visit(Pages::of_extent(index));
        }
      });
    }
  };
  uint64_t bytes = 0;
  for_each_extent_in_file([&](Pages extent) { bytes += extent.bytes(); });
  if (bytes != 0) insist_on_room(space, lock, bytes);
  pause_conversions(space, what);
  for_each_extent_in_file([&](Pages extent) {
    if (!bring_back(space, extent)) return;
    // The kernel will fill it in one call, which no tick sees. With so little left, that is done here in
    // steps.
    if (what != kMadeSpecial && space.master().could_overrun_host())
      sys::raw_madvise(space.address_of(extent.first), extent.bytes(), MADV_POPULATE_WRITE);
    watch_growth(space, lock, false);
  });
}

void insist_on_room(Space& space, std::unique_lock<std::mutex>& lock, uint64_t bytes) {
  if (space.master().has_master() && !space.master().covers(bytes)) secure_room(space, lock, bytes);
}

void adopt_new_growth(Space& space) {
  const uint64_t outside = outside_heap(space);
  unexplained_at_last_search = std::min(unexplained_at_last_search, outside);
  if (outside >= unexplained_at_last_search + kExtentBytes) adopt_all_growth(space);
}

void adopt_all_growth(Space& space) {
  adopt_growth(space, 0);
  space.master().account().outside_heap = outside_heap(space);
}

}  // namespace bdmpi::heap
