// The core functions of api/generator/table/completion.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls::core {

void wait(Call& call, MPI_Request* handle, MPI_Status* status);
void test(Call& call, MPI_Request* handle, int* flag, MPI_Status* status);
void waitall(Call& call, std::span<MPI_Request> handles, MPI_Status* statuses);
void testall(Call& call, std::span<MPI_Request> handles, int* flag, MPI_Status* statuses);
void waitany(Call& call, std::span<MPI_Request> handles, int* index, MPI_Status* status);
void testany(Call& call, std::span<MPI_Request> handles, int* index, int* flag, MPI_Status* status);
void waitsome(Call& call, std::span<MPI_Request> handles, int* count, int* indices, MPI_Status* statuses);
void testsome(Call& call, std::span<MPI_Request> handles, int* count, int* indices, MPI_Status* statuses);

// As the three calls above that test, but they leave the requests as they are.
void request_get_status_all(Call& call, std::span<MPI_Request> handles, int* flag, MPI_Status* statuses);
void request_get_status_any(Call& call, std::span<MPI_Request> handles, int* index, int* flag,
                            MPI_Status* status);
void request_get_status_some(Call& call, std::span<MPI_Request> handles, int* count, int* indices,
                             MPI_Status* statuses);

}  // namespace bdmpi::calls::core
