// The two signals that glibc keeps for itself. Through glibc a program can neither handle, block nor wait
// for them, and glibc's own helper threads take them, so the pager shares them. Never allocates.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

#include "common/memory_account.hpp"

namespace bdmpi::heap {

// The other one is kTickSignal, which the master sends too.
inline constexpr int kHoldSignal = 33;  // glibc changes the ids of all threads with it.

// The kernel's form of a set of signals.
using SignalMask = uint64_t;
inline constexpr SignalMask kAllSignals = ~SignalMask{0};
constexpr SignalMask mask_of(int signal) { return SignalMask{1} << (signal - 1); }

// Sets this thread's mask, which may include the two signals. Returns the old one.
SignalMask set_signal_mask(SignalMask mask);

// Calls `handler`, with all signals blocked, for each such signal that carries `own_signal_value`. The others
// go on to glibc. It installs its handler when it first needs it, so call this again before relying on it.
using SignalHandler = void (*)(ucontext_t& interrupted);
void share_signal(int signal, SignalHandler handler);
sigval own_signal_value();

}  // namespace bdmpi::heap
