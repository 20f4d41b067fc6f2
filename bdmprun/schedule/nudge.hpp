// Gives a rank a tick that its CPU timer would not: a rank that streams from the disk uses so little CPU time
// that it could read a hundred MiB before it saw an order.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace bdmpi {

// Signals one thread that is waiting in a page fault, since no system call is cut short there. False if no
// thread is. `value` is what the rank knows its ticks by.
bool nudge(pid_t process, uintptr_t value);

}  // namespace bdmpi
