// Reductions with an op of the program's, which may run only under a slot, where the usual algorithm would
// run it without one. The operands are gathered as in Allgather, and each rank folds those that it needs when
// it finishes. An operand is a node's partial, or a rank's own part if node order will not do. Cost: 2 (nodes
// - 1) messages; all operands are stored once a node; operands - 1 combinations a rank.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"
#include "libbdmpi/mpi/collective/node_round.hpp"

namespace bdmpi::mpi {
namespace {

class PooledReduction final : public NodeRound {
 public:
  PooledReduction(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& own, const Buffer& recv,
                  const Reduction& reduction, uint64_t offset)
      : NodeRound(runtime, comm, {.kind = kind, .op = reduction.op, .bytes = own.bytes()}),
        reduction_(reduction),
        recv_(recv),
        offset_(offset) {
    if (by_rank(group())) {
      pool(own, own.bytes() * static_cast<uint64_t>(group().index()),
           own.bytes() * static_cast<uint64_t>(group().local_size()));
    } else if (auto part = Combiner(store(), reduction)
                               .climb(meeting(), group().index(), group().local_size(), {{}, &own})) {
      contribute(std::move(*part));
    }
    await_result();
  }

 private:
  bool is_prefix() const {
    return signature().kind == CollectiveKind::kScan || signature().kind == CollectiveKind::kExscan;
  }
  bool by_rank(const Group& members) const { return is_prefix() || !may_fold_by_node(members, reduction_); }

  // Where each operand lies in the result, from left to right.
  std::vector<uint64_t> places() const {
    const bool ranks = by_rank(peers());
    std::vector<uint64_t> result(static_cast<size_t>(ranks ? peers().size() : peers().nodes()));
    uint64_t next = 0;
    for (int node = 0; node < peers().nodes(); ++node) {
      for (int index = 0; index < (ranks ? peers().members(node) : 1); ++index) {
        result[static_cast<size_t>(ranks ? peers().member(node, index) : node)] = next;
        next += signature().bytes;
      }
    }
    return result;
  }

  void complete() override {
    const Blob all = take_result();
    std::vector<uint64_t> operands = places();
    expect_size(all, signature().bytes * operands.size());
    if (is_prefix()) {
      operands.resize(static_cast<size_t>(group().rank()) +
                      (signature().kind == CollectiveKind::kScan ? 1 : 0));
    }
    const uint64_t total = operands.empty() ? 0 : recv_.bytes();
    Chunk left(total, reduction_.unit());
    Chunk right(total, reduction_.unit());
    for (uint64_t at = 0; at < total; at += left.size()) {
      const uint64_t bytes = std::min(left.size(), total - at);
      all.read(operands[0] + offset_ + at, left.data(), bytes);
      for (size_t i = 1; i < operands.size(); ++i) {
        all.read(operands[i] + offset_ + at, right.data(), bytes);
        reduction_.apply(left.data(), right.data(), bytes);
        std::swap(left, right);
      }
      recv_.type->unpack(recv_.base, at, left.data(), bytes);
    }
  }

  Reduction reduction_;
  Buffer recv_;
  uint64_t offset_;
};

}  // namespace

Started start_pooled_reduction(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& send,
                               const Buffer& recv, const Reduction& reduction, uint64_t offset) {
  return std::make_unique<PooledReduction>(runtime, comm, kind, send, recv, reduction, offset);
}

}  // namespace bdmpi::mpi
