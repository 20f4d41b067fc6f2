// The malloc family. jemalloc does the work, under names that the build gives it, and a trace is told who
// called.
#include <malloc.h>

#include <cstdlib>

#include "libbdmpi/heap/owners.hpp"

extern "C" {
void* paged_malloc(size_t bytes) noexcept;
void* paged_calloc(size_t count, size_t bytes) noexcept;
void* paged_realloc(void* address, size_t bytes) noexcept;
void* paged_aligned_alloc(size_t alignment, size_t bytes) noexcept;
void* paged_memalign(size_t alignment, size_t bytes) noexcept;
void* paged_valloc(size_t bytes) noexcept;
int paged_posix_memalign(void** address, size_t alignment, size_t bytes) noexcept;
void paged_free(void* address) noexcept;
}

namespace {

namespace owners = bdmpi::heap::owners;

bool is_watched() {
  return __builtin_expect(static_cast<long>(owners::are_watched.load(std::memory_order_relaxed)), 0) != 0;
}

// It is not inlined, so that a call that is not watched is only a jump.
template <class Allocate, class... Arguments>
[[gnu::noinline]] void* watch(const char* call, const void* caller, size_t bytes, Allocate allocate,
                              Arguments... arguments) {
  void* address = allocate(arguments...);
  if (owners::covers_a_part(address, bytes))
    owners::note_allocation(address, bytes, call, caller,
                            bdmpi::call_site(caller, __builtin_frame_address(0)));
  return address;
}

// Large allocations begin on a page. The parts of small ones are left until another covers them.
[[gnu::noinline]] void release(void* address) {
  if (address == nullptr || reinterpret_cast<uintptr_t>(address) % bdmpi::kPageBytes != 0) return;
  if (const size_t bytes = malloc_usable_size(address); owners::covers_a_part(address, bytes))
    owners::note_release(address, bytes);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* malloc(size_t bytes) noexcept {
  return is_watched() ? watch("malloc", __builtin_return_address(0), bytes, paged_malloc, bytes)
                      : paged_malloc(bytes);
}

void* calloc(size_t count, size_t bytes) noexcept {
  return is_watched()
             ? watch("calloc", __builtin_return_address(0), count * bytes, paged_calloc, count, bytes)
             : paged_calloc(count, bytes);
}

void* realloc(void* address, size_t bytes) noexcept {
  if (!is_watched()) return paged_realloc(address, bytes);
  release(address);
  return watch("realloc", __builtin_return_address(0), bytes, paged_realloc, address, bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return is_watched() ? watch("aligned_alloc", __builtin_return_address(0), bytes, paged_aligned_alloc,
                              alignment, bytes)
                      : paged_aligned_alloc(alignment, bytes);
}

void* memalign(size_t alignment, size_t bytes) noexcept {
  return is_watched()
             ? watch("memalign", __builtin_return_address(0), bytes, paged_memalign, alignment, bytes)
             : paged_memalign(alignment, bytes);
}

void* valloc(size_t bytes) noexcept {
  return is_watched() ? watch("valloc", __builtin_return_address(0), bytes, paged_valloc, bytes)
                      : paged_valloc(bytes);
}

int posix_memalign(void** address, size_t alignment, size_t bytes) noexcept {
  if (!is_watched()) return paged_posix_memalign(address, alignment, bytes);
  int error = 0;
  watch("posix_memalign", __builtin_return_address(0), bytes,
        [&] { return (error = paged_posix_memalign(address, alignment, bytes)) == 0 ? *address : nullptr; });
  return error;
}

void free(void* address) noexcept {
  if (is_watched()) release(address);
  paged_free(address);
}

}  // extern "C"
#pragma GCC visibility pop
