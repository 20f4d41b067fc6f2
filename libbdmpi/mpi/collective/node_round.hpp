// The shape of a collective whose one result goes to everyone. Each node's part goes to rank 0, which folds
// them in node order and sends the result to each node's leader, who publishes it. Neither needs a slot for
// that. It takes 2 (nodes - 1) messages across the network, and none on one node.
#pragma once

#include <vector>

#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::mpi {

class NodeRound : public Collective {
 protected:
  NodeRound(Runtime& runtime, Comm& comm, const Signature& signature)
      : Collective(runtime, comm, signature, Seats::kYes) {}

  // Called by the one member that has the whole of its node's part.
  void contribute(Blob part);

  // Called by every member, last in its constructor.
  void await_result();

  // Runs on rank 0 when there are several nodes, perhaps without a slot.
  virtual Blob fold(std::vector<Blob> parts) = 0;

 private:
  uint64_t awaited() final { return published() ? 0 : 1; }
  void receive(int source, Ref message) final;

  std::vector<Blob> parts_;
  int parts_received_ = 0;
};

}  // namespace bdmpi::mpi
