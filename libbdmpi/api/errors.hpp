// The core functions of generator/table/errors.py.
#pragma once

#include "libbdmpi/api/core.hpp"

namespace bdmpi::api::core {

void comm_create_errhandler(Call& call, MPI_Comm_errhandler_function* function, MPI_Errhandler* handler);
void comm_set_errhandler(Call& call, Comm& comm, MPI_Errhandler handler);
void comm_get_errhandler(Call& call, Comm& comm, MPI_Errhandler* handler);
void comm_call_errhandler(Call& call, Comm& comm, int code);
void errhandler_free(Call& call, MPI_Errhandler* handler);
void error_class(Call& call, int code, int* result);
void error_string(Call& call, int code, char* string, int* length);

}  // namespace bdmpi::api::core
