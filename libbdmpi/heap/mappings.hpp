// The meaning of mmap and its kin within the paged heap. Each takes Space::mutex(), and reports as the system
// call does. Addresses are page-aligned.
#pragma once

#include <sys/mman.h>

#include <cstddef>

#include "common/linux.hpp"

namespace bdmpi::heap {

// Flags of mmap that are only hints, or that ask for what paging is there to undo.
inline constexpr int kFlagsWithoutEffect = MAP_NORESERVE | MAP_POPULATE | MAP_STACK | MAP_LOCKED;

// Advice after which anonymous memory reads as zeros, while a file would not.
constexpr bool discards(int advice) {
  constexpr int kDontneedLocked = 24;
  return advice == MADV_DONTNEED || advice == MADV_FREE || advice == kDontneedLocked;
}

// Advice that means something else on a file, or would be lost in conversion.
constexpr bool depends_on_backing(int advice) {
  constexpr int kInstallGuard = 102;
  return advice == MADV_REMOVE || advice == MADV_WIPEONFORK || advice == MADV_DONTFORK ||
         advice == kInstallGuard;
}

// New private, anonymous memory that can be read and written. A `sparse` mapping gets no huge pages.
void* map(size_t bytes, bool sparse);

// For ranges that Space::owns.
void* map_fixed(void* address, size_t bytes, int protection, int flags, int fd, long offset);
int unmap(void* address, size_t bytes);
void* resize(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target);
int advise(void* address, size_t bytes, int advice);
int protect(void* address, size_t bytes, int protection);

// Gives the range over to a mapping that the kernel is about to put there.
bool cede(void* address, size_t bytes);

}  // namespace bdmpi::heap
