// The core functions of api/generator/table/collectives.py. Each standard collective has one function that
// starts it, which the three templates make into its blocking, nonblocking and persistent calls.
#pragma once

#include "libbdmpi/mpi/calls/collective_checks.hpp"
#include "libbdmpi/mpi/calls/requests.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"

namespace bdmpi::calls::core {

using mpi::Started;

namespace starts {

Started barrier(Call& call, Comm& comm);
Started bcast(Call& call, Comm& comm, int root, const Buffer& data);
Started reduce(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
               const Reduction& reduction);
Started allreduce(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
Started reduce_scatter(Call& call, Comm& comm, const Scattered& data, const Reduction& reduction);
Started gather(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv);
Started gatherv(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv);
Started scatter(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv);
Started scatterv(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv);
Started allgather(Call& call, Comm& comm, const Buffer& send, const Blocks& recv);
Started alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv);
Started neighbor_allgather(Call& call, Comm& comm, const Blocks& send, const Blocks& recv);
Started neighbor_alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv);

// The blocking calls of these two have functions of their own, below.
Started scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
Started exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);

}  // namespace starts

void run(Call& call, Started collective);
void leave_running(Call& call, Started collective, MPI_Request* request);

template <auto kStart, class... Arguments>
void blocking(Call& call, Comm& comm, const Arguments&... arguments) {
  run(call, kStart(call, comm, arguments...));
}

template <auto kStart, class... Arguments>
void nonblocking(Call& call, Comm& comm, MPI_Request* request, const Arguments&... arguments) {
  leave_running(call, kStart(call, comm.for_nonblocking(call.runtime().store()), arguments...), request);
}

// The first half of a blocking collective.
template <auto kStart, class... Arguments>
void first_half(Call& call, Comm& comm, MPI_Request* request, const Arguments&... arguments) {
  leave_running(call, kStart(call, comm, arguments...), request);
}

// Members may start their persistent collectives in different orders, so each has a communicator of its own.
template <auto kStart, class... Arguments>
void persistent(Call& call, Comm& comm, const Info& /*hints*/, MPI_Request* request,
                const Arguments&... arguments) {
  std::shared_ptr<Comm> own = private_duplicate(call, comm);
  own->topology = comm.topology;
  *request = hand_out_persistent(
      call, [own, arguments...](Call& start) { return kStart(start, *own, arguments...); });
}

void scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void reduce_fine(Call& call, Comm& comm, int root, const Buffer& recv, size_t count,
                 const Reduction& reduction, MPI_Request* request);
void merge(Call& call, Comm& comm, int root, const Buffer& send, const int* send_ids, void* recv,
           int* recv_ids, size_t* recv_count, const Reduction& reduction);

}  // namespace bdmpi::calls::core
