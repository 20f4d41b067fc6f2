#include "support/buffer.hpp"

#include <sys/mman.h>

#include "support/error.hpp"
#include "support/units.hpp"

namespace support {

Buffer::Buffer(size_t bytes, int protection, int flags, int fd) {
  void* address = mmap(nullptr, bytes, protection, flags, fd, 0);
  if (address == MAP_FAILED) fail_with_errno("cannot map " + std::to_string(bytes) + " bytes");
  data_ = static_cast<std::byte*>(address);
  size_ = bytes;
}

Buffer::Buffer(size_t bytes) : Buffer(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1) {
  if (bytes >= 4 * kMiB) madvise(data_, bytes, MADV_HUGEPAGE);
}

Buffer Buffer::unpaged(size_t bytes) {
  return {bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1};
}

Buffer Buffer::of_file(int fd, size_t bytes) { return {bytes, PROT_READ, MAP_SHARED, fd}; }

Buffer::~Buffer() {
  if (data_ != nullptr) munmap(data_, size_);
}

}  // namespace support
