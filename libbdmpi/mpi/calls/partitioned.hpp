// The checks and core functions of partitioned communication.
#pragma once

#include "libbdmpi/mpi/calls/groups.hpp"
#include "libbdmpi/mpi/calls/info.hpp"
#include "libbdmpi/mpi/calls/requests.hpp"
#include "libbdmpi/mpi/partitioned.hpp"

namespace bdmpi::calls {

namespace check {

mpi::Partitions partitions(Call& call, Pointer buffer, Arg<int> number, Count count, Handle datatype,
                           Arg<int> peer, Arg<int> its_tag);

// The present round of a partitioned send that has been started.
mpi::PartitionedSend& partitioned_send(Call& call, Handle request);

}  // namespace check

namespace core {

void psend_init(Call& call, Comm& comm, const mpi::Partitions& partitions, const mpi::Info& hints,
                MPI_Request* request);
void precv_init(Call& call, Comm& comm, const mpi::Partitions& partitions, const mpi::Info& hints,
                MPI_Request* request);
void pready(Call& call, mpi::PartitionedSend& send, int partition);
void pready_range(Call& call, mpi::PartitionedSend& send, int first, int last);
void pready_list(Call& call, mpi::PartitionedSend& send, std::span<const int> partitions);
void parrived(Call& call, MPI_Request request, int partition, int* flag);

}  // namespace core
}  // namespace bdmpi::calls
