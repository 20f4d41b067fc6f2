// The library's own `new`, which the program does not see. It takes from glibc's malloc, which the paged heap
// has displaced and whose system calls pass no hook, so a rank can work in the library while it is paged out.
#include <cstddef>
#include <new>

#include "libbdmpi/heap/fork.hpp"

extern "C" {
void* unpaged_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");
void unpaged_free(void* address) __asm__("__libc_free");
}

void* operator new(size_t bytes, std::align_val_t alignment) {
  std::unique_lock lock(bdmpi::heap::unpaged_mutex);
  void* address = unpaged_memalign(static_cast<size_t>(alignment), bytes);
  lock.unlock();
  if (address == nullptr) throw std::bad_alloc();
  return address;
}

void operator delete(void* address) noexcept {
  const std::lock_guard lock(bdmpi::heap::unpaged_mutex);
  unpaged_free(address);
}

// jemalloc's archive defines all of the forms below, so each that could be called must be defined here first.
void* operator new(size_t bytes) { return operator new (bytes, std::align_val_t{alignof(std::max_align_t)}); }
void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new[](size_t bytes, std::align_val_t alignment) { return operator new(bytes, alignment); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void* operator new[](size_t bytes, const std::nothrow_t& tag) noexcept { return operator new(bytes, tag); }
void operator delete(void* address, size_t) noexcept { operator delete(address); }
void operator delete(void* address, std::align_val_t) noexcept { operator delete(address); }
void operator delete(void* address, size_t, std::align_val_t) noexcept { operator delete(address); }
void operator delete(void* address, const std::nothrow_t&) noexcept { operator delete(address); }
void operator delete[](void* address) noexcept { operator delete(address); }
void operator delete[](void* address, size_t) noexcept { operator delete(address); }
void operator delete[](void* address, std::align_val_t) noexcept { operator delete(address); }
void operator delete[](void* address, size_t, std::align_val_t) noexcept { operator delete(address); }
void operator delete[](void* address, const std::nothrow_t&) noexcept { operator delete(address); }
