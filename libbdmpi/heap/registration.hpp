// io_uring refuses to register a file's pages, so paged buffers are first made anonymous again.
#pragma once

#include "libbdmpi/heap/reserved_signal.hpp"

#include <cstddef>

namespace bdmpi::heap {

// Lives across one call of io_uring_register with these arguments. Afterwards the kernel's hold on the pages
// keeps them in place (see kernel_use.hpp).
class Registration {
 public:
  Registration(unsigned operation, const void* argument, unsigned count);
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

 private:
  SignalMask saved_mask_;
};

}  // namespace bdmpi::heap
