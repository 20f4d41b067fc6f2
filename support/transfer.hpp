// Reads and writes that go on until all is moved. They never allocate, so a signal handler may call them.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <string_view>

#include "support/namespace.hpp"

namespace support {

struct Transferred {
  uint64_t bytes = 0;
  int error = 0;  // An errno value. Without one, fewer bytes mean that the file has ended.
};

// `step(done)` makes one system call for what is left, and returns its result.
template <class Step>
Transferred transfer_all(uint64_t bytes, Step step) {
  uint64_t done = 0;
  while (done < bytes) {
    const ssize_t moved = step(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) return {done, errno};
    if (moved > 0) done += static_cast<uint64_t>(moved);
  }
  return {done, 0};
}

Transferred read_all_at(int fd, void* into, uint64_t bytes, uint64_t offset);

// A device that takes no more counts as ENOSPC.
Transferred write_all_at(int fd, const void* data, uint64_t bytes, uint64_t offset);

// Blocks even if `fd` is non-blocking. Returns 0, or an errno value that is also left in errno.
int write_all(int fd, std::string_view bytes);

}  // namespace support
