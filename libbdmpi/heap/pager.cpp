#include "libbdmpi/heap/pager.hpp"

#include <jemalloc/jemalloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "common/proc.hpp"
#include "common/scratch_folder.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/children.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/remote_access.hpp"
#include "libbdmpi/heap/shared_region.hpp"
#include "libbdmpi/heap/ticks.hpp"
#include "libbdmpi/heap/turn_history.hpp"
#include "libbdmpi/heap/unpageable.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// A phase shorter than this, or than ten looks at the page tables, can have read little from the disk.
constexpr Duration kBriefPhase = 1ms;

constexpr Duration kWatchPhasesEvery = 4ms;
constexpr Duration kCheckWriteBackEvery = 500ms;

// What a rank's threads may write between two ticks.
constexpr uint64_t kLeastFreeDisk = 8 * kExtentBytes;

constinit TurnHistory history;
uint64_t site_without_file;  // Where the current phase began, if that was before there was a file.
Instant phase_began;
Duration cost_of_look;  // In CPU time: a look that was preempted must not make long phases seem brief.
long faults_at_last_look;

TurnPlan::Run granules_of(Pages pages) {
  return {static_cast<uint32_t>(pages.offset() / kGranuleBytes),
          static_cast<uint32_t>((pages.offset() + pages.bytes()) / kGranuleBytes)};
}

Pages pages_of(TurnPlan::Run run) {
  return {run.offset() / kPageBytes, (run.offset() + run.bytes()) / kPageBytes};
}

Duration shortest_long_phase() { return std::max(kBriefPhase, 10 * std::min<Duration>(cost_of_look, 5ms)); }

bool has_faulted_since(long& faults) {
  const long now = count_faults();
  return std::exchange(faults, now) != now;
}

Duration coarse_time() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// What was touched since the last look. Unmapping it is what makes the next look possible.
TurnPlan look(Space& space) {
  TurnPlan touched{};
  if (!has_faulted_since(faults_at_last_look)) return touched;
  const Duration began = sys::cpu_time(CLOCK_THREAD_CPUTIME_ID);
  space.unmap_file_pages(space.table.all(), true);
  for (uint32_t index = 0; index < space.table.all().end_extent(); ++index) {
    Extent& extent = space.table[index];
    uint16_t granules = std::exchange(extent.touched, 0);
    for (uint32_t at = index * kExtentGranules; granules != 0 && extent.traits.backing == Backing::kFile;) {
      const auto gap = static_cast<uint32_t>(std::countr_zero(granules));
      const auto count = static_cast<uint32_t>(std::countr_one(static_cast<uint16_t>(granules >> gap)));
      add_to_plan(touched, {at + gap, at + gap + count});
      granules = static_cast<uint16_t>(granules >> (gap + count));
      at += gap + count;
    }
  }
  cost_of_look = sys::cpu_time(CLOCK_THREAD_CPUTIME_ID) - began;
  return touched;
}

// The first touch of an extent that was read ahead makes the kernel read the next one too, unless its
// mapping is advised otherwise. That is wasted at the end of each run of a plan.
void advise_on_last_extents(Space& space, const TurnPlan& plan, int advice) {
  for (const TurnPlan::Run& run : plan.used()) {
    const Pages last = Pages::of_extent((run.end - 1) / kExtentGranules);
    const Traits traits = space.table[last.first_extent()].traits;
    if (traits.backing == Backing::kFile && traits.huge)
      sys::raw_madvise(space.address_of(last.first), last.bytes(), advice);
  }
}

// A loan that was made and ended within a phase leaves `borrows` set, for the master to expect the next.
void forget_old_loans(Space& space) {
  constexpr unsigned kLongPhasesRemembered = 4;
  if (++space.loans.phases_since_loan > kLongPhasesRemembered)
    space.master.account().borrows = space.loans.mapped_extents() * kExtentBytes;
}

void publish(Space& space, const TurnPlan& expected) {
  TurnPlan& plan = space.master.account().plan;
  advise_on_last_extents(space, plan, MADV_NORMAL);
  plan.size = 0;
  plan.moving = expected.moving;
  const auto add_if_in_file = [&](Pages pages) {
    pages.end = std::min(pages.end, space.table.all().end);
    space.for_each_backed(pages, Backing::kFile, [&](Pages part, Traits traits) {
      add_to_plan(plan, granules_of(traits.huge ? part.extents_around() : part));
    });
  };
  for (const TurnPlan::Run& run : expected.used()) add_if_in_file(pages_of(run));
  for (uint64_t index = 0; space.any_locked && index < space.table.all().end_extent(); ++index) {
    if (space.table[index].locked) add_if_in_file(Pages::of_extent(index));
  }
  advise_on_last_extents(space, plan, MADV_RANDOM);
}

// What a running rank owes the master.
void serve_requests(Space& space) {
  MemoryAccount& account = space.master.account();
  if (account.shrink_wanted) {
    convert(space, space.table.all(), {.release = 0, .mapped_limit = account.anonymous_allowed});
    account.shrink_wanted = false;
  }
  if (account.trim_wanted) {
    space.unmap_file_pages(space.table.all(), true);
    account.trim_wanted = false;
  }
  if (account.write_back_wanted) {
    space.check(sys::write_back(space.scratch.fd(), 0, space.table.all().bytes()), 0);
    account.write_back_wanted = false;
  }
}

