#include "libbdmpi/mpi/communicators.hpp"

#include <bdmpi.h>

#include "libbdmpi/node/client.hpp"

namespace bdmpi::mpi {

CommList& Comm::all_open() {
  static auto& all = *new CommList;
  return all;
}

void Comm::open(uint64_t id, MeetingChain::Start start) {
  context = id;
  meetings.open(start, MeetingChain::Kind::kBlocking);
  nonblocking_meetings.open(start, MeetingChain::Kind::kNonblocking);
  all_open().push_front(*this);
}

Comm& Comm::for_nonblocking(MessageStore& store) {
  if (!twin) {
    twin = std::make_unique<Comm>(store, group, remote);
    twin->context = context | kNonblockingChannel;
    twin->topology = topology;
    twin->meetings.take_over(nonblocking_meetings);
  }
  return *twin;
}

// A created communicator's context is (its rank 0's world rank + 1, a counter); a predefined one's is
// (0, its handle).
Communicators::Communicators(Client& client)
    : last_context_(static_cast<uint64_t>(client.rank() + 1) << 32U) {
  const auto make = [&](MPI_Comm handle, const char* name, std::shared_ptr<const Group> group,
                        std::atomic<Ref>& first) {
    auto comm = std::make_shared<Comm>(client.store(), std::move(group));
    comm->open(static_cast<uint64_t>(handle), {.link = &first});
    comm->handle = handle;
    comm->name = name;
    return comm;
  };
  const NodeConfig& config = client.config();
  const int rank = client.rank();
  auto& first = client.segment().node().first_collective;
  predefined_ = {
      make(MPI_COMM_WORLD, "MPI_COMM_WORLD", make_block_group(0, config.shape, rank), first[0]),
      make(MPI_COMM_SELF, "MPI_COMM_SELF", make_block_group(rank, {1, 1}, rank), first_meeting_of_self_),
      make(BDMPI_COMM_NODE, "BDMPI_COMM_NODE",
           make_block_group(config.first_rank(), {config.slaves(), 1}, rank), first[1]),
      make(BDMPI_COMM_CWORLD, "BDMPI_COMM_CWORLD", make_cyclic_group(config.shape, rank), first[2]),
  };
}

Comm* Communicators::find(MPI_Comm handle) const {
  for (const auto& comm : predefined_) {
    if (comm->handle == handle) return comm.get();
  }
  return created_.find(handle);
}

MPI_Comm Communicators::add(std::shared_ptr<Comm> comm, const Comm& parent) {
  Comm& added = *comm;
  added.handle = created_.add(std::move(comm));
  added.errhandler = parent.errhandler;
  return added.handle;
}

void Communicators::remove(Comm& comm) { created_.remove(std::exchange(comm.handle, MPI_COMM_NULL)); }

}  // namespace bdmpi::mpi
