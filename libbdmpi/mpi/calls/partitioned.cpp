// Partitioned sends and receives, as persistent requests.
#include "libbdmpi/mpi/calls/partitioned.hpp"

#include "libbdmpi/mpi/calls/point_to_point.hpp"

namespace bdmpi::calls {

using mpi::fail;

namespace check {

mpi::Partitions partitions(Call& call, Pointer buffer, Arg<int> number, Count count, Handle datatype,
                           Arg<int> peer, Arg<int> its_tag) {
  int64_t total = 0;
  if (__builtin_mul_overflow(size(call, number), length(call, count), &total)) {
    fail(MPI_ERR_COUNT, count.name, " is ", count.value, ", which is too large");
  }
  return {data(call, buffer, {total, count.name}, datatype), number.value, destination(call, peer),
          tag(call, its_tag)};
}

mpi::PartitionedSend& partitioned_send(Call& call, Handle request) {
  auto* send = dynamic_cast<mpi::PartitionedSend*>(started_round(call, request));
  if (send == nullptr)
    fail(MPI_ERR_REQUEST, request.name, " is not a partitioned send that has been started");
  return *send;
}

}  // namespace check

namespace core {
namespace {

void post(Call& call, mpi::PartitionedSend& send, int64_t partition) {
  const auto [header, data] = send.take(partition);
  if (send.has_peer()) post_message(call, SendMode::kStandard, header, data);
  if (send.needed() == 0) call.runtime().client.notify_self();  // Another thread may be waiting for it.
}

}  // namespace

void psend_init(Call& call, Comm& comm, const mpi::Partitions& partitions, const mpi::Info& /*hints*/,
                MPI_Request* request) {
  const mpi::PartitionPlan plan = mpi::introduce_partitions(call.runtime(), comm, partitions);
  *request = hand_out_persistent(call, [=, &comm](Call& /*start*/) {
    return std::make_unique<mpi::PartitionedSend>(comm, partitions, plan);
  });
}

void precv_init(Call& call, Comm& comm, const mpi::Partitions& partitions, const mpi::Info& /*hints*/,
                MPI_Request* request) {
  const auto source = mpi::await_introduction(call.runtime(), comm, partitions);
  *request = hand_out_persistent(call, [=](Call& start) {
    return std::make_unique<mpi::PartitionedReceive>(start.runtime(), partitions, source);
  });
}

void pready(Call& call, mpi::PartitionedSend& send, int partition) {
  pready_range(call, send, partition, partition);
}

void pready_range(Call& call, mpi::PartitionedSend& send, int first, int last) {
  for (int64_t partition = first; partition <= last; ++partition) post(call, send, partition);
  call.runtime().yield_if_backlogged(call.site);
}

void pready_list(Call& call, mpi::PartitionedSend& send, std::span<const int> partitions) {
  for (const int partition : partitions) post(call, send, partition);
  call.runtime().yield_if_backlogged(call.site);
}

// All of a null or inactive request has arrived.
void parrived(Call& call, MPI_Request request, int partition, int* flag) {
  mpi::Request* round = request == MPI_REQUEST_NULL ? nullptr : started_round(call, {request, "request"});
  auto* receive = dynamic_cast<mpi::PartitionedReceive*>(round);
  if (round != receive) fail(MPI_ERR_REQUEST, "request is not a partitioned receive");
  call.runtime().progress();
  *flag = receive == nullptr || receive->has_arrived(partition) ? 1 : 0;
  const mpi::Awaited awaited = *flag != 0 ? mpi::Awaited{} : receive->awaited();
  call.runtime().polled(*flag != 0 ? mpi::Poll::kNothingNew : mpi::Poll::kEmpty, call.site,
                        [&] { return awaited; });
}

}  // namespace core
}  // namespace bdmpi::calls
