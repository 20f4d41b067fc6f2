// The turns that a job recorded in $BDMPI_RECORD_TURNS.
#pragma once

#include <filesystem>
#include <vector>

#include "libbdmpi/heap/extent_use.hpp"

namespace bdmpi::replay {

struct Look {
  struct Entry {
    uint32_t extent;
    uint32_t births;  // Differs from the last look's if the extent has been freed and used anew.
    heap::Sighting seen;
  };

  size_t rank;  // Counts the folder's files.
  Duration time;
  Duration rank_clock;
  std::vector<Entry> entries;  // Every extent that the rank had.
};

struct Record {
  size_t ranks = 0;
  size_t extents = 0;       // Above every extent's number.
  std::vector<Look> looks;  // In the order of time.
};

// Leaves out a last line that was cut short. Throws std::runtime_error.
Record read_record(const std::filesystem::path& folder);

}  // namespace bdmpi::replay
