// The nameless file that holds a rank's paged memory. Never allocates; not thread-safe.
#pragma once

#include <libaio.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace bdmpi::heap {

// Sets the length of a file. Returns 0 or an errno value.
int extend_file(int fd, uint64_t bytes);

// Calls that can fail return 0 or an errno value. Offsets, lengths and addresses are whole pages. The heap
// outlives every destructor, so `close` is explicit.
class ScratchFile {
 public:
  int open(const char* folder);
  void close();
  bool is_open() const { return fd_ >= 0; }
  int fd() const { return fd_; }

  // The same file, opened again. The kernel does not merge mappings of the two.
  int second_fd() const { return second_fd_ >= 0 ? second_fd_ : fd_; }

  bool is_direct() const { return direct_; }
  uint64_t bytes_read() const { return bytes_read_; }
  uint64_t size() const { return size_; }
  const void* io_context() const { return context_; }

  // Whether extents come from it as huge pages. That is assumed until one that asked for them lacks them.
  // The kernel's own read-ahead can bring small pages anywhere, so the file system of `folder` is then tried.
  bool has_huge_pages() const { return has_huge_pages_.value_or(true); }
  void note_whole_extent(bool is_huge_page, const char* folder);

  // Makes the file at least this long. What is new is a hole, which takes disk space only once it is written.
  int extend(uint64_t bytes);

  // Sets disk space aside, so that writing to a mapping of it cannot raise SIGBUS.
  int reserve(uint64_t offset, uint64_t bytes) const;

  // Whether the disk could take so much more.
  bool has_room_for(uint64_t bytes) const;

  // Makes the range zeros, and if it can gives back its disk space.
  int discard(uint64_t offset, uint64_t bytes);

  // Writes back what changed, and drops from the page cache what no process maps.
  int drop(uint64_t offset, uint64_t bytes) const;

  // The first byte from `offset` on that may not be zero, or `end`.
  uint64_t next_data(uint64_t offset, uint64_t end) const;

  // These go past the page cache. `data` must be left alone until `finish_transfers`, which reports the
  // first error since it was last called.
  void start_write(const std::byte* data, uint64_t bytes, uint64_t offset);
  void start_read(std::byte* data, uint64_t bytes, uint64_t offset);
  int finish_transfers();

 private:
  static constexpr int kDepth = 8;

  void start(const iocb& transfer);
  void transfer_now(const iocb& transfer);
  void reap();

  int fd_ = -1;
  int second_fd_ = -1;
  uint64_t bytes_read_ = 0;
  uint64_t size_ = 0;
  bool direct_ = false;
  std::optional<bool> has_huge_pages_;
  int error_ = 0;
  int in_flight_ = 0;
  io_context_t context_ = nullptr;
  std::array<iocb, kDepth> transfers_{};  // In flight while `data` is set.
};

}  // namespace bdmpi::heap
