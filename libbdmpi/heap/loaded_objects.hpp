// Where the program and its libraries, apart from this one, keep large static data. Never allocates.
#pragma once

#include <optional>

#include "libbdmpi/heap/range_set.hpp"

namespace bdmpi::heap {

// In whole extents.
struct LoadedData {
  RangeSet<128> statics;
  RangeSet<128> initialized;        // The part of those that comes from a file.
  RangeSet<16> thread_local_data;   // The calling thread's.
  uint64_t thread_local_bytes = 0;  // Small arrays too.
};

// Takes the loader's lock, under which the loader frees memory: the caller must not hold the heap's.
LoadedData loaded_data();

// Takes no lock, and leaves thread-local data out. The other threads must be held. Nothing while a library is
// being loaded or unloaded.
std::optional<LoadedData> loaded_data_of_held_process();

}  // namespace bdmpi::heap
