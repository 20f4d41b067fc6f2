// The requests that outlive one operation or that the program itself completes, and their core functions.
#pragma once

#include <functional>
#include <memory>

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

// What MPI_Start does, with the request's communicator in the call. It returns null if nothing is left to
// wait for. It must hold copies of its buffers, which keep their datatypes alive.
using Starter = std::function<std::unique_ptr<mpi::Request>(Call&)>;

// Gives the program a handle to an inactive persistent request on the call's communicator.
MPI_Request hand_out_persistent(Call& call, Starter starter);

// What the latest Start of a persistent request made, or null if that is over. Errors go to the request's
// communicator from here on. Throws Error for any other request.
mpi::Request* started_round(Call& call, check::Handle handle);

namespace check {

// As `request`, for a handle that is passed by value.
MPI_Request request_value(Call& call, Handle handle);

}  // namespace check

namespace core {

void start(Call& call, MPI_Request* handle);
void startall(Call& call, std::span<MPI_Request> handles);
void cancel(Call& call, MPI_Request* handle);
void test_cancelled(Call& call, const MPI_Status* status, int* flag);
void status_set_cancelled(Call& call, MPI_Status* status, int flag);
void request_free(Call& call, MPI_Request* handle);
void request_get_status(Call& call, MPI_Request handle, int* flag, MPI_Status* status);
void grequest_start(Call& call, MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                    MPI_Grequest_cancel_function* cancel, void* state, MPI_Request* handle);
void grequest_complete(Call& call, MPI_Request handle);

}  // namespace core
}  // namespace bdmpi::calls
