// Stops a process's other threads while its memory is mapped anew under them. Never allocates.
#pragma once

#include <csignal>
#include <span>

#include "common/memory_account.hpp"

namespace bdmpi::heap {

// Takes over kPagerSignal, unless it has it already. A signal that is not a hold is offered to `on_signal`,
// and goes on to the program's own handler when that returns false.
void listen_for_pager_signal(bool (*on_signal)());

// While it lives, no other thread runs and this one takes no signal. The others may be holding any lock
// that the caller does not. One at a time: the heap's lock sees to that.
class ThreadHold {
 public:
  ThreadHold();
  ThreadHold(const ThreadHold&) = delete;
  ThreadHold& operator=(const ThreadHold&) = delete;
  ~ThreadHold();

  // False when some thread keeps kPagerSignal blocked, and so is still running.
  bool complete() const { return complete_; }

  // Addresses on every thread's stack and in its thread-local storage, which are written even now.
  static std::span<const void* const> live_addresses();

 private:
  sigset_t saved_mask_{};
  bool complete_;
};

}  // namespace bdmpi::heap
