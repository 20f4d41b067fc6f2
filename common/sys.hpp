// Owners for descriptors and mappings, and the system calls that both a rank and its master make.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <utility>

#include "support/units.hpp"

namespace bdmpi::sys {

// Throws std::system_error for errno; its what() reads "<what>: <strerror>".
[[noreturn]] void throw_errno(const std::string& what);

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Fd() { reset(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset(int fd = -1);

 private:
  int fd_ = -1;
};

// A shared, readable and writable mapping of a file. It bypasses libbdmpi's paged heap.
class Mapping {
 public:
  Mapping() = default;
  Mapping(int fd, uint64_t offset, size_t bytes, size_t alignment = kPageBytes);  // Throws std::system_error.
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

// The kernel's own calls, past the hooks that libbdmpi puts on libc's. They never allocate.
long raw_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);
void* raw_mmap(void* address, size_t bytes, int protection, int flags, int fd = -1, uint64_t offset = 0);
int raw_munmap(void* address, size_t bytes);
int raw_madvise(void* address, size_t bytes, int advice);
int raw_mprotect(void* address, size_t bytes, int protection);
void* raw_mremap(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target);

// An aligned address at which nothing is mapped at present, as a hint for mmap; or null.
void* free_address(size_t bytes, size_t alignment);

// Overlayfs, a container's usual root, answers sync_file_range and cachestat without asking the real file.
bool is_on_overlay(int fd);

// Both write back what changed in a range of a file, and return 0 or an errno value. The second then drops
// from the page cache what no process maps.
int write_back(int fd, uint64_t offset, uint64_t bytes);
int drop_cache(int fd, uint64_t offset, uint64_t bytes);

// Reads the CPU clock of a thread or a process. Zero if it is gone.
Duration cpu_time(clockid_t clock);

// Sleeps while `word` equals `expected`; may return early. Works across processes.
void futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, std::optional<Duration> timeout = {});
void futex_wake_all(const std::atomic<uint32_t>& word);

// Asks for sole ownership of a cache line. Compilers emit x86's instruction only when told of the processor.
inline void prefetch_to_write(const void* address) {
#if defined(__x86_64__)
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

// Opens a private file with no name in `folder`. Returns an empty Fd with errno set on failure, and never
// allocates.
Fd open_nameless(const char* folder);

// $TMPDIR if it is on a disk, else /var/tmp.
std::string default_scratch_folder();
bool is_in_ram(const char* folder);

}  // namespace bdmpi::sys
