// Stops a process's other threads while its memory is mapped anew under them. Never allocates.
#pragma once

#include <span>

#include "libbdmpi/heap/range_set.hpp"
#include "libbdmpi/heap/reserved_signal.hpp"

namespace bdmpi::heap {

// While it lives, no other thread runs or uses its stack, and this one takes no signal. The others may be
// holding any lock that the caller does not. Needs the heap's lock. Holds may nest.
class ThreadHold {
 public:
  ThreadHold();
  ThreadHold(const ThreadHold&) = delete;
  ThreadHold& operator=(const ThreadHold&) = delete;
  ~ThreadHold();

  // False when some thread has blocked kHoldSignal behind glibc's back, and so is still running.
  static bool complete();

  // Addresses around which memory is written even now: this thread's stack and errno, and each thread's
  // control block, in which the kernel notes its CPU.
  static std::span<const void* const> live_addresses();
  static Range written_around(const void* address) {
    constexpr uintptr_t kReach = 64 * kKiB;
    const auto middle = reinterpret_cast<uintptr_t>(address);
    return {excess(middle, kReach), middle + kReach};
  }

 private:
  SignalMask saved_mask_;
};

}  // namespace bdmpi::heap
