// The core functions of api/generator/table/point_to_point.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

enum class SendMode : uint8_t { kStandard, kSynchronous, kBuffered };

namespace check {

// A handle from a matched probe. The message's communicator gets all later errors.
MPI_Message* message(Call& call, Arg<MPI_Message*> handle);

}  // namespace check

namespace core {

// Posts a message of the program's, and traces it. Null unless there is a receipt to wait for.
std::unique_ptr<mpi::Request> post_message(Call& call, SendMode mode, MessageHeader header,
                                           const Buffer& data);

void send(Call& call, SendMode mode, Comm& comm, const Buffer& data, int destination, int tag);
void isend(Call& call, SendMode mode, Comm& comm, const Buffer& data, int destination, int tag,
           MPI_Request* request);
void send_init(Call& call, SendMode mode, Comm& comm, const Buffer& data, int destination, int tag,
               MPI_Request* request);

void recv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Status* status);
void irecv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request);
void recv_init(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request);

void sendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
              int source, int recv_tag, MPI_Status* status);
void isendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
               int source, int recv_tag, MPI_Request* request);
void sendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                      int recv_tag, MPI_Status* status);
void isendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                       int recv_tag, MPI_Request* request);

void probe(Call& call, Comm& comm, int source, int tag, MPI_Status* status);
void iprobe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Status* status);
void mprobe(Call& call, Comm& comm, int source, int tag, MPI_Message* message, MPI_Status* status);
void improbe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Message* message,
             MPI_Status* status);
void mrecv(Call& call, MPI_Message* message, const Buffer& data, MPI_Status* status);
void imrecv(Call& call, MPI_Message* message, const Buffer& data, MPI_Request* request);

}  // namespace core
}  // namespace bdmpi::calls
