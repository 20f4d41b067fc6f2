// The collective calls: each resolves MPI_IN_PLACE, counts its traffic and starts its algorithm.
#include "libbdmpi/mpi/calls/collectives.hpp"

#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/topology.hpp"
#include "libbdmpi/mpi/traffic.hpp"

namespace bdmpi::calls::core {
namespace {

using mpi::CollectiveKind;

const Buffer& operand(const Buffer& send, const Buffer& recv) {
  if (send.in_place) return recv;
  if (send.base == recv.base && send.bytes() != 0 && recv.count != 0) {
    mpi::fail(MPI_ERR_BUFFER, "sendbuf and recvbuf are the same; pass MPI_IN_PLACE as sendbuf");
  }
  return send;
}

mpi::CollectiveTraffic traffic(Call& call, const Comm& comm) { return {call.runtime(), comm.peers()}; }

void count_blocks(Call& call, const Comm& comm, const Blocks& blocks) {
  traffic(call, comm).to_each([&](int rank) { return blocks[rank].bytes(); });
}

void count_neighbors(Call& call, const Comm& comm, const Blocks& blocks) {
  if (call.runtime().client.recorder() == nullptr) return;
  mpi::CollectiveTraffic counted = traffic(call, comm);
  for (int index = 0; const int rank : comm.topology->destinations) counted.to(rank, blocks[index++].bytes());
}

// The operand of a scan, counted as going to every later rank.
const Buffer& prefix_operand(Call& call, const Comm& comm, const Buffer& send, const Buffer& recv) {
  const Buffer& own = operand(send, recv);
  traffic(call, comm).to_all(own.bytes(), comm.group->rank());
  return own;
}

// The chain passes through a rank only when it finishes, if the op is the program's. Nothing obliges a rank
// to finish a request, so that would not do here.
Started start_prefix(Call& call, Comm& comm, CollectiveKind kind, const Buffer& send, const Buffer& recv,
                     const Reduction& reduction) {
  const Buffer& own = prefix_operand(call, comm, send, recv);
  return reduction.is_user()
             ? mpi::start_pooled_reduction(call.runtime(), comm, kind, own, recv, reduction, 0)
             : mpi::start_scan(call.runtime(), comm, kind, own, recv, reduction);
}

void check_ascending(const int* ids, uint64_t count) {
  if (count != 0 && ids == nullptr) check::fail_null("sendids");
  for (uint64_t i = 1; i < count; ++i) {
    if (ids[i] <= ids[i - 1])
      mpi::fail(MPI_ERR_ARG, "sendids[", i, "] is ", ids[i], " after ", ids[i - 1], ", but ids must ascend");
  }
}

}  // namespace

namespace starts {

Started barrier(Call& call, Comm& comm) {
  return mpi::start_barrier(call.runtime(), comm, CollectiveKind::kBarrier);
}

Started bcast(Call& call, Comm& comm, int root, const Buffer& data) {
  if (comm.is_root(root)) traffic(call, comm).to_all(data.bytes());
  return mpi::start_bcast(call.runtime(), comm, data, root);
}

Started reduce(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
               const Reduction& reduction) {
  traffic(call, comm).to(root, send.bytes());
  return mpi::start_reduce(call.runtime(), comm, operand(send, recv), recv, reduction, root);
}

Started allreduce(Call& call, Comm& comm, const Buffer& send, const Buffer& recv,
                  const Reduction& reduction) {
  traffic(call, comm).to_all(operand(send, recv).bytes());
  return mpi::start_allreduce(call.runtime(), comm, operand(send, recv), recv, reduction);
}

Started reduce_scatter(Call& call, Comm& comm, const Scattered& data, const Reduction& reduction) {
  if (comm.remote) {
    traffic(call, comm).from_all(data.result.bytes());
  } else {
    traffic(call, comm).to_each([&](int rank) {
      const auto next = static_cast<size_t>(rank) + 1;
      return (next < data.starts.size() ? data.starts[next] : data.operand.bytes()) - data.starts[next - 1];
    });
  }
  return mpi::start_reduce_scatter(call.runtime(), comm, data, reduction);
}

Started scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  return start_prefix(call, comm, CollectiveKind::kScan, send, recv, reduction);
}

Started exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  return start_prefix(call, comm, CollectiveKind::kExscan, send, recv, reduction);
}

