// Hides a signal of ours from a thread that it woke. SA_RESTART does not cover sleeps, polls and waits for
// signals, which would fail with EINTR. x86-64 only. Never allocates.
#pragma once

#include <sys/types.h>
#include <ucontext.h>

#include <cstdint>

namespace bdmpi::heap {

#if defined(__x86_64__)
inline constexpr bool kCanResumeCalls = true;
#else
inline constexpr bool kCanResumeCalls = false;
#endif

// The system call that a thread sleeps in. The kernel does not tell a signal handler.
struct SleepingCall {
  long number = -1;
  uintptr_t returns_to = 0;
};
SleepingCall sleeping_call_of(pid_t thread);

// Whether the signal has cut a system call short.
bool was_cut_short(const ucontext_t& interrupted);

// The last act of a handler, with the call as it was seen just before the signal was sent. The call goes on
// as if there had been no signal, unless one of the program's has come meanwhile or its time-out is lost.
// The handler must have blocked all signals and made no timed wait.
void resume_call(ucontext_t& interrupted, SleepingCall seen);

}  // namespace bdmpi::heap
