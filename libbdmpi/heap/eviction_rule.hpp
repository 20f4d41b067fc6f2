// Applies the rule of common/holdings.hpp to a rank's extents. No system calls.
#pragma once

#include "libbdmpi/heap/extent_table.hpp"

namespace bdmpi::heap {

// Where the rank stands. Times are on its own clock.
struct Standpoint {
  bool is_running;  // Then the master charges it for untouched memory too.
  Duration stint_began;
  Duration last_look;
};

// What evicting the extent would take off the rank's charge.
uint64_t bytes_to_gain(const Extent& extent, Standpoint at);

Holdings holdings_of(const ExtentTable& table, Standpoint at);

// What the current stint uses again and again.
uint64_t working_set_of(const ExtentTable& table);

// Marks extents as `chosen`, until they make up `wanted`.
void choose(ExtentTable& table, Standpoint at, Holdings wanted);

}  // namespace bdmpi::heap
