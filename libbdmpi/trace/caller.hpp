// Finds the place in the program from which this thread called MPI.
#pragma once

#include "common/trace/records.hpp"

namespace bdmpi::trace {

struct Caller {
  PathName name;
  bool is_direct = true;  // Not by way of MPICH's Fortran or C++ library.
};

// It unwinds the stack, which takes microseconds.
Caller find_caller();

}  // namespace bdmpi::trace
