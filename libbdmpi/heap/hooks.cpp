// The entry points that libbdmpi takes over from libc. jemalloc supplies the malloc family, and gets its
// memory through the same hooks as the program.
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>

#include "libbdmpi/heap/library_bounds.hpp"
#include "libbdmpi/heap/mappings.hpp"
#include "libbdmpi/heap/space.hpp"

namespace {

namespace heap = bdmpi::heap;
namespace sys = bdmpi::sys;

// Anything else, bad arguments included, is the kernel's business.
bool is_managed(const void* address, size_t bytes) {
  return reinterpret_cast<uintptr_t>(address) % bdmpi::kPageBytes == 0 &&
         heap::Space::get().holds(address, bytes);
}

// jemalloc's first large mapping, made while it starts, is a table that stays nearly empty. It needs
// another only for each further GiB of heap.
bool is_malloc_table(const void* caller, size_t bytes) {
  static constinit std::atomic<bool> seen = false;
  return caller >= kLibraryStart && caller < kLibraryCodeEnd && bytes > bdmpi::kExtentBytes &&
         !seen.exchange(true);
}

// The heap makes system calls that may fail harmlessly, while `free` and its kin must leave errno alone.
template <class Result>
Result keep_errno_unless(Result failure, int saved, Result result) {
  if (result != failure) errno = saved;
  return result;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Without `retain`, freed memory is unmapped, which is how the heap learns that it need not be written.
const char* malloc_conf = "retain:false,dss:disabled,muzzy_decay_ms:0";

// Large allocations then start on an extent, and so can borrow (see loans.hpp). jemalloc 5.3.0 does not parse
// this option, so the build makes its own definition a weak one.
bool je_opt_cache_oblivious = false;

void* mmap(void* address, size_t bytes, int protection, int flags, int fd, off_t offset) noexcept {
  const int saved = errno;
  if ((flags & MAP_FIXED) != 0 && is_managed(address, bytes)) {
    return keep_errno_unless(MAP_FAILED, saved,
                             heap::map_fixed(address, bytes, protection, flags, fd, offset));
  }
  if ((flags & ~(MAP_NORESERVE | MAP_POPULATE)) == (MAP_PRIVATE | MAP_ANONYMOUS) &&
      protection == (PROT_READ | PROT_WRITE) && bytes != 0) {
    return keep_errno_unless(MAP_FAILED, saved,
                             heap::map(bytes, is_malloc_table(__builtin_return_address(0), bytes)));
  }
  return sys::raw_mmap(address, bytes, protection, flags, fd, static_cast<uint64_t>(offset));
}

void* mmap64(void* address, size_t bytes, int protection, int flags, int fd, off64_t offset) noexcept {
  return mmap(address, bytes, protection, flags, fd, offset);
}

int munmap(void* address, size_t bytes) noexcept {
  const int saved = errno;
  if (!is_managed(address, bytes)) return sys::raw_munmap(address, bytes);
  return keep_errno_unless(-1, saved, heap::unmap(address, bytes));
}

void* mremap(void* address, size_t old_bytes, size_t new_bytes, int flags, ...) noexcept {
  const int saved = errno;
  va_list arguments;
  va_start(arguments, flags);
  void* target = (flags & MREMAP_FIXED) != 0 ? va_arg(arguments, void*) : nullptr;
  va_end(arguments);
  if (target != nullptr && is_managed(target, new_bytes) && !heap::cede(target, new_bytes)) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  if (!is_managed(address, old_bytes)) return sys::raw_mremap(address, old_bytes, new_bytes, flags, target);
  return keep_errno_unless(MAP_FAILED, saved, heap::resize(address, old_bytes, new_bytes, flags, target));
}

int madvise(void* address, size_t bytes, int advice) noexcept {
  const int saved = errno;
  if (!is_managed(address, bytes)) return sys::raw_madvise(address, bytes, advice);
  return keep_errno_unless(-1, saved, heap::advise(address, bytes, advice));
}

int mprotect(void* address, size_t bytes, int protection) noexcept {
  const int saved = errno;
  if (!is_managed(address, bytes)) return sys::raw_mprotect(address, bytes, protection);
  return keep_errno_unless(-1, saved, heap::protect(address, bytes, protection));
}

// jemalloc lacks it, and glibc's would return memory that jemalloc cannot free.
void* pvalloc(size_t bytes) noexcept {
  const size_t rounded = bdmpi::round_up(bytes, bdmpi::kPageBytes);
  return aligned_alloc(bdmpi::kPageBytes, rounded < bytes ? SIZE_MAX : rounded);
}

}  // extern "C"
#pragma GCC visibility pop
