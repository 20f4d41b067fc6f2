// Sends, receives and probes. Every send is buffered, so none waits for its receiver.
#include <optional>

#include "libbdmpi/api/point_to_point.hpp"
#include "libbdmpi/mpi/receive.hpp"

namespace bdmpi::api::core {
namespace {

void post(mpi::Runtime& runtime, const Comm& comm, const Buffer& data, int destination, int tag) {
  if (destination == MPI_PROC_NULL) return;
  MessageHeader header{};
  header.context = comm.context;
  header.destination = comm.peers().world_rank(destination);
  header.source = comm.group->rank();
  header.tag = tag;
  header.kind = mpi::kPointToPoint;
  runtime.post(header, data);
}

// What a probe has found, copied because another thread may receive the message. Needs no slot.
std::optional<MessageHeader> look(mpi::Runtime& runtime, const mpi::Pattern& pattern) {
  if (pattern.source == MPI_PROC_NULL)
    return MessageHeader{pattern.context, 0, 0, MPI_PROC_NULL, MPI_ANY_TAG, 0, false};
  const Ref message = runtime.matcher.probe(pattern);
  if (message == Ref{}) return std::nullopt;
  return runtime.store().at<Envelope>(message).header;
}

}  // namespace

void send(Call& call, Comm& comm, const Buffer& data, int destination, int tag) {
  post(call.runtime(), comm, data, destination, tag);
  call.runtime().yield_if_backlogged(call.site);
}

void isend(Call& call, Comm& comm, const Buffer& data, int destination, int tag, MPI_Request* request) {
  send(call, comm, data, destination, tag);
  *request = kSentRequest;
}

void recv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Status* status) {
  mpi::Receive receive(call.runtime(), {comm.context, source, tag}, data);
  call.runtime().wait_until(call.site, [&] { return receive.needed(); });
  receive.finish(status);
}

void irecv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request) {
  *request = hand_out(
      call, std::make_unique<mpi::Receive>(call.runtime(), mpi::Pattern{comm.context, source, tag}, data));
}

void sendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
              int source, int recv_tag, MPI_Status* status) {
  mpi::Runtime& runtime = call.runtime();
  post(runtime, comm, out, destination, send_tag);
  runtime.progress();
  mpi::Receive receive(runtime, {comm.context, source, recv_tag}, in);
  // A rank that is about to wait lets the receivers run anyway, and must not lose its slot twice.
  const bool must_yield = runtime.store().should_yield() && receive.needed() == 0;
  runtime.wait_until(call.site, [&] { return receive.needed(); });
  receive.finish(status);
  if (must_yield) runtime.yield(call.site);
}

void sendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                      int recv_tag, MPI_Status* status) {
  sendrecv(call, comm, data, destination, send_tag, data, source, recv_tag, status);
}

void probe(Call& call, Comm& comm, int source, int tag, MPI_Status* status) {
  const mpi::Pattern pattern{comm.context, source, tag};
  MessageHeader header{};
  call.runtime().wait_until(call.site, [&]() -> uint64_t {
    const std::optional<MessageHeader> found = look(call.runtime(), pattern);
    if (found) header = *found;
    return found ? 0 : 1;
  });
  mpi::set_status(status, header.source, header.tag, header.bytes);
}

void iprobe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Status* status) {
  call.runtime().progress();
  const std::optional<MessageHeader> found = look(call.runtime(), {comm.context, source, tag});
  call.runtime().polled(found ? mpi::Poll::kNothingNew : mpi::Poll::kEmpty, call.site);
  *flag = found ? 1 : 0;
  if (found) mpi::set_status(status, found->source, found->tag, found->bytes);
}

}  // namespace bdmpi::api::core
