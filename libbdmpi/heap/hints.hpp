// What the MPI layer and the program can tell the paged heap. Thread-safe. Addresses outside the paged heap
// are ignored. Inside libbdmpi, `new` and the standard containers use memory that is never paged, while
// malloc is the program's paged heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bdmpi::heap {

// Every byte of the range will be overwritten before the program reads it, so it need be neither written
// out nor read in. Each costs a branch for a small range, or in a job that fits.
void overwritten_after_blocking(void* address, size_t bytes);  // For Wait::before_blocking.
void overwritten_now(void* address, size_t bytes);

// Reads the range in now. Its contents never change.
void load(const void* address, size_t bytes);
void load_all();

// Reads the range in now, and before each later turn until it is unlocked.
void lock(const void* address, size_t bytes);
void unlock(const void* address, size_t bytes);
void lock_all(bool current, bool future);
void unlock_all();

// Writes the range out and drops it from memory. Its contents never change.
void unload(const void* address, size_t bytes);
void unload_all();

// The range need not be kept: its whole pages become zeros.
void discard(void* address, size_t bytes);

// The named allocations of BDMPI_sbmalloc, which can be found from any address within them.
void* named_allocate(size_t bytes);
void* named_reallocate(void* address, size_t bytes);
void named_free(void* address);

// The named allocation that holds `address`; empty if there is none.
std::span<std::byte> allocation_at(void* address);

struct Usage {
  uint64_t anonymous_mapped;
  uint64_t file_mapped;
  uint64_t resident;  // The whole process.
  uint64_t converted;
};
Usage usage();

}  // namespace bdmpi::heap
