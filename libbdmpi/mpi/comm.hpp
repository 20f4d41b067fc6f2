// A communicator, and the error handler that it carries.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "libbdmpi/mpi/collective/meeting.hpp"
#include "libbdmpi/mpi/group.hpp"

namespace bdmpi::mpi {

// A handler of the program's. Its handle lives while the program or a communicator refers to it.
struct UserErrhandler {
  MPI_Comm_errhandler_function* function;
  uint64_t references;
};

// Requests share its ownership, so it outlives its handle while any is pending.
struct Comm : std::enable_shared_from_this<Comm> {
  Comm(uint64_t id, std::shared_ptr<const Group> members, Store& store, MeetingChain::Start start)
      : context(id), group(std::move(members)), meetings(store, group->local_size(), start) {}

  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Errhandler errhandler = MPI_ERRORS_ARE_FATAL;
  const uint64_t context;
  const std::shared_ptr<const Group> group;
  MeetingChain meetings;
  uint32_t collectives = 0;  // Started so far. It may wrap.
};

}  // namespace bdmpi::mpi
