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
  Allreduce(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& own, const Buffer& recv,
            const Reduction& reduction, uint64_t offset)
      : NodeRound(runtime, comm, {.kind = kind, .op = reduction.op, .bytes = own.bytes()}),
        combiner_(store(), reduction),
        recv_(recv),
        offset_(offset) {
    if (auto part = combiner_.climb(meeting(), group().index(), group().local_size(), {{}, &own})) {
      contribute(std::move(*part));
    }
    await_result();
  }

  void before_blocking() override { recv_.forget(); }

 private:
  Blob fold(std::vector<Blob> parts) override { return combiner_.fold(std::move(parts)); }
  void complete() override {
    const Blob result = take_result();
    expect_size(result, signature().bytes);
    result.deliver(offset_, recv_);
  }

  Combiner combiner_;
  Buffer recv_;
  uint64_t offset_;
};

}  // namespace

Started start_allreduce(Runtime& runtime, Comm& comm, const Buffer& send, const Buffer& recv,
                        const Reduction& reduction, CollectiveKind kind, uint64_t offset) {
  if (reduction.is_user() && (comm.group->nodes() > 1 || comm.peers().nodes() > 1)) {
    return start_pooled_reduction(runtime, comm, kind, send, recv, reduction, offset);
  }
  return std::make_unique<Allreduce>(runtime, comm, kind, send, recv, reduction, offset);
}

}  // namespace bdmpi::mpi