// A page of the file that finds no disk space raises SIGBUS, or fails a system call that the program trusts.
// One that the kernel fails to write back is dropped all the same, and then reads as it was before.
void watch_disk(Space& space) {
  static Instant checked;
  if (!space.scratch.has_room_for(kLeastFreeDisk)) space.check(ENOSPC, kLeastFreeDisk);
  if (const Instant now = Clock::now(); now - checked > kCheckWriteBackEvery) {
    checked = now;
    space.check(take_write_back_error(space.scratch.fd()), 0);
  }
}

void watch_new_pages(Space& space, std::unique_lock<std::mutex>& lock, bool at_end_of_phase) {
  if (space.has_file()) watch_disk(space);
  watch_growth(space, lock, at_end_of_phase);
}

void on_tick(const ucontext_t&) {
  Space& space = Space::get();
  std::unique_lock lock(space.mutex, std::try_to_lock);
  if (!lock) return;
  serve_requests(space);
  keep_pace_with_children(space, lock);
  if (static long faults = 0; has_faulted_since(faults)) watch_new_pages(space, lock, false);
}

// Ticks leave out the end of each turn. Turns can be as short as a read of the precise clock.
void watch_end_of_phase(Space& space) {
  static Duration last;
  static long faults = 0;
  const Duration now = coarse_time();
  if (now - last < kWatchPhasesEvery || !space.master.has_master()) return;
  last = now;
  if (!has_faulted_since(faults)) return;
  renew_ticks();
  std::unique_lock lock(space.mutex);
  watch_new_pages(space, lock, true);
}

// Runs before the program's own constructors, since the program depends on this library.
__attribute__((constructor)) void start_paging() {
  Space& space = Space::get();
  if (const uint64_t filled = proc::memory_of(getpid()).anonymous; filled >= kExtentBytes) {
    const std::lock_guard lock(space.mutex);
    space.master.announce_start(filled);
  }
  adopt_at_start();
  if (!space.master.has_master()) return;
  listen_to_ticks(on_tick);
  start_ticks();
}

// A program that has read stale data must not seem to have succeeded. It may be exiting from a signal handler
// that interrupted the heap, so this takes no lock.
__attribute__((destructor)) void end_paging() {
  Space& space = Space::get();
  if (space.has_file()) space.check(take_write_back_error(space.scratch.fd()), 0);
}

}  // namespace

void attach(Segment& segment, int local) {
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex);
  space.master.attach(segment, local);
  if (space.has_file()) phase_began = Clock::now();
}

Outlook end_phase(uint64_t site) {
  SharedRegion::trim_all();
  Space& space = Space::get();
  watch_end_of_phase(space);
  if (!space.has_file()) {
    site_without_file = site;
    return {};
  }
  const std::lock_guard lock(space.mutex);
  if (site_without_file != 0) history.begin(std::exchange(site_without_file, 0));
  const Instant now = Clock::now();
  const Duration length = phase_began == Instant{} ? kBriefPhase : now - phase_began;
  const bool brief = length < shortest_long_phase();
  const bool looks = !brief || history.wants_look();
  const TurnPlan touched = looks ? look(space) : TurnPlan{};
  history.record(looks ? &touched : nullptr, brief);
  if (!brief) forget_old_loans(space);
  publish(space, history.begin(site));
  phase_began = now;
  const TurnPlan& plan = space.master.account().plan;
  return {
      .has_plan = plan.size != 0, .moves_on = bytes_beyond(plan, touched) >= kExtentBytes, .changed = !brief};
}

bool should_end_phase(uint64_t site) {
  Space& space = Space::get();
  return space.has_file() &&
         (space.master.account().plan.moving || Clock::now() - phase_began >= shortest_long_phase()) &&
         history.knows(site);
}

void resume() {
  Space& space = Space::get();
  if (space.has_file()) phase_began = Clock::now();
  if (!space.any_awaits_data) return;
  const std::lock_guard lock(space.mutex);
  space.any_awaits_data = false;
  for (Extent& extent : space.table.around(space.table.all()))
    extent.traits.spared = extent.traits.spared && extent.traits.loan != 0;
}

void purge_freed() {
  mallctl("thread.tcache.flush", nullptr, nullptr, nullptr, 0);
  static_assert(MALLCTL_ARENAS_ALL == 4096);
  mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0);
}

bool serve_order(Segment& segment, int local, Context context) {
  MemoryAccount& account = segment.rank(local).memory;
  const uint32_t order = account.order_given.load();
  if (order == account.order_done.load()) return false;
  const uint64_t mapped_limit = account.order_mapped_limit;
  const uint64_t before = proc::memory_of(getpid()).anonymous;
  if (context == Context::kCall) purge_freed();
  const uint64_t release = excess(account.order_release, excess(before, proc::memory_of(getpid()).anonymous));

  Space& space = Space::get();
  const std::lock_guard lock(space.mutex);
  if (static_cast<int32_t>(account.order_done - order) >= 0) return true;  // Another thread was quicker.
  space.unmap_file_pages(space.table.all(), false);
  space.note_written_loans(space.table.all());
  if (release > 0 || account.anonymous_mapped > mapped_limit) {
    adopt_all_growth(space);
    if (!convert(space, space.table.all(), {release, mapped_limit})) note_unpageable(space);
  }
  account.order_done = order;
  segment.wake_master();
  return true;
}

}  // namespace bdmpi::heap
