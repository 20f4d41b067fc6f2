// A slave that exits hands on its slot before the kernel takes its process apart, and not when the master has
// reaped it. The next rank runs meanwhile.
#pragma once

#include <sys/types.h>

#include "common/segment.hpp"

namespace bdmpi {

// The segment must last as long as the process.
void hand_on_slot_at_exit(Segment& segment, int local, pid_t master);

}  // namespace bdmpi
