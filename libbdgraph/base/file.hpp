// Open files. Whatever fails throws an Error that names the file.
#pragma once

#include <future>
#include <string>

#include "libbdgraph/base/bytes.hpp"

namespace bdgraph {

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

// Writes a file from its start, in the background. A large file passes the page cache by, so that it does not
// count against a memory budget.
class Appender {
 public:
  Appender(const File& file, size_t buffer_bytes);

  // Returns the offset of the bytes.
  uint64_t append(Bytes bytes);
  uint64_t size() const { return size_; }
  void finish();

 private:
  const File& file_;
  Buffer filling_;
  Buffer writing_;
  uint64_t size_ = 0;
  std::future<void> write_;
};

}  // namespace bdgraph
