// mmap and its kin as the program sees them, for any address. They report as libc's do.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bdmpi::heap::calls {

// A `sparse` mapping gets no huge pages.
void* map(void* address, size_t bytes, int protection, int flags, int fd, long offset, bool sparse = false);
int unmap(void* address, size_t bytes);
void* resize(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target);
int advise(void* address, size_t bytes, int advice);
int protect(void* address, size_t bytes, int protection);
int lock(const void* address, size_t bytes, unsigned flags);
int lock_all(int flags);

// `sbrk` is libc's.
void* move_break(void* (*sbrk)(intptr_t), intptr_t increment);

}  // namespace bdmpi::heap::calls
