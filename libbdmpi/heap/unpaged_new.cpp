// The library's own `new`, which the program does not see. It takes from glibc's malloc, which the paged heap
// has displaced and whose system calls pass no hook, so a rank can work in the library while it is paged out.
#include <cstddef>
#include <cstdint>
#include <new>

#include "libbdmpi/heap/fork.hpp"

extern "C" {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// A sanitizer's own malloc is not paged either, and it must see these blocks to check them.
void* unpaged_malloc(size_t bytes) __asm__("__interceptor_malloc");
void unpaged_free(void* address) __asm__("__interceptor_free");
#else
// AddressSanitizer takes over __libc_memalign but not __libc_free, so only these two are a safe pair.
void* unpaged_malloc(size_t bytes) __asm__("__libc_malloc");
void unpaged_free(void* address) __asm__("__libc_free");
#endif
}

void* operator new(size_t bytes) {
  std::unique_lock lock(bdmpi::heap::unpaged_mutex);
  void* address = unpaged_malloc(bytes);
  lock.unlock();
  if (address == nullptr) throw std::bad_alloc();
  return address;
}

void operator delete(void* address) noexcept {
  const std::lock_guard lock(bdmpi::heap::unpaged_mutex);
  unpaged_free(address);
}

// The block's own address is kept just before the aligned one.
void* operator new(size_t bytes, std::align_val_t alignment) {
  const auto unit = static_cast<uintptr_t>(alignment);
  void* block = operator new(bytes + unit + sizeof(void*));
  auto* aligned =
      reinterpret_cast<void**>((reinterpret_cast<uintptr_t>(block) + sizeof(void*) + unit - 1) & -unit);
  aligned[-1] = block;
  return aligned;
}

void operator delete(void* address, std::align_val_t) noexcept {
  if (address != nullptr) operator delete(static_cast<void**>(address)[-1]);
}

// jemalloc's archive defines all of the forms below, so each that could be called must be defined here first.
void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new[](size_t bytes, std::align_val_t alignment) { return operator new(bytes, alignment); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept try {
  return operator new(bytes);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void* operator new[](size_t bytes, const std::nothrow_t& tag) noexcept { return operator new(bytes, tag); }
void operator delete(void* address, size_t) noexcept { operator delete(address); }
void operator delete(void* address, size_t, std::align_val_t unit) noexcept {
  operator delete(address, unit);
}
void operator delete(void* address, const std::nothrow_t&) noexcept { operator delete(address); }
void operator delete[](void* address) noexcept { operator delete(address); }
void operator delete[](void* address, size_t) noexcept { operator delete(address); }
void operator delete[](void* address, std::align_val_t unit) noexcept { operator delete(address, unit); }
void operator delete[](void* address, size_t, std::align_val_t unit) noexcept {
  operator delete(address, unit);
}
void operator delete[](void* address, const std::nothrow_t&) noexcept { operator delete(address); }
