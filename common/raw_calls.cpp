// System calls that pass none of libbdmpi's hooks, not even the one on `syscall`.
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cerrno>

#include "common/sys.hpp"

namespace bdmpi::sys {
namespace {

long word(const void* address) { return reinterpret_cast<long>(address); }

}  // namespace

long raw_call(long number, long a, long b, long c, long d, long e, long f) {
#if defined(__x86_64__)
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  long result = 0;
  // The number stays in rbx, where a signal handler that finds these two instructions in one page can read
  // it.
  asm volatile(".p2align 3; mov %%rbx, %%rax; syscall"
               : "=&a"(result)
               : "b"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
#elif defined(__aarch64__)
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  register long x8 asm("x8") = number;
  asm volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8) : "memory");
  const long result = x0;
#else
#error "BDMPI runs on x86-64 and aarch64"
#endif
  constexpr long kLastError = 4095;
  if (result >= 0 || result < -kLastError) return result;
  errno = static_cast<int>(-result);
  return -1;
}

void* raw_mmap(void* address, size_t bytes, int protection, int flags, int fd, uint64_t offset) {
  return reinterpret_cast<void*>(raw_call(SYS_mmap, word(address), static_cast<long>(bytes), protection,
                                          flags, fd, static_cast<long>(offset)));
}

int raw_munmap(void* address, size_t bytes) {
  return static_cast<int>(raw_call(SYS_munmap, word(address), static_cast<long>(bytes)));
}

int raw_madvise(void* address, size_t bytes, int advice) {
  return static_cast<int>(raw_call(SYS_madvise, word(address), static_cast<long>(bytes), advice));
}

int raw_mprotect(void* address, size_t bytes, int protection) {
  return static_cast<int>(raw_call(SYS_mprotect, word(address), static_cast<long>(bytes), protection));
}

void* raw_mremap(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target) {
  return reinterpret_cast<void*>(raw_call(SYS_mremap, word(address), static_cast<long>(old_bytes),
                                          static_cast<long>(new_bytes), flags, word(target)));
}

void* free_address(size_t bytes, size_t alignment) {
  void* room = raw_mmap(nullptr, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
  if (room == MAP_FAILED || raw_munmap(room, bytes + alignment) != 0) return nullptr;
  return reinterpret_cast<void*>(round_up(reinterpret_cast<uintptr_t>(room), alignment));
}

}  // namespace bdmpi::sys
