// Starts each collective. Arguments have been checked, and MPI_IN_PLACE resolved where not said otherwise.
// Whatever a rank sends has been copied when these return. On an intercommunicator, data goes to the other
// group, and a root is MPI_ROOT or MPI_PROC_NULL in the root's own group.
#pragma once

#include <memory>

#include "libbdmpi/mpi/collective/blocks.hpp"
#include "libbdmpi/mpi/comm.hpp"
#include "libbdmpi/mpi/op.hpp"
#include "libbdmpi/mpi/request.hpp"

namespace bdmpi::mpi {

class Runtime;
using Started = std::unique_ptr<Request>;

// `kind` tells apart the calls that share an algorithm.
Started start_barrier(Runtime& runtime, Comm& comm, CollectiveKind kind);
Started start_bcast(Runtime& runtime, Comm& comm, const Buffer& buffer, int root);
Started start_allgather(Runtime& runtime, Party party, CollectiveKind kind, const Buffer& send,
                        const Blocks& recv);

Started start_reduce(Runtime& runtime, Comm& comm, const Buffer& send, const Buffer& recv,
                     const Reduction& reduction, int root);

// `recv` gets the packed result from byte `offset` on.
Started start_allreduce(Runtime& runtime, Comm& comm, const Buffer& send, const Buffer& recv,
                        const Reduction& reduction, CollectiveKind kind = CollectiveKind::kAllreduce,
                        uint64_t offset = 0);

struct Scattered {
  Buffer operand;
  Buffer result;
  std::vector<uint64_t> starts;  // Where each rank's block begins in the operand's packed form.
};
Started start_reduce_scatter(Runtime& runtime, Comm& comm, const Scattered& data, const Reduction& reduction);

// With an op of the program's, later ranks wait until this one finishes: the caller must wait for it at once.
Started start_scan(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& send, const Buffer& recv,
                   const Reduction& reduction);

// Allreduce, Reduce_scatter, Scan or Exscan, in which an op runs only when a rank starts or finishes.
Started start_pooled_reduction(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& send,
                               const Buffer& recv, const Reduction& reduction, uint64_t offset);

// Gives a pending reduce another buffer for its result. False unless `request` is a reduce that was started
// with this reduction and root, and with as many bytes.
bool redirect_reduce(Request& request, const Buffer& recv, uint64_t bytes, const Reduction& reduction,
                     int root);

// Values, and an id for each. The ids ascend.
struct SparseVector {
  Buffer values;
  int* ids = nullptr;
};
// On the root, `length` gets the length of the result, even one that does not fit.
Started start_merge(Runtime& runtime, Comm& comm, const SparseVector& send, const SparseVector& recv,
                    size_t* length, const Reduction& reduction, int root);

// These take MPI_IN_PLACE as it is. Unless `exact`, a block may get less than it holds.
Started start_gather(Runtime& runtime, Comm& comm, const Buffer& send, const Blocks& recv, int root,
                     bool exact);
Started start_scatter(Runtime& runtime, Comm& comm, const Blocks& send, const Buffer& recv, int root,
                      bool exact);
Started start_alltoall(Runtime& runtime, Comm& comm, const Blocks& send, const Blocks& recv);

// A block goes to each of the topology's destinations, and one comes from each of its sources.
Started start_neighbor_exchange(Runtime& runtime, Comm& comm, CollectiveKind kind, const Blocks& send,
                                const Blocks& recv);

}  // namespace bdmpi::mpi
