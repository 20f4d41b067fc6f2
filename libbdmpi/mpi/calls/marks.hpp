// The core functions of api/generator/table/marks.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls::core {

void superstep(Call& call, const char* label);
void region_begin(Call& call, const char* name);
void region_end(Call& call);
void trace_vertices(Call& call, size_t count);
void trace_messages(Call& call, int rank, size_t messages, size_t bytes);

}  // namespace bdmpi::calls::core
