// Tells when forked children have let go of the memory that they were forked with, whatever descriptors they
// close and whatever the scratch folder's file system: a memfd cannot be sealed while any process maps it for
// writing.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>

#include "common/linux.hpp"
#include "common/sys.hpp"

namespace bdmpi::heap {

// The heap outlives every destructor, so it closes its file only once it has seen the children go.
class ChildWatch {
 public:
  void before_fork() {
    if (file_ < 0) file_ = sys::memfd_create("bdmpi-fork", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    page_ = sys::raw_mmap(nullptr, kPageBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_);
  }

  // In the parent. False if this child cannot be watched.
  bool after_fork() { return page_ != MAP_FAILED && sys::raw_munmap(page_, kPageBytes) == 0; }

  // After any other error, the program has closed the descriptor.
  bool any_child() {
    if (file_ < 0) return false;
    if (fcntl(file_, F_ADD_SEALS, F_SEAL_WRITE) == 0) {
      close();
    } else if (errno != EBUSY) {
      file_ = -1;
    }
    return file_ >= 0;
  }

  void close() { sys::Fd(std::exchange(file_, -1)).reset(); }

 private:
  int file_ = -1;
  void* page_ = nullptr;
};

}  // namespace bdmpi::heap
