// The core functions of generator/table/collectives.py.
#pragma once

#include "libbdmpi/api/core.hpp"

namespace bdmpi::api::core {

void barrier(Call& call, Comm& comm);
void bcast(Call& call, Comm& comm, int root, const Buffer& data);
void reduce(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
            const Reduction& reduction);
void allreduce(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void gather(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv);
void gatherv(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv);
void scatter(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv);
void scatterv(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv);
void allgather(Call& call, Comm& comm, const Buffer& send, const Blocks& recv);
void alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv);
void reduce_init(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
                 const Reduction& reduction, MPI_Request* request);
void reduce_fine(Call& call, Comm& comm, int root, const Buffer& recv, size_t count,
                 const Reduction& reduction, MPI_Request* request);
void merge(Call& call, Comm& comm, int root, const Buffer& send, const int* send_ids, void* recv,
           int* recv_ids, size_t* recv_count, const Reduction& reduction);

}  // namespace bdmpi::api::core
