// The core functions of generator/table/datatypes.py.
#pragma once

#include "libbdmpi/api/core.hpp"

namespace bdmpi::api::core {

void type_size(Call& call, const Datatype& type, CountOut size);
void type_get_extent(Call& call, const Datatype& type, CountOut lower_bound, CountOut extent);
void get_count(Call& call, const MPI_Status* status, const Datatype& type, CountOut count);
void reduce_local(Call& call, const Buffer& in, const Buffer& inout, const Reduction& reduction);

}  // namespace bdmpi::api::core
