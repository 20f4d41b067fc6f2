// Open files. Whatever fails throws an Error that names the file.
#pragma once

#include <cstdint>
#include <string>

#include "support/buffer.hpp"

namespace support {

class File {
 public:
  File() = default;
  File(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}
  static File open(const std::string& path, int flags);
  // A private file that goes when it is closed.
  static File nameless(const std::string& folder);

  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept {
    std::swap(fd_, other.fd_);
    name_.swap(other.name_);
    return *this;
  }
  ~File();

  explicit operator bool() const { return fd_ >= 0; }
  int fd() const { return fd_; }
  const std::string& name() const { return name_; }
  // A path by which this user's other processes on the host can open it, even if it has no name.
  std::string process_path() const;
  bool is_regular() const;
  uint64_t size() const;

  // Both fill `into` unless the file ends, and return how much they read.
  size_t read(std::span<std::byte> into) const;
  size_t read_at(uint64_t offset, std::span<std::byte> into) const;
  void write(Bytes bytes) const;
  // Into the page cache, in the background.
  void read_ahead(uint64_t offset, uint64_t bytes) const;

  // Turns direct I/O on or off. False if the file system refuses.
  bool set_direct(bool direct) const;

 private:
  int fd_ = -1;
  std::string name_;
};

}  // namespace support
