// The core functions of generator/table/communicators.py.
#pragma once

#include "libbdmpi/api/core.hpp"

namespace bdmpi::api::core {

void comm_size(Call& call, Comm& comm, int* size);
void comm_rank(Call& call, Comm& comm, int* rank);
void comm_lsize(Call& call, Comm& comm, int* size);
void comm_lrank(Call& call, Comm& comm, int* rank);
void comm_nsize(Call& call, Comm& comm, int* size);
void comm_nrank(Call& call, Comm& comm, int* rank);
void comm_rrank(Call& call, Comm& comm, int* rank);
void comm_compare(Call& call, Comm& first, Comm& second, int* result);
void comm_dup(Call& call, Comm& comm, MPI_Comm* created);
void comm_split(Call& call, Comm& comm, int color, int key, MPI_Comm* created);
void comm_free(Call& call, MPI_Comm* handle);

}  // namespace bdmpi::api::core
