// The entry points that libbdmpi takes over from libc. jemalloc, which is behind malloc.cpp, gets its
// memory through the same hooks as the program.
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdlib>

#include "common/linux.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/fork.hpp"
#include "libbdmpi/heap/library_bounds.hpp"
#include "libbdmpi/heap/memory_calls.hpp"
#include "libbdmpi/heap/next_symbol.hpp"
#include "libbdmpi/heap/owners.hpp"
#include "libbdmpi/heap/registration.hpp"

namespace {

namespace heap = bdmpi::heap;
namespace calls = bdmpi::heap::calls;

bool is_own(const void* caller) { return caller >= kLibraryStart && caller < kLibraryCodeEnd; }

// jemalloc's first large mapping, made while it starts, is a table that stays nearly empty. It needs
// another only for each further GiB of heap.
bool is_malloc_table(const void* caller, size_t bytes) {
  static constinit std::atomic<bool> seen = false;
  return is_own(caller) && bytes > bdmpi::kExtentBytes && !seen.exchange(true);
}

void* note_mapping(void* address, size_t bytes, const void* caller, bdmpi::CallSite site) {
  if (heap::owners::are_watched && !is_own(caller) && heap::owners::covers_a_part(address, bytes))
    heap::owners::note_allocation(address, bytes, "mmap", caller, site);
  return address;
}

long make_call(long number, const std::array<long, 6>& a) {
  const auto pointer = [&](size_t index) { return reinterpret_cast<void*>(a.at(index)); };
  const auto size = [&](size_t index) { return static_cast<size_t>(a.at(index)); };
  const auto integer = [&](size_t index) { return static_cast<int>(a.at(index)); };
  const auto as_it_is = [&] { return bdmpi::sys::raw_call(number, a[0], a[1], a[2], a[3], a[4], a[5]); };
  switch (number) {
    case SYS_mmap:
      return reinterpret_cast<long>(
          calls::map(pointer(0), size(1), integer(2), integer(3), integer(4), a[5]));
    case SYS_munmap:
      return calls::unmap(pointer(0), size(1));
    case SYS_mremap:
      return reinterpret_cast<long>(calls::resize(pointer(0), size(1), size(2), integer(3),
                                                  (a[3] & MREMAP_FIXED) != 0 ? pointer(4) : nullptr));
    case SYS_madvise:
      return calls::advise(pointer(0), size(1), integer(2));
    case SYS_mprotect:
      return calls::protect(pointer(0), size(1), integer(2));
    case SYS_mlock:
    case SYS_mlock2:
      return calls::lock(pointer(0), size(1), number == SYS_mlock ? 0 : static_cast<unsigned>(a[2]));
    case SYS_mlockall:
      return calls::lock_all(integer(0));
    case SYS_io_uring_register: {
      const heap::Registration registration(static_cast<unsigned>(a[1]), pointer(2),
                                            static_cast<unsigned>(a[3]));
      return as_it_is();
    }
#ifdef SYS_fork
    case SYS_fork:
      return heap::fork_past_libc(as_it_is);
#endif
    case SYS_clone:
      return (a[0] & CLONE_VM) == 0 && a[1] == 0 ? heap::fork_past_libc(as_it_is) : as_it_is();
    default:
      return as_it_is();
  }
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
  const void* caller = __builtin_return_address(0);
  return note_mapping(
      calls::map(address, bytes, protection, flags, fd, offset, is_malloc_table(caller, bytes)), bytes,
      caller, BDMPI_CALL_SITE());
}

void* mmap64(void* address, size_t bytes, int protection, int flags, int fd, off64_t offset) noexcept
    __attribute__((alias("mmap")));

int munmap(void* address, size_t bytes) noexcept {
  if (heap::owners::are_watched && !is_own(__builtin_return_address(0)))
    heap::owners::note_release(address, bytes);
  return calls::unmap(address, bytes);
}

void* mremap(void* address, size_t old_bytes, size_t new_bytes, int flags, ...) noexcept {
  va_list arguments;
  va_start(arguments, flags);
  void* target = (flags & MREMAP_FIXED) != 0 ? va_arg(arguments, void*) : nullptr;
  va_end(arguments);
  return note_mapping(calls::resize(address, old_bytes, new_bytes, flags, target), new_bytes,
                      __builtin_return_address(0), BDMPI_CALL_SITE());
}

int madvise(void* address, size_t bytes, int advice) noexcept {
  return calls::advise(address, bytes, advice);
}

int mprotect(void* address, size_t bytes, int protection) noexcept {
  return calls::protect(address, bytes, protection);
}

int mlock(const void* address, size_t bytes) noexcept { return calls::lock(address, bytes, 0); }
int mlock2(const void* address, size_t bytes, unsigned flags) noexcept {
  return calls::lock(address, bytes, flags);
}
int mlockall(int flags) noexcept { return calls::lock_all(flags); }

// tcmalloc has an sbrk of its own, which calls this one. libc keeps the break, since its malloc moves it too.
void* __sbrk(intptr_t increment) noexcept {
  return calls::move_break(heap::next_symbol<__sbrk>("__sbrk"), increment);
}
void* sbrk(intptr_t increment) noexcept { return __sbrk(increment); }
int brk(void* end) noexcept {
  return __sbrk(static_cast<char*>(end) - static_cast<char*>(__sbrk(0))) == MAP_FAILED ? -1 : 0;
}

// Allocators that have an mmap of their own come through here.
long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  va_list arguments;
  va_start(arguments, number);
  for (long& word : words) word = va_arg(arguments, long);
  va_end(arguments);
  return make_call(number, words);
}

pid_t _Fork() noexcept { return heap::fork_past_libc(heap::next_symbol<_Fork>("_Fork")); }

int dlclose(void* handle) noexcept {
  return heap::close_library(heap::next_symbol<dlclose>("dlclose"), handle);
}

// jemalloc lacks it, and glibc's would return memory that jemalloc cannot free.
void* pvalloc(size_t bytes) noexcept {
  const size_t rounded = bdmpi::round_up(bytes, bdmpi::kPageBytes);
  return aligned_alloc(bdmpi::kPageBytes, rounded < bytes ? SIZE_MAX : rounded);
}

}  // extern "C"
#pragma GCC visibility pop
