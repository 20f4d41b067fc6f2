// The neighbourhood collectives: one round of buffered messages along the edges of a topology.
// Cost: a message and two copies for each edge.
#include <algorithm>

#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/topology.hpp"

namespace bdmpi::mpi {
namespace {

// A message's label picks its block. In a grid that is the block's own index, since both neighbours along a
// short periodic axis are one rank. In a graph it is the sender, whose repeated edges match in order.
class NeighborExchange final : public Collective {
 public:
  NeighborExchange(Runtime& runtime, Comm& comm, CollectiveKind kind, const Blocks& send_blocks,
                   const Blocks& recv)
      : Collective(runtime, comm, {.kind = kind}, Seats::kNo) {
    const Topology& topology = *comm.topology;
    const bool is_grid = topology.kind == MPI_CART;
    for (int index = 0; const int rank : topology.destinations) {
      if (rank != MPI_PROC_NULL) send(rank, is_grid ? index ^ 1 : group().rank(), send_blocks[index]);
      ++index;
    }
    for (int index = 0; const int rank : topology.sources) {
      if (rank != MPI_PROC_NULL) edges_.push_back({is_grid ? index : rank, index, rank, recv[index]});
      ++index;
    }
    std::sort(edges_.begin(), edges_.end(), [](const Edge& first, const Edge& second) {
      return std::pair(first.label, first.index) < std::pair(second.label, second.index);
    });
    missing_ = edges_.size();
    if (missing_ != 0) listen();
  }

  ~NeighborExchange() override {
    for (const Edge& edge : edges_) {
      if (edge.message != Ref{}) release_message(store(), edge.message);
    }
  }

 private:
  struct Edge {
    int label;
    int index;
    int source;
    Buffer block;
    Ref message{};
  };

  uint64_t missing() override { return missing_; }

  void receive(int label, Ref message) override {
    const auto edge = std::partition_point(edges_.begin(), edges_.end(), [&](const Edge& each) {
      return each.label < label || (each.label == label && each.message != Ref{});
    });
    if (edge == edges_.end() || edge->label != label) {
      release_message(store(), message);
      fail(MPI_ERR_TOPOLOGY, "rank ", label, " has more edges to this rank than this rank has from it");
    }
    edge->message = message;
    --missing_;
  }

  void complete() override {
    for (Edge& edge : edges_) {
      const uint64_t bytes = store().at<Envelope>(edge.message).header.bytes;
      runtime().deliver(std::exchange(edge.message, Ref{}), edge.block);
      if (bytes > edge.block.bytes()) {
        fail(MPI_ERR_TRUNCATE, "rank ", edge.source, " sent ", bytes, " bytes, but block ", edge.index,
             " of recvbuf has ", edge.block.bytes());
      }
    }
  }

  std::vector<Edge> edges_;
  uint64_t missing_ = 0;
};

}  // namespace

Started start_neighbor_exchange(Runtime& runtime, Comm& comm, CollectiveKind kind, const Blocks& send,
                                const Blocks& recv) {
  return std::make_unique<NeighborExchange>(runtime, comm, kind, send, recv);
}

}  // namespace bdmpi::mpi
