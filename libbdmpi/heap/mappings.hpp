// The meaning of mmap and its kin within the paged heap. Each takes Space::mutex, and reports as the system
// call does. Addresses are page-aligned.
#pragma once

#include <cstddef>

namespace bdmpi::heap {

// New private, anonymous memory that can be read and written. A `sparse` mapping gets no huge pages.
void* map(size_t bytes, bool sparse);

// For ranges that Space::holds.
void* map_fixed(void* address, size_t bytes, int protection, int flags, int fd, long offset);
int unmap(void* address, size_t bytes);
void* resize(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target);
int advise(void* address, size_t bytes, int advice);
int protect(void* address, size_t bytes, int protection);

// Gives the range over to a mapping that the kernel is about to put there.
bool cede(void* address, size_t bytes);

}  // namespace bdmpi::heap
