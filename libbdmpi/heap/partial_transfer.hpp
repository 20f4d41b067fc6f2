// Hides a signal of ours from a thread whose write, receive or wait on an io_uring it ended half-way. The
// kernel then returns the count so far, even with SA_RESTART. x86-64 only. Never allocates.
#pragma once

#include <ucontext.h>

namespace bdmpi::heap {

// For a thread that has just returned from the call `number`. If that would have moved more had there been no
// signal, the thread moves the rest once the handler has returned, and its call then gives the sum.
void finish_transfer(ucontext_t& interrupted, long number);

}  // namespace bdmpi::heap
