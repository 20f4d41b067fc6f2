// The collective calls: each resolves MPI_IN_PLACE, starts its algorithm and waits for it.
#include "libbdmpi/api/collectives.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::api::core {
namespace {

using mpi::CollectiveKind;

void run(Call& call, mpi::Started collective) {
  mpi::run_collective(call.runtime(), call.site, std::move(collective));
}

const Buffer& operand(const Buffer& send, const Buffer& recv) {
  if (send.in_place) return recv;
  if (send.count != 0 && send.base == recv.base) {
    mpi::fail(MPI_ERR_BUFFER, "sendbuf and recvbuf are the same; pass MPI_IN_PLACE as sendbuf");
  }
  return send;
}

void check_ascending(const int* ids, uint64_t count) {
  if (count != 0 && ids == nullptr) check::fail_null("sendids");
  for (uint64_t i = 1; i < count; ++i) {
    if (ids[i] <= ids[i - 1])
      mpi::fail(MPI_ERR_ARG, "sendids[", i, "] is ", ids[i], " after ", ids[i - 1], ", but ids must ascend");
  }
}

}  // namespace

void barrier(Call& call, Comm& comm) {
  run(call, mpi::start_barrier(call.runtime(), comm, CollectiveKind::kBarrier));
}

void bcast(Call& call, Comm& comm, int root, const Buffer& data) {
  run(call, mpi::start_bcast(call.runtime(), comm, data, root));
}

void reduce(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
            const Reduction& reduction) {
  run(call, mpi::start_reduce(call.runtime(), comm, operand(send, recv), recv, reduction, root));
}

void allreduce(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  run(call, mpi::start_allreduce(call.runtime(), comm, operand(send, recv), recv, reduction));
}

void scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  run(call,
      mpi::start_scan(call.runtime(), comm, CollectiveKind::kScan, operand(send, recv), recv, reduction));
}

void exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction) {
  run(call,
      mpi::start_scan(call.runtime(), comm, CollectiveKind::kExscan, operand(send, recv), recv, reduction));
}

void gather(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv) {
  run(call, mpi::start_gather(call.runtime(), comm, send, recv, root, /*exact=*/true));
}

// Many programs give Gatherv and Scatterv a buffer's capacity in place of its count, which MPICH accepts.
void gatherv(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv) {
  run(call, mpi::start_gather(call.runtime(), comm, send, recv, root, /*exact=*/false));
}

void scatter(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv) {
  run(call, mpi::start_scatter(call.runtime(), comm, send, recv, root, /*exact=*/true));
}

void scatterv(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv) {
  run(call, mpi::start_scatter(call.runtime(), comm, send, recv, root, /*exact=*/false));
}

void allgather(Call& call, Comm& comm, const Buffer& send, const Blocks& recv) {
  const Buffer own = send.in_place ? recv[comm.group->rank()] : send;
  run(call, mpi::start_allgather(call.runtime(), comm, CollectiveKind::kAllgather, own, recv));
}

void alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv) {
  run(call, mpi::start_alltoall(call.runtime(), comm, send, recv));
}

void reduce_init(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
                 const Reduction& reduction, MPI_Request* request) {
  *request =
      hand_out(call, mpi::start_reduce(call.runtime(), comm, operand(send, recv), recv, reduction, root));
  call.runtime().yield_if_backlogged(call.site);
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
  if (call.is_root) {
    if (recv_count == nullptr) check::fail_null("recvcount");
    result = {check::data(call, {recv, "recvbuf"}, {*recv_count, "recvcount"},
                          {reduction.type->handle, "datatype"}),
              recv_ids};
    if (*recv_count != 0 && recv_ids == nullptr) check::fail_null("recvids");
  }
  run(call, mpi::start_merge(call.runtime(), comm, {send, const_cast<int*>(send_ids)}, result, recv_count,
                             reduction, root));
}

}  // namespace bdmpi::api::core
