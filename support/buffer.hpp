// Memory that goes back to the system when it is freed.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "support/namespace.hpp"

namespace support {

using Bytes = std::span<const std::byte>;

// A mapping, aligned for direct I/O. Its pages cost nothing until they are touched.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes);
  // BDMPI does not page this kind, so the kernel may write to it at any time.
  static Buffer unpaged(size_t bytes);
  // Read-only.
  static Buffer of_file(int fd, size_t bytes);

  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  Buffer(size_t bytes, int protection, int flags, int fd);

  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace support
