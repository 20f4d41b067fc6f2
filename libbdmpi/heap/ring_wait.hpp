// An io_uring_enter that waits, as a thread's registers show it. Unlike other calls, it runs the kernel's
// pending work before it sleeps, so even a tick can end it early. x86-64 only. Never allocates.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <cstdint>

#include "libbdmpi/heap/kernel_use.hpp"

namespace bdmpi::heap {

#if defined(__x86_64__)

class RingWait {
 public:
  explicit RingWait(const greg_t* registers)
      : ring_(registers[REG_RDI]),
        to_submit_(registers[REG_RSI]),
        to_complete_(registers[REG_RDX]),
        flags_(registers[REG_R10]) {}

  bool waits() const { return (flags_ & kGetEvents) != 0 && to_complete_ > 0; }
  bool may_time_out() const { return (flags_ & kExtendedArgument) != 0; }

  // For a call whose number is not known. The others that sleep have an address among these arguments.
  bool fits() const {
    return waits() && std::max({ring_, to_submit_, to_complete_, flags_}) <= kMostEntries &&
           ((flags_ & kRegisteredRing) != 0 || is_ring(static_cast<int>(ring_)));
  }

 private:
  // The kernel's numbers, which older headers lack.
  static constexpr uint64_t kGetEvents = 1;
  static constexpr uint64_t kExtendedArgument = 8;
  static constexpr uint64_t kRegisteredRing = 16;
  static constexpr uint64_t kMostEntries = 65536;

  uint64_t ring_;
  uint64_t to_submit_;
  uint64_t to_complete_;
  uint64_t flags_;
};

#endif

}  // namespace bdmpi::heap
