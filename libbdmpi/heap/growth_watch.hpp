// Keeps the budget while memory grows without asking: stacks, static data, and whatever else passes no hook.
// Never allocates.
#pragma once

#include <sys/uio.h>

#include "libbdmpi/heap/space.hpp"

namespace bdmpi::heap {

// Time for ranks that are running to give memory up, or for a neighbour to.
inline constexpr Duration kPatienceWithFullHost = std::chrono::seconds(3);

// If the process holds more, outside the heap or beyond its allowance, than the master knows of, adopts what
// it can of that and has room made. It may release the lock. Ends the job rather than let the kernel kill it.
// Untouched heap hides such memory, so the figure is lowered only at the end of a stint.
void watch_growth(Space& space, std::unique_lock<std::mutex>& lock, bool at_end_of_stint);

// The same, for `bytes` that are about to become anonymous whatever the master says.
void insist_on_room(Space& space, std::unique_lock<std::mutex>& lock, uint64_t bytes);

// Makes the buffers anonymous as far as that is possible, while room is made. It may release the lock, and
// calls `pause_conversions`.
void bring_back_with_room(Space& space, std::unique_lock<std::mutex>& lock, std::span<const iovec> buffers,
                          const char* what);

// For a rank that is told to page out. The second adopts all that can be found, and the first does so if
// there is more outside the heap than after the last time.
void adopt_new_growth(Space& space);
void adopt_all_growth(Space& space);

}  // namespace bdmpi::heap
