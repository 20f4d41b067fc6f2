// Lets the library act while the program computes: a timer for each thread, on the CPU time that it uses. The
// kernel raises such a timer's signal on the way back to user code, so unlike a signal from another process
// it cuts no system call short, but for the one in ring_wait.hpp. The master adds ticks of its own:
// see bdmprun/schedule/nudge.hpp.
#pragma once

#include <ucontext.h>

#include <optional>

namespace bdmpi::heap {

// Listeners run in a signal handler, one thread at a time and on a stack of their own. The thread that they
// interrupt does not hold the heap's lock, but may hold any other, so they must not allocate. While one
// waits, so do the other threads that compute, for the most part.
using TickListener = void (*)(const ucontext_t& interrupted);
void listen_to_ticks(TickListener listener);

// For a forked child, which has no timers and no master.
void forget_tick_listeners();

bool has_ticks();

// Starts the ticks of this thread, and returns the timer to stop when it ends.
std::optional<int> start_ticks();
void stop_ticks(int timer);

// glibc takes the signal back when it first cancels a thread.
void renew_ticks();

}  // namespace bdmpi::heap
