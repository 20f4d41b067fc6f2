#include "libbdmpi/heap/orders.hpp"

#include <unistd.h>

#include "common/proc.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/fetch.hpp"
#include "libbdmpi/heap/grain.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/stints.hpp"
#include "libbdmpi/heap/unpageable.hpp"
#include "libbdmpi/heap/use_watch.hpp"

namespace bdmpi::heap::orders {
namespace {

// The same as stints::kPartsPerLook, when the master is waiting for memory or a pass is being fetched.
constexpr int kPartsPerUrgentLook = 12;

// Likewise while nearly all that the stint has mapped was foreseen, so that a look would tell nothing new.
constexpr int kPartsPerLookAsPlanned = 4 * stints::kPartsPerLook;

// In parts of what the rank may hold. Memory that has come in since the last look cannot be chosen, so an
// order finds at most this much of it.
constexpr uint64_t kPartsUnseen = 8;

// Likewise: the growth in one tick that the master's reserve covers, and the most that is asked for ahead.
constexpr uint64_t kPartsUnannounced = 32;
constexpr uint64_t kPartsAskedAhead = 12;

// A rank that waits in a call serves its orders there, after purging malloc. A tick would page out what has
// been freed, so it steps in only if a handler or a callback keeps the call from that for about a second.
constexpr int kTicksLeftToCall = 250;

std::atomic<bool> should_purge = false;
int ticks_since_order = 0;
bool is_fetching = false;
uint64_t unseen = 0;
uint64_t resident_at_last_tick = 0;
uint64_t foreseen_used = 0;
uint64_t foreseen_in_stint = 0;
uint64_t growth_in_stint = 0;

proc::Memory own_memory() { return proc::memory_of(getpid()); }

// Since the rank began: the pages for which the master had made room before the rank mapped them.
uint64_t bytes_foreseen(Space& space) {
  return space.master().bytes_read_ahead() + space.loans().extents_ever_borrowed() * kExtentBytes;
}

uint64_t count_mapped_in() {
  const uint64_t resident = own_memory().resident;
  const uint64_t mapped_in = excess(resident, std::exchange(resident_at_last_tick, resident));
  unseen += mapped_in;
  return mapped_in;
}

bool look_if_due(Space& space, int parts, bool is_running) {
  const bool looked = stints::look_if_due(space, parts, is_running);
  if (looked) unseen = 0;
  return looked;
}

// For what the rule did not find: memory that is not adopted yet, or stands in for memory that is in use.
uint64_t convert_whatever_can_go(Space& space, ConversionGoal goal) {
  const uint64_t before = own_memory().anonymous;
  adopt_all_growth(space);
  if (!convert(space, space.table().all(), goal)) note_unpageable(space);
  // What is left may not have been touched yet, and huge pages would fill it faster than ticks see.
  if (space.master().account().anonymous_mapped > goal.mapped_limit) {
    space.for_each_backed(space.table().all(), Backing::kAnonymous, [&](Pages run, Traits traits) {
      if (traits.grain == Grain::kExtent) space.set_grain(run, Grain::kCluster);
    });
  }
  return excess(before, own_memory().anonymous);
}

}  // namespace

void carry_out(Space& space, uint64_t purged) {
  MemoryAccount& account = space.master().account();
  const uint32_t order = account.order_given;
  if (order == account.order_done) return;
  account.order_taken = order;
  ticks_since_order = 0;
  const bool is_running = space.master().is_running();
  const uint64_t release = excess(account.order_release, purged);
  const uint64_t mapped_limit = account.order_mapped_limit;
  space.note_written_loans(space.table().all());
  adopt_new_growth(space);
  count_mapped_in();  // Other ranks can bring pages in while this one waits.
  const bool is_outdated = unseen > (is_running ? account.anonymous_limit / kPartsUnseen : kExtentBytes);
  if (!look_if_due(space, is_outdated ? 0 : kPartsPerUrgentLook, is_running)) count_resident(space);

  Released released = evict(space, stints::standpoint(space, is_running), release, account.order_wait);
  const uint64_t rest = excess(release, released.at_once + released.listed);
  if (rest > release / 2 || account.anonymous_mapped > mapped_limit)
    released.at_once += convert_whatever_can_go(space, {rest, mapped_limit});
  if (const uint64_t bytes = account.order_fetch) fetch_planned(space, bytes);
  stints::publish(space, is_running);
  if (is_running) should_purge = true;
  resident_at_last_tick = own_memory().resident;
  account.released = released.at_once + purged;
  account.order_done = order;
  space.master().wake_master();
}

void on_tick(Space& space, std::unique_lock<std::mutex>& lock) {
  if (space.has_file()) watch_for_thrashing(space);
  const OwnWork own_work;
  const uint64_t mapped_in = count_mapped_in();
  const uint64_t foreseen = std::min(mapped_in, bytes_foreseen(space) - foreseen_used);
  const uint64_t growth = mapped_in - foreseen;
  foreseen_used += foreseen;
  foreseen_in_stint += foreseen;
  growth_in_stint += growth;

  const MemoryAccount& account = space.master().account();
  if (account.order_given != account.order_done &&
      (space.master().is_running() || ++ticks_since_order > kTicksLeftToCall))
    carry_out(space, 0);
  const bool is_streaming = growth >= kExtentBytes && (is_fetching || !space.scratch().has_huge_pages());
  const bool goes_as_planned = foreseen_in_stint > 4 * growth_in_stint;
  const int parts = is_streaming      ? kPartsPerUrgentLook
                    : goes_as_planned ? kPartsPerLookAsPlanned
                                      : stints::kPartsPerLook;
  if (look_if_due(space, parts, true)) stints::publish(space, true);
  static Duration last_look;
  if (space.has_file() && space.master().is_running() &&
      std::exchange(last_look, space.last_look()) != space.last_look()) {
    is_fetching = fetch_ahead(space, lock);
    if (is_fetching) resident_at_last_tick = own_memory().resident;
  }
  // Pages of the file come in unasked, and the next tick is likely to find as many more.
  const uint64_t limit = account.anonymous_limit;
  if (space.has_file() && growth > limit / kPartsUnannounced)
    space.master().wait_for_room(std::min(growth, limit / kPartsAskedAhead), lock);
}

void end_stint(Space& space, bool has_looked) {
  foreseen_used = bytes_foreseen(space);
  foreseen_in_stint = growth_in_stint = 0;
  if (!has_looked) return;
  count_mapped_in();
  unseen = 0;
}

bool take_wish_to_purge() { return should_purge.exchange(false); }

}  // namespace bdmpi::heap::orders
