// What a rank does for its master while the node pages. Needs Space::mutex(). Never allocates.
#pragma once

#include "libbdmpi/heap/space.hpp"

namespace bdmpi::heap::orders {

// Carries out the master's order, if there is one. `purged` bytes have been given up for it already.
void carry_out(Space& space, uint64_t purged);

// For a running rank: obeys, keeps its holdings up to date, and waits if it takes pages faster than room is
// made. It may release the lock.
void on_tick(Space& space, std::unique_lock<std::mutex>& lock);

void end_stint(Space& space, bool has_looked);

// Whether an order has come at a tick, where malloc cannot be purged. This one needs no lock.
bool take_wish_to_purge();

}  // namespace bdmpi::heap::orders
