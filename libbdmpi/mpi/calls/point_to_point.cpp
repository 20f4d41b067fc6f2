// Sends, receives and probes. Every send is buffered, so only a synchronous one waits for its receiver.
#include "libbdmpi/mpi/calls/point_to_point.hpp"

#include <cstring>
#include <optional>

#include "libbdmpi/mpi/calls/buffers.hpp"
#include "libbdmpi/mpi/calls/requests.hpp"
#include "libbdmpi/mpi/receive.hpp"

namespace bdmpi::calls {

MPI_Message* check::message(Call& call, Arg<MPI_Message*> handle) {
  if (*pointer(call, handle) == MPI_MESSAGE_NO_PROC) return handle.value;
  const mpi::ProbedMessage* probed = call.runtime().probed.find(*handle.value);
  if (probed == nullptr) {
    mpi::fail(MPI_ERR_REQUEST, handle.name,
              *handle.value == MPI_MESSAGE_NULL ? " is MPI_MESSAGE_NULL" : " is not from a matched probe");
  }
  call.blame(probed->owner);
  return handle.value;
}

namespace core {
namespace {

using Started = std::unique_ptr<mpi::Request>;

Started post(mpi::Runtime& runtime, SendMode mode, const MessageHeader& header, const Buffer& data,
             std::span<const std::byte> stamp) {
  if (mode == SendMode::kSynchronous)
    return std::make_unique<mpi::SynchronousSend>(runtime, header, data, stamp);
  runtime.post(header, data, stamp);
  return nullptr;
}

// Null unless there is a receipt to wait for.
Started start_send(Call& call, SendMode mode, const Comm& comm, const Buffer& data, int destination,
                   int tag) {
  if (destination == MPI_PROC_NULL) return nullptr;
  mpi::Runtime& runtime = call.runtime();
  MessageHeader header{};
  header.context = comm.context;
  header.destination = comm.peers().world_rank(destination);
  header.source = comm.group->rank();
  header.tag = tag;
  header.kind = mpi::kPointToPoint;
  if (mode == SendMode::kBuffered) check_attached(runtime, comm, data.bytes());
  return post_message(call, mode, header, data);
}

// What a probe has found. The header is a copy, because another thread may receive the message.
struct Found {
  Ref message;
  MessageHeader header;

  void describe(MPI_Status* status) const {
    mpi::set_status(status, header.source, header.tag, mpi::data_bytes(header));
  }
};

enum class Probe : bool { kLeave, kTake };

// Needs no slot.
std::optional<Found> look(mpi::Runtime& runtime, const mpi::Pattern& pattern, Probe probe) {
  if (pattern.source == MPI_PROC_NULL)
    return Found{Ref{}, {pattern.context, 0, 0, MPI_PROC_NULL, MPI_ANY_TAG, mpi::kPointToPoint, false}};
  const Ref message = probe == Probe::kTake ? runtime.matcher.take(pattern) : runtime.matcher.probe(pattern);
  if (message == Ref{}) return std::nullopt;
  return Found{message, runtime.store().at<Envelope>(message).header};
}

Found await_message(Call& call, const mpi::Pattern& pattern, Probe probe) {
  Found result{};
  call.runtime().wait_until(
      call.site,
      [&]() -> uint64_t {
        const std::optional<Found> found = look(call.runtime(), pattern, probe);
        if (found) result = *found;
        return found ? 0 : 1;
      },
      [&] { return mpi::awaited_message(pattern); });
  return result;
}

std::optional<Found> poll_for_message(Call& call, const mpi::Pattern& pattern, Probe probe) {
  call.runtime().progress();
  const std::optional<Found> found = look(call.runtime(), pattern, probe);
  const bool taken = found && probe == Probe::kTake && found->message != Ref{};
  const mpi::Poll other = found ? mpi::Poll::kNothingNew : mpi::Poll::kEmpty;
  call.runtime().polled(taken ? mpi::Poll::kCompleted : other, call.site,
                        [&] { return mpi::awaited_message(pattern); });
  return found;
}

MPI_Message set_aside(Call& call, Comm& comm, Ref message) {
  if (message == Ref{}) return MPI_MESSAGE_NO_PROC;
  return call.runtime().probed.add(
      std::make_unique<mpi::ProbedMessage>(mpi::ProbedMessage{message, comm.shared_from_this()}));
}

Ref take_set_aside(Call& call, MPI_Message& handle) {
  const MPI_Message taken = std::exchange(handle, MPI_MESSAGE_NULL);
  return taken == MPI_MESSAGE_NO_PROC ? Ref{} : call.runtime().probed.remove(taken)->message;
}

}  // namespace

Started post_message(Call& call, SendMode mode, MessageHeader header, const Buffer& data) {
  mpi::Runtime& runtime = call.runtime();
  trace::Recorder* recorder = runtime.client.recorder();
  if (recorder == nullptr) return post(runtime, mode, header, data, {});

  header.stamped = true;
  const trace::Stamp stamp = recorder->begin_send(header.destination, data.bytes());
  Started request = post(runtime, mode, header, data, std::as_bytes(std::span(&stamp, 1)));
  recorder->end_send(stamp, header.destination, runtime.matcher.queued());
  return request;
}

void send(Call& call, SendMode mode, Comm& comm, const Buffer& data, int destination, int tag) {
  const Started request = start_send(call, mode, comm, data, destination, tag);
  if (!request) return call.runtime().yield_if_backlogged(call.site);
  call.runtime().wait_for(call.site, *request);
  request->finish(nullptr);
}

void isend(Call& call, SendMode mode, Comm& comm, const Buffer& data, int destination, int tag,
           MPI_Request* request) {
  Started started = start_send(call, mode, comm, data, destination, tag);
  *request = started ? hand_out(call, std::move(started)) : kSentRequest;
  call.runtime().yield_if_backlogged(call.site);
}

void send_init(Call& call, SendMode mode, Comm& comm, const Buffer& data, int destination, int tag,
               MPI_Request* request) {
  *request = hand_out_persistent(
      call, [=, &comm](Call& start) { return start_send(start, mode, comm, data, destination, tag); });
}

void recv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Status* status) {
  mpi::Receive receive(call.runtime(), mpi::Pattern{comm.context, source, tag}, data);
  call.runtime().wait_for(call.site, receive);
  receive.finish(status);
}

// The inbox is taken here so that a synchronous sender need not wait for this rank's next call.
void irecv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request) {
  Started receive =
      std::make_unique<mpi::Receive>(call.runtime(), mpi::Pattern{comm.context, source, tag}, data);
  *request = hand_out(call, std::move(receive));
  call.runtime().progress();
}

