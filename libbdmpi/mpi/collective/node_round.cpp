#include "libbdmpi/mpi/collective/node_round.hpp"

namespace bdmpi::mpi {

void NodeRound::contribute(Blob part) {
  if (group().nodes() == 1) return publish(std::move(part), group().local_size());
  send(0, group().node(), std::move(part), Urgent::kYes);
}

void NodeRound::await_result() {
  subscribe();
  if (group().nodes() > 1 && group().index() == 0) listen();
}

void NodeRound::receive(int source, Ref message) {
  Blob blob = Blob::from_message(store(), message);
  if (source != kResult) {
    parts_.resize(static_cast<size_t>(group().nodes()));
    parts_[static_cast<size_t>(source)] = std::move(blob);
    if (++parts_received_ < group().nodes()) return;
    blob = fold(std::move(parts_));
    for (int node = 1; node < group().nodes(); ++node)
      send(group().leader(node), kResult, blob.share(), Urgent::kYes);
  }
  publish(std::move(blob), group().local_size());
}

}  // namespace bdmpi::mpi
