// Programs pin themselves to a CPU as if each rank had one. Where ranks take turns, that would put two that
// are running on one CPU while another idles, so a pin lasts only until the end of the turn.
#pragma once

#include <atomic>

namespace bdmpi::abi {

// Set when the program has changed a thread's CPUs.
inline std::atomic<bool> is_pinned;

// Gives every thread the CPUs that the process had before the program's first change.
void unpin();

}  // namespace bdmpi::abi
