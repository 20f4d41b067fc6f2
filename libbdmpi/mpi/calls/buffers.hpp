// The buffers of buffered sends, and the core functions of api/generator/table/buffers.py. A message is kept
// like any other, so a buffer only sets the largest size, and there is never anything to flush.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"
#include "libbdmpi/mpi/calls/sessions.hpp"

namespace bdmpi::calls {

// Throws Error unless the message fits the buffer that serves `comm`.
void check_attached(const mpi::Runtime& runtime, const Comm& comm, uint64_t bytes);

namespace core {

void buffer_attach(Call& call, void* buffer, int64_t bytes);
void buffer_detach(Call& call, void* address_out, CountOut bytes);
void comm_attach_buffer(Call& call, Comm& comm, void* buffer, int64_t bytes);
void session_attach_buffer(Call& call, Comm& session, void* buffer, int64_t bytes);
void comm_detach_buffer(Call& call, Comm& comm, void* address_out, CountOut bytes);

template <class... Owner>
void flush_buffer(Call& /*call*/, Owner&... /*owner*/) {}

template <class... Owner>
void iflush_buffer(Call& /*call*/, MPI_Request* request, Owner&... /*owner*/) {
  *request = kSentRequest;
}

}  // namespace core
}  // namespace bdmpi::calls
