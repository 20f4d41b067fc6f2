// Follows the program's stints, and tells the master what the next will need. Needs Space::mutex().
#pragma once

#include "libbdmpi/heap/eviction.hpp"
#include "libbdmpi/heap/pager.hpp"

namespace bdmpi::heap::stints {

// Looks at the page tables may take one part in so many of a rank's time, unless plans or orders need more.
inline constexpr int kPartsPerLook = 40;

// Until there is paging, only the place is noted. That needs no lock.
void pass(uint64_t site);

Outlook end(Space& space, uint64_t site);
bool should_end(uint64_t site);
void resume();

// Looks at the page tables, unless that would take more than one part in `parts` of the rank's time in turns.
bool look_if_due(Space& space, int parts, bool is_in_stint);

// After extents have moved, or been looked at.
void publish(Space& space, bool is_running);

Standpoint standpoint(const Space& space, bool is_running);

}  // namespace bdmpi::heap::stints
