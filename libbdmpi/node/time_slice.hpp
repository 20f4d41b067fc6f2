// Takes the slot from a rank that stays outside MPI for long while others are ready. It may be waiting for
// one of them, through a file or shared memory. The rank joins the queue like one that polls.
#pragma once

#include "common/segment.hpp"

namespace bdmpi {

struct SlicedRank {
  Segment* segment;
  int local;
  const std::atomic<bool>* in_library;  // Other ranks may depend on what it is in the middle of.
};

// Once, for the rest of the process's life.
void start_time_slices(const SlicedRank& rank);

}  // namespace bdmpi