Started gather(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv) {
  traffic(call, comm).to(root, send.bytes());
  return mpi::start_gather(call.runtime(), comm, send, recv, root, /*exact=*/true);
}

// Many programs give Gatherv and Scatterv a buffer's capacity in place of its count, which MPICH accepts.
Started gatherv(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv) {
  traffic(call, comm).to(root, send.bytes());
  return mpi::start_gather(call.runtime(), comm, send, recv, root, /*exact=*/false);
}

Started scatter(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv) {
  if (comm.is_root(root)) count_blocks(call, comm, send);
  return mpi::start_scatter(call.runtime(), comm, send, recv, root, /*exact=*/true);
}

Started scatterv(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv) {
  if (comm.is_root(root)) count_blocks(call, comm, send);
  return mpi::start_scatter(call.runtime(), comm, send, recv, root, /*exact=*/false);
}

Started allgather(Call& call, Comm& comm, const Buffer& send, const Blocks& recv) {
  const Buffer own = send.in_place ? recv[comm.group->rank()] : send;
  traffic(call, comm).to_all(own.bytes());
  return mpi::start_allgather(call.runtime(), comm, CollectiveKind::kAllgather, own, recv);
}

Started alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv) {
  count_blocks(call, comm, send.first.in_place ? recv : send);
  return mpi::start_alltoall(call.runtime(), comm, send, recv);
}

Started neighbor_allgather(Call& call, Comm& comm, const Blocks& send, const Blocks& recv) {
  count_neighbors(call, comm, {send.first});
  return mpi::start_neighbor_exchange(call.runtime(), comm, CollectiveKind::kNeighborAllgather, {send.first},
                                      recv);
}

Started neighbor_alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv) {
  count_neighbors(call, comm, send);
  return mpi::start_neighbor_exchange(call.runtime(), comm, CollectiveKind::kNeighborAlltoall, send, recv);
}

}  // namespace starts

void run(Call& call, Started collective) { mpi::run_collective(call.runtime(), call.site, *collective); }

void leave_running(Call& call, Started collective, MPI_Request* request) {
  *request = hand_out(call, std::move(collective));
  call.runtime().yield_if_backlogged(call.site);
}

void scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  run(call, mpi::start_scan(call.runtime(), comm, CollectiveKind::kScan,
                            prefix_operand(call, comm, send, recv), recv, reduction));
}

void exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  run(call, mpi::start_scan(call.runtime(), comm, CollectiveKind::kExscan,
                            prefix_operand(call, comm, send, recv), recv, reduction));
}

void reduce_fine(Call& call, Comm& comm, int root, const Buffer& recv, size_t count,
                 const Reduction& reduction, MPI_Request* request) {
  mpi::Request* pending = call.runtime().requests.find(*request);
  if (pending == nullptr || pending->owner.get() != &comm ||
      !mpi::redirect_reduce(*pending, recv, count * reduction.type->size, reduction, root)) {
    mpi::fail(MPI_ERR_REQUEST,
              "request is not from a BDMPI_Reduce_init with this count, datatype, op, root and comm");
  }
  run(call, call.runtime().requests.remove(std::exchange(*request, MPI_REQUEST_NULL)));
}

void merge(Call& call, Comm& comm, int root, const Buffer& send, const int* send_ids, void* recv,
           int* recv_ids, size_t* recv_count, const Reduction& reduction) {
  check_ascending(send_ids, send.count);
  mpi::SparseVector result;
  if (comm.is_root(root)) {
    if (recv_count == nullptr) check::fail_null("recvcount");
    result = {check::data(call, {recv, "recvbuf"}, {*recv_count, "recvcount"},
                          {reduction.type->handle, "datatype"}),
              recv_ids};
    if (*recv_count != 0 && recv_ids == nullptr) check::fail_null("recvids");
  }
  traffic(call, comm).to(root, send.bytes() + send.count * sizeof(int));
  run(call, mpi::start_merge(call.runtime(), comm, {send, const_cast<int*>(send_ids)}, result, recv_count,
                             reduction, root));
}

}  // namespace bdmpi::calls::core