void recv_init(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request) {
  *request =
      hand_out_persistent(call, [pattern = mpi::Pattern{comm.context, source, tag}, data](Call& start) {
        return std::make_unique<mpi::Receive>(start.runtime(), pattern, data);
      });
}

void sendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
              int source, int recv_tag, MPI_Status* status) {
  mpi::Runtime& runtime = call.runtime();
  start_send(call, SendMode::kStandard, comm, out, destination, send_tag);
  mpi::Receive receive(runtime, mpi::Pattern{comm.context, source, recv_tag}, in);
  runtime.progress();
  // A rank that is about to wait lets the receivers run anyway, and must not lose its slot twice.
  const bool must_yield = runtime.store().should_yield() && receive.needed() == 0;
  runtime.wait_for(call.site, receive);
  receive.finish(status);
  if (must_yield) runtime.yield(call.site);
}

void isendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
               int source, int recv_tag, MPI_Request* request) {
  start_send(call, SendMode::kStandard, comm, out, destination, send_tag);
  irecv(call, comm, in, source, recv_tag, request);
  call.runtime().yield_if_backlogged(call.site);
}

void sendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                      int recv_tag, MPI_Status* status) {
  sendrecv(call, comm, data, destination, send_tag, data, source, recv_tag, status);
}

void isendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                       int recv_tag, MPI_Request* request) {
  isendrecv(call, comm, data, destination, send_tag, data, source, recv_tag, request);
}

void probe(Call& call, Comm& comm, int source, int tag, MPI_Status* status) {
  await_message(call, {comm.context, source, tag}, Probe::kLeave).describe(status);
}

void iprobe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Status* status) {
  const std::optional<Found> found = poll_for_message(call, {comm.context, source, tag}, Probe::kLeave);
  *flag = found ? 1 : 0;
  if (found) found->describe(status);
}

void mprobe(Call& call, Comm& comm, int source, int tag, MPI_Message* message, MPI_Status* status) {
  const Found found = await_message(call, {comm.context, source, tag}, Probe::kTake);
  *message = set_aside(call, comm, found.message);
  found.describe(status);
}

void improbe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Message* message,
             MPI_Status* status) {
  const std::optional<Found> found = poll_for_message(call, {comm.context, source, tag}, Probe::kTake);
  *flag = found ? 1 : 0;
  *message = found ? set_aside(call, comm, found->message) : MPI_MESSAGE_NULL;
  if (found) found->describe(status);
}

void mrecv(Call& call, MPI_Message* message, const Buffer& data, MPI_Status* status) {
  mpi::Receive(call.runtime(), take_set_aside(call, *message), data).finish(status);
}

void imrecv(Call& call, MPI_Message* message, const Buffer& data, MPI_Request* request) {
  Started receive = std::make_unique<mpi::Receive>(call.runtime(), take_set_aside(call, *message), data);
  *request = hand_out(call, std::move(receive));
}

}  // namespace core
}  // namespace bdmpi::calls
