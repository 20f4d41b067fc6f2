// The shape of a collective whose one result goes to everyone. Each node's part goes to rank 0, which folds
// them in node order and sends the result to the leader of each of its peers' nodes, who publishes it.
// Neither needs a slot for that. It takes 2 (nodes - 1) messages across the network, and none on one node.
#pragma once

#include <vector>

#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::mpi {

class NodeRound : public Collective {
 protected:
  NodeRound(Runtime& runtime, Party party, const Signature& signature)
      : Collective(runtime, party, signature, Seats::kYes) {}

  // Called by the one member that has the whole of its node's part.
  void contribute(Blob part);

  // Or else called by every member: writes its share into a part of `node_bytes`.
  void pool(const Buffer& own, uint64_t offset, uint64_t node_bytes);

  // Called by every member, last in its constructor.
  void await_result();

  // Runs on rank 0 when there are several nodes, perhaps without a slot. This one puts them end to end.
  virtual Blob fold(std::vector<Blob> parts);

 private:
  uint64_t missing() final { return published() && !must_fold_ ? 0 : 1; }
  void receive(int source, Ref message) final;
  Blob join_pool(uint64_t bytes);
  void distribute(Blob result);

  std::vector<Blob> parts_;
  int parts_received_ = 0;
  bool must_fold_ = false;  // The other group's result may come first.
};

}  // namespace bdmpi::mpi
