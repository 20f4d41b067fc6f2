// Whether the kernel or a device is using the process's pages, for I/O in flight or as registered buffers.
// Such pages must stay where they are: what is written to them later would not reach a copy. Never allocates.
#pragma once

#include <array>
#include <cstddef>

#include "common/sys.hpp"

namespace bdmpi::heap {

// Whether the descriptor is an io_uring.
bool is_ring(int fd);

// Whether the process has the means to hand pages to the kernel for good: io_uring, RDMA, a device.
bool may_have_registered_buffers();

// The same, or Linux's asynchronous I/O apart from the context `own`. Slower.
bool kernel_may_use_pages(const void* own);

// The program has unmapped memory outside the heap, so the size of the process says nothing for now.
void note_unmapping();

// Waits a while for io_uring to complete what was submitted. Until then it may write anywhere, through the
// process's addresses, even while all threads are held.
bool io_uring_settles();

// Finds the anonymous pages that the kernel holds on to. The process's threads must be held.
class PinProbe {
 public:
  PinProbe();
  PinProbe(const PinProbe&) = delete;
  PinProbe& operator=(const PinProbe&) = delete;
  ~PinProbe();

  // The extent must be writable. Its contents stay the same. True also when there is no telling.
  bool is_pinned(std::byte* extent);

 private:
  struct Pipe {
    sys::Fd read;
    sys::Fd write;
  };

  bool grip(const std::byte* extent);
  void let_go();
  bool kernel_keeps_gripped_pages();

  std::array<Pipe, 2> pipes_;
  sys::Fd sink_;
  std::byte* copy_ = nullptr;
  bool works_ = false;
};

}  // namespace bdmpi::heap
