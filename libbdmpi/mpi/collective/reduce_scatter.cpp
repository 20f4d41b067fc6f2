// Reduce_scatter among nodes: Allreduce's tree on each node, whose top is cut up among the nodes' leaders.
// Each folds its node's slices in node order, without a slot, and so gets Allreduce's bits. Cost: ranks - 1
// combinations; a message for each pair of nodes; a node sends less than one operand.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"

namespace bdmpi::mpi {
namespace {

class ReduceScatter final : public Collective {
 public:
  ReduceScatter(Runtime& runtime, Comm& comm, const Scattered& data, const Reduction& reduction)
      : Collective(
            runtime, comm,
            {.kind = CollectiveKind::kReduceScatter, .op = reduction.op, .bytes = data.operand.bytes()},
            Seats::kYes),
        combiner_(store(), reduction),
        recv_(data.result) {
    const auto start_of = [&](int node) {
      return node == group().nodes() ? signature().bytes
                                     : data.starts[static_cast<size_t>(group().leader(node))];
    };
    offset_ = data.starts[static_cast<size_t>(group().rank())] - start_of(group().node());
    node_bytes_ = start_of(group().node() + 1) - start_of(group().node());
    if (auto part = combiner_.climb(meeting(), group().index(), group().local_size(), {{}, &data.operand})) {
      for (int node = 0; node < group().nodes(); ++node) {
        send(group(), group().leader(node), group().node(),
             slice(store(), *part, start_of(node), start_of(node + 1) - start_of(node)), Urgent::kYes);
      }
    }
    subscribe();
    if (group().index() != 0) return;
    slices_.resize(static_cast<size_t>(group().nodes()));
    listen();
  }

  void before_blocking() override { recv_.forget(); }

 private:
  uint64_t missing() override { return published() ? 0 : 1; }

  void receive(int source, Ref message) override {
    slices_[static_cast<size_t>(source)] = Blob::from_message(store(), message);
    if (++received_ == slices_.size()) publish(combiner_.fold(std::move(slices_)), group().local_size());
  }

  void complete() override {
    const Blob result = take_result();
    expect_size(result, node_bytes_);
    result.read(offset_, recv_);
  }

  Combiner combiner_;
  Buffer recv_;
  uint64_t offset_ = 0;
  uint64_t node_bytes_ = 0;
  std::vector<Blob> slices_;
  size_t received_ = 0;
};

}  // namespace

// In the other cases each node gets the whole result, and a rank reads its block from that.
Started start_reduce_scatter(Runtime& runtime, Comm& comm, const Scattered& data,
                             const Reduction& reduction) {
  const Group& group = *comm.group;
  if (group.nodes() > 1 && group.in_node_order() && !comm.remote && !reduction.is_user()) {
    return std::make_unique<ReduceScatter>(runtime, comm, data, reduction);
  }
  return start_allreduce(runtime, comm, data.operand, data.result, reduction, CollectiveKind::kReduceScatter,
                         data.starts[static_cast<size_t>(group.rank())]);
}

}  // namespace bdmpi::mpi
