// The paged heap's part in taking turns, as the node client drives it. Call from one thread at a time.
#pragma once

#include <cstdint>

#include "common/segment.hpp"

namespace bdmpi::heap {

// From now on the master accounts for this process.
void attach(Segment& segment, int local);

// Under the slot: ends a stint of the program at `site`, and publishes what the next is expected to touch.
struct Outlook {
  bool has_plan = false;  // There is something that the master could read ahead.
  bool moves_on = false;  // Some of it was not touched in the stint that ended.
  bool changed = false;   // The stint may have changed how much memory the rank holds.
};
Outlook end_stint(uint64_t site);

// For a call that did not block: whether it has blocked before, and ends a stint that was worth a look.
bool should_end_stint(uint64_t site);

// The program runs again, after a call that waited or after it lost its slot at a tick.
void resume();
void resume_at_tick();

enum class Context : bool { kCall, kSignalHandler };

// Without a slot: carries out the master's page-out order, if there is one.
bool serve_order(Segment& segment, int local, Context context);

// Makes malloc give back what the program has freed, so that it is not written.
void purge_freed();

}  // namespace bdmpi::heap
