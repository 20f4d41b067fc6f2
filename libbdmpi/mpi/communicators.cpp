#include "libbdmpi/mpi/communicators.hpp"

#include <bdmpi.h>

#include "libbdmpi/node/client.hpp"

namespace bdmpi::mpi {

// A created communicator's context is (its rank 0's world rank + 1, a counter); a predefined one's is
// (0, its handle).
Communicators::Communicators(Client& client)
    : last_context_(static_cast<uint64_t>(client.rank() + 1) << 32U) {
  const auto make = [&](MPI_Comm handle, std::shared_ptr<const Group> group, std::atomic<Ref>& first) {
    auto comm = std::make_shared<Comm>(client.store(), std::move(group));
    comm->open(static_cast<uint64_t>(handle), {.link = &first});
    comm->handle = handle;
    return comm;
  };
  const NodeConfig& config = client.config();
  const int rank = client.rank();
  auto& first = client.segment().node().first_collective;
  predefined_ = {
      make(MPI_COMM_WORLD, make_block_group(0, config.shape, rank), first[0]),
      make(MPI_COMM_SELF, make_block_group(rank, {1, 1}, rank), first_meeting_of_self_),
      make(BDMPI_COMM_NODE, make_block_group(config.first_rank(), {config.slaves(), 1}, rank), first[1]),
      make(BDMPI_COMM_CWORLD, make_cyclic_group(config.shape, rank), first[2]),
  };
}

Comm* Communicators::find(MPI_Comm handle) const {
  for (const auto& comm : predefined_) {
    if (comm->handle == handle) return comm.get();
  }
  Comm* comm = created_.find(handle);
  return comm != nullptr && comm->context != 0 ? comm : nullptr;
}

MPI_Comm Communicators::add(std::shared_ptr<Comm> comm, const Comm& parent) {
  Comm& added = *comm;
  added.handle = created_.add(std::move(comm));
  set_errhandler(added, parent.errhandler);
  return added.handle;
}

void Communicators::remove(Comm& comm) {
  // A request that outlives the handle keeps a predefined handler, but cannot keep the program's alive.
  if (user_function(comm.errhandler) != nullptr) set_errhandler(comm, MPI_ERRORS_RETURN);
  created_.remove(std::exchange(comm.handle, MPI_COMM_NULL));
}

MPI_Errhandler Communicators::add_errhandler(MPI_Comm_errhandler_function* function) {
  return errhandlers_.add(std::make_unique<UserErrhandler>(UserErrhandler{function, 1}));
}

bool Communicators::is_errhandler(MPI_Errhandler handle) const {
  return handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_RETURN || handle == MPI_ERRORS_ABORT ||
         errhandlers_.find(handle) != nullptr;
}

MPI_Comm_errhandler_function* Communicators::user_function(MPI_Errhandler handle) const {
  const UserErrhandler* handler = errhandlers_.find(handle);
  return handler == nullptr ? nullptr : handler->function;
}

void Communicators::retain_errhandler(MPI_Errhandler handle) {
  if (UserErrhandler* handler = errhandlers_.find(handle)) ++handler->references;
}

void Communicators::release_errhandler(MPI_Errhandler handle) {
  UserErrhandler* handler = errhandlers_.find(handle);
  if (handler != nullptr && --handler->references == 0) errhandlers_.remove(handle);
}

void Communicators::set_errhandler(Comm& comm, MPI_Errhandler handle) {
  retain_errhandler(handle);
  release_errhandler(std::exchange(comm.errhandler, handle));
}

}  // namespace bdmpi::mpi
