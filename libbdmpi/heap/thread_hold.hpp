// Stops a process's other threads while its memory is mapped anew under them. Never allocates.
#pragma once

#include <csignal>
#include <span>

namespace bdmpi::heap {

// Debuggers pass it silently, and by default it is ignored.
inline constexpr int kPagerSignal = SIGURG;

// Calls `tick`, in a signal handler, for every few milliseconds of CPU that the main thread uses. The kernel
// raises a CPU timer's signal on the way back to user code, so unlike a signal from another process it cuts
// no system call short. Signals that are neither ticks nor holds go on to the program's own handler.
void start_ticks(void (*tick)());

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
