// The core functions of api/generator/table/platform.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls::core {

void abi_get_version(Call& call, int* major, int* minor);
void abi_get_info(Call& call, MPI_Info* made);
void abi_get_fortran_info(Call& call, MPI_Info* made);
void abi_get_fortran_booleans(Call& call, int bytes, void* yes, void* no, int* is_set);
void abi_set_fortran(Call& call);
void get_hw_resource_info(Call& call, MPI_Info* made);
void gpu_query_support(Call& call, int* is_supported);
int query_gpu_support();

}  // namespace bdmpi::calls::core
