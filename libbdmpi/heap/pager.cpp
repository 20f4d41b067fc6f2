#include "libbdmpi/heap/pager.hpp"

#include <jemalloc/jemalloc.h>
#include <unistd.h>

#include "common/handshake.hpp"
#include "common/proc.hpp"
#include "common/scratch_folder.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/children.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/interrupted_call.hpp"
#include "libbdmpi/heap/orders.hpp"
#include "libbdmpi/heap/owners.hpp"
#include "libbdmpi/heap/remote_access.hpp"
#include "libbdmpi/heap/reserved_signal.hpp"
#include "libbdmpi/heap/shared_region.hpp"
#include "libbdmpi/heap/stints.hpp"
#include "libbdmpi/heap/ticks.hpp"
#include "libbdmpi/heap/turn_record.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

constexpr Duration kWatchStintsEvery = 4ms;
constexpr Duration kCheckWriteBackEvery = 500ms;

// What a rank's threads may write between two ticks.
constexpr uint64_t kLeastFreeDisk = 8 * kExtentBytes;

std::atomic<bool> has_run_since_purge = true;

bool is_paged(Space& space) {
  return space.master().node() != nullptr && (space.master().node_is_paging() || space.has_file());
}

// Others may have filled the host while the rank waited.
bool may_lack_room(Space& space) { return is_paged(space) && space.master().could_overrun_host(); }

bool has_faulted_since(long& faults) {
  const long now = count_faults();
  return std::exchange(faults, now) != now;
}

Duration coarse_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// A page of the file that finds no disk space raises SIGBUS, or fails a system call that the program trusts.
// One that the kernel fails to write back is dropped all the same, and then reads as it was before.
void watch_disk(Space& space) {
  static Instant checked;
  if (!space.scratch().has_room_for(kLeastFreeDisk)) space.check(ENOSPC, kLeastFreeDisk);
  if (const Instant now = Clock::now(); now - checked > kCheckWriteBackEvery) {
    checked = now;
    space.check(take_write_back_error(space.scratch().fd()), 0);
  }
}

void watch_new_pages(Space& space, std::unique_lock<std::mutex>& lock, bool at_end_of_stint) {
  if (space.has_file()) watch_disk(space);
  watch_growth(space, lock, at_end_of_stint);
}

void on_tick(const ucontext_t&) {
  Space& space = Space::get();
  std::unique_lock lock(space.mutex(), std::try_to_lock);
  if (!lock) return;
  if (is_paged(space)) orders::on_tick(space, lock);
  keep_pace_with_children(space, lock);
  if (static long faults = 0; has_faulted_since(faults)) watch_new_pages(space, lock, false);
}

// Ticks leave out the end of each turn. Turns can be as short as a read of the precise clock.
void watch_end_of_stint(Space& space) {
  static Duration last;
  static long faults = 0;
  const Duration now = coarse_time();
  if (now - last < kWatchStintsEvery || !space.master().has_master()) return;
  last = now;
  if (!has_faulted_since(faults)) return;
  renew_ticks();
  std::unique_lock lock(space.mutex());
  watch_new_pages(space, lock, true);
}

// Runs before the program's own constructors, since the program depends on this library.
__attribute__((constructor)) void start_paging() {
  Space& space = Space::get();
  if (const uint64_t filled = proc::memory_of(getpid()).anonymous; filled >= kExtentBytes) {
    const std::lock_guard lock(space.mutex());
    space.master().announce_start(filled);
  }
  adopt_at_start();
  if (!space.master().has_master()) return;
  if (std::getenv(kTracedVariable) != nullptr) owners::start_watching();
  listen_to_ticks(on_tick);
  start_ticks();
}

// A program that has read stale data must not seem to have succeeded. It may be exiting from a signal handler
// that interrupted the heap, so this takes no lock.
__attribute__((destructor)) void end_paging() {
  Space& space = Space::get();
  if (space.has_file()) space.check(take_write_back_error(space.scratch().fd()), 0);
}

}  // namespace

void attach(Segment& segment, int local) {
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex());
  space.master().attach(segment, local);
  // The master's signal may come late, when the thread has gone to sleep.
  if (has_ticks() && kCanResumeCalls)
    space.master().account().tick_value = reinterpret_cast<uintptr_t>(own_signal_value().sival_ptr);
  begin_record(space, segment.config().first_rank() + local);
  space.master().serve_orders_with([] { orders::carry_out(Space::get(), 0); });
  if (is_paged(space)) stints::resume();
}

Outlook end_stint(uint64_t site) {
  SharedRegion::trim_all();
  Space& space = Space::get();
  watch_end_of_stint(space);
  has_run_since_purge = true;
  if (!is_paged(space)) {
    stints::pass(site);
    return {};
  }
  // That cannot be done at a tick, where orders reach a running rank.
  if (orders::take_wish_to_purge()) purge_freed();
  const std::lock_guard lock(space.mutex());
  const Outlook outlook = stints::end(space, site);
  orders::end_stint(space, outlook.changed);
  return outlook;
}

bool should_end_stint(uint64_t site) { return is_paged(Space::get()) && stints::should_end(site); }

void resume() {
  Space& space = Space::get();
  if (is_paged(space)) stints::resume();
  if (may_lack_room(space)) {
    std::unique_lock lock(space.mutex());
    insist_on_room(space, lock, 0);
  }
  space.stop_sparing();
}

void resume_at_tick() {
  Space& space = Space::get();
  if (!may_lack_room(space)) return;
  if (std::unique_lock lock(space.mutex(), std::try_to_lock); lock) insist_on_room(space, lock, 0);
}

void purge_freed() {
  mallctl("thread.tcache.flush", nullptr, nullptr, nullptr, 0);
  static_assert(MALLCTL_ARENAS_ALL == 4096);
  mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0);
}

bool serve_order(Segment& segment, int local, Context context) {
  MemoryAccount& account = segment.rank(local).memory;
  if (account.order_given == account.order_done) return false;
  const uint64_t before = proc::memory_of(getpid()).anonymous;
  if (context == Context::kCall && account.order_release != 0 && has_run_since_purge.exchange(false))
    purge_freed();
  const uint64_t purged = excess(before, proc::memory_of(getpid()).anonymous);
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex());
  orders::carry_out(space, purged);
  return true;
}

}  // namespace bdmpi::heap
