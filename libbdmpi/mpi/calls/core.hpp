// What the core functions share. Each row of the API table has one, and the row's checks make its arguments.
// They count in 64 bits, and report an error by throwing mpi::Error.
#pragma once

#include <span>

#include "libbdmpi/mpi/calls/checks.hpp"
#include "libbdmpi/mpi/later_names.hpp"

namespace bdmpi::calls {

using mpi::Buffer;
using mpi::Comm;
using mpi::Datatype;
using mpi::kSentRequest;
using mpi::Reduction;

// Gives the program a handle to a request on the call's communicator.
MPI_Request hand_out(Call& call, std::unique_ptr<mpi::Request> request);

}  // namespace bdmpi::calls
