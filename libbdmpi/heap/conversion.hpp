// Moves extents between anonymous memory and the scratch file, keeping their contents. Needs Space::mutex.
#pragma once

#include "libbdmpi/heap/space.hpp"

namespace bdmpi::heap {

// Conversion stops once both are met.
struct ConversionGoal {
  uint64_t release = UINT64_MAX;       // Touched bytes to give up.
  uint64_t mapped_limit = UINT64_MAX;  // Anonymous bytes that may stay mapped.
};

// Converts anonymous extents around `pages`, large allocations before small ones. Converts none, with a
// warning, when the process's threads cannot be held. Ends the job when the disk is full or failing.
void convert(Space& space, Pages pages, ConversionGoal goal);

// Converts all that is borrowed.
void convert_loans(Space& space);

// Makes the extents around `pages` anonymous for good. False when that is not possible.
bool pin(Space& space, Pages pages);

// Moves the extents that the file backs to a new file, and leaves the old one as it is. The process's threads
// must be held.
void move_to_new_file(Space& space);

// Whether the page holds nothing but zeros.
bool is_zero_page(const std::byte* page);

}  // namespace bdmpi::heap
