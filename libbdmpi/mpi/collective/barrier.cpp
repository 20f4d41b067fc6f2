// Barrier: a count on each node, then an empty round among the nodes.
// Cost: one atomic addition and one notification a rank; 2 (nodes - 1) messages.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/node_round.hpp"

namespace bdmpi::mpi {
namespace {

class Barrier final : public NodeRound {
 public:
  Barrier(Runtime& runtime, Comm& comm, CollectiveKind kind) : NodeRound(runtime, comm, {.kind = kind}) {
    if (arrive_last()) contribute({});
    await_result();
  }

 private:
  void complete() override {}
};

}  // namespace

Started start_barrier(Runtime& runtime, Comm& comm, CollectiveKind kind) {
  return std::make_unique<Barrier>(runtime, comm, kind);
}

}  // namespace bdmpi::mpi
