// Allreduce: a tree over each node's members, then a fold over the nodes on rank 0.
// Cost: ranks - 1 combinations; 2 (nodes - 1) messages; the result is stored once a node. Members that come
// in order, or in reverse, keep about log2(members) partials in the store.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"
#include "libbdmpi/mpi/collective/node_round.hpp"

namespace bdmpi::mpi {
namespace {

class Allreduce final : public NodeRound {
 public:
  Allreduce(Runtime& runtime, Comm& comm, const Buffer& own, const Buffer& recv, const Reduction& reduction)
      : NodeRound(runtime, comm,
                  {.kind = CollectiveKind::kAllreduce, .op = reduction.op, .bytes = own.bytes()}),
        combiner_(store(), reduction),
        recv_(recv) {
    if (auto part = combiner_.climb(meeting(), group().index(), group().local_size(), {{}, &own})) {
      contribute(std::move(*part));
    }
    await_result();
  }

  void before_blocking() override { recv_.forget(); }

 private:
  Blob fold(std::vector<Blob> parts) override { return combiner_.fold(std::move(parts)); }
  void complete() override { take_result().read(0, recv_); }

  Combiner combiner_;
  Buffer recv_;
};

}  // namespace

Started start_allreduce(Runtime& runtime, Comm& comm, const Buffer& send, const Buffer& recv,
                        const Reduction& reduction) {
  return std::make_unique<Allreduce>(runtime, comm, send, recv, reduction);
}

}  // namespace bdmpi::mpi
