// The core functions of generator/table/point_to_point.py.
#pragma once

#include "libbdmpi/api/core.hpp"

namespace bdmpi::api::core {

void send(Call& call, Comm& comm, const Buffer& data, int destination, int tag);
void isend(Call& call, Comm& comm, const Buffer& data, int destination, int tag, MPI_Request* request);
void recv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Status* status);
void irecv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request);
void sendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
              int source, int recv_tag, MPI_Status* status);
void sendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                      int recv_tag, MPI_Status* status);
void probe(Call& call, Comm& comm, int source, int tag, MPI_Status* status);
void iprobe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Status* status);

}  // namespace bdmpi::api::core
