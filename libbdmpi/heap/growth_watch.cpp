#include "libbdmpi/heap/growth_watch.hpp"

#include <unistd.h>

#include <thread>

#include "common/proc.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/unpageable.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// Room is asked for ahead, for twice the last growth, so that it is there before the pages are.
constexpr uint64_t kMostAskedAhead = 32 * kMiB;

// Time for ranks that are running to give memory up, or for a neighbour to.
constexpr Duration kPatienceWithFullHost = 3s;

// Looking for libraries holds the threads, so it waits until this much more is unexplained.
constexpr uint64_t kUnexplainedBytes = 2 * kExtentBytes;
uint64_t unexplained_at_last_search = 0;

uint64_t outside_heap(Space& space) {
  return excess(proc::memory_of(getpid()).anonymous, space.master.account().anonymous_mapped);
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
  if (space.master.announce(outside_heap(space), more, lock) == GrowthAnswer::kGranted) return;
  for (std::optional<Instant> deadline;;) {
    adopt_all_growth(space);
    convert(space, space.table.all(), {.release = 0, .mapped_limit = kSmallHeapBytes});
    if (space.master.announce(outside_heap(space), more, lock) != GrowthAnswer::kHostIsFull) return;
    if (!deadline) deadline = Clock::now() + kPatienceWithFullHost;
    if (Clock::now() > *deadline) end_for_want_of_memory(space);
    lock.unlock();
    std::this_thread::sleep_for(20ms);
    lock.lock();
  }
}

}  // namespace

void watch_growth(Space& space, std::unique_lock<std::mutex>& lock, bool at_end_of_phase) {
  if (!space.master.has_master()) return;
  MemoryAccount& account = space.master.account();
  const uint64_t outside = outside_heap(space);
  if (at_end_of_phase && outside < account.outside_heap) account.outside_heap = outside;
  const uint64_t growth = excess(outside, account.outside_heap);
  if (growth < kExtentBytes) return;
  const uint64_t mapped = account.anonymous_mapped;
  adopt_growth(space, unexplained_at_last_search + kUnexplainedBytes);
  const bool adopted = account.anonymous_mapped > mapped;
  secure_room(space, lock, std::min(adopted ? 2 * growth : growth, kMostAskedAhead));
}

void insist_on_room(Space& space, std::unique_lock<std::mutex>& lock, uint64_t bytes) {
  if (space.master.has_master() && !space.master.covers(bytes)) secure_room(space, lock, bytes);
}

void adopt_all_growth(Space& space) {
  adopt_growth(space, 0);
  space.master.account().outside_heap = outside_heap(space);
}

}  // namespace bdmpi::heap
