#include "libbdmpi/mpi/collective/node_round.hpp"

#include "libbdmpi/mpi/collective/combiner.hpp"

namespace bdmpi::mpi {

void NodeRound::contribute(Blob part) {
  if (group().nodes() == 1) return distribute(std::move(part));
  send(group(), 0, group().node(), std::move(part), Urgent::kYes);
}

// The pooled payload has a single reference, which the last member to arrive keeps.
Blob NodeRound::join_pool(uint64_t bytes) {
  Payload pooled = meeting().pooled.load();
  if (pooled == Payload{}) {
    Blob fresh(store(), bytes);
    if (meeting().pooled.compare_exchange_strong(pooled, fresh.payload())) return fresh;
  }
  if (store().size(pooled) != bytes) fail(MPI_ERR_TRUNCATE, "recvcounts differs from another rank's");
  return {store(), Blob::Raw{pooled, bytes}};
}

void NodeRound::pool(const Buffer& own, uint64_t offset, uint64_t node_bytes) {
  Blob part = node_bytes == 0 ? Blob() : join_pool(node_bytes);
  part.write(offset, own);
  if (arrive_last()) {
    contribute(std::move(part));
  } else {
    part.leak();
  }
}

void NodeRound::await_result() {
  subscribe();
  must_fold_ = group().nodes() > 1 && group().rank() == 0;
  if ((group().nodes() > 1 || across()) && group().index() == 0) listen();
}

Blob NodeRound::fold(std::vector<Blob> parts) { return concatenate(store(), std::move(parts)); }

void NodeRound::distribute(Blob result) {
  for (int node = across() ? 0 : 1; node < peers().nodes(); ++node) {
    send(peers(), peers().leader(node), kResult, result.share(), Urgent::kYes);
  }
  if (!across()) publish(std::move(result), group().local_size());
}

void NodeRound::receive(int source, Ref message) {
  Blob blob = Blob::from_message(store(), message);
  if (source == kResult) return publish(std::move(blob), group().local_size());
  parts_.resize(static_cast<size_t>(group().nodes()));
  parts_[static_cast<size_t>(source)] = std::move(blob);
  if (++parts_received_ < group().nodes()) return;
  distribute(fold(std::move(parts_)));
  must_fold_ = false;
}

}  // namespace bdmpi::mpi
