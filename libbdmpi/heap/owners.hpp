// For a trace: which call of the program's allocated each part of the heap, and what paging it has cost.
//
// A part of 128 KiB belongs to the last allocation that covered its first byte. So every large allocation is
// seen, and small ones are sampled in proportion to their size.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "common/trace/site_traffic.hpp"
#include "libbdmpi/abi/stacks.hpp"
#include "libbdmpi/heap/space.hpp"

namespace bdmpi::heap::owners {

inline constexpr uint64_t kPartBytes = 128 * kKiB;

inline std::atomic<bool> are_watched = false;
void start_watching();

// These two are thread-safe, and must be called from outside the heap's lock.
void note_allocation(const void* address, size_t bytes, const char* call, const void* caller, CallSite site);
void note_release(const void* address, size_t bytes);

inline bool covers_a_part(const void* address, size_t bytes) {
  return address != nullptr && -reinterpret_cast<uintptr_t>(address) % kPartBytes < bytes;
}

// What the pager moved, or saw the kernel move. They need the heap's lock, and never allocate.
void note_read(Space& space, uint64_t extent, uint64_t bytes);
void note_written(Space& space, uint64_t extent, uint64_t bytes);
void note_dirty(Space& space, uint64_t extent, uint64_t bytes);  // What is dirty no more has been written.

// Of an extent of the file that is about to be unmapped and dropped.
void note_eviction(Space& space, uint64_t extent);

// Traffic is since the last report.
struct Use {
  uint32_t owner;           // 0 for memory that was not allocated: then it is the extent at `address`.
  const abi::Stack* stack;  // The owner's.
  uintptr_t address;
  const char* kind;  // Null if it is not known.
  uint64_t size;     // The most that it has had.
  uint64_t read;
  uint64_t written;
};

// Of all that has changed.
void report(const std::function<void(const Use&)>& visit);

// Whether much of the heap has been allocated since the last report.
inline std::atomic<bool> have_grown = false;

// Until the next report, the traffic of the largest owners is counted in `sites` too, where it outlives the
// process. `site_of` gives 0 for an owner that has not been reported.
void mirror_largest(std::span<trace::SiteTraffic> sites, const std::function<uint64_t(uint32_t)>& site_of);

}  // namespace bdmpi::heap::owners
