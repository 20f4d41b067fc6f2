// The shape of a reduction whose result goes to one rank: a tree over each node's members, whose top is sent
// to the root, which folds the nodes' partials when it finishes. If that would break the rank order of an op
// that needs it, each member sends its own part. Only the root waits.
#pragma once

#include <vector>

#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"

namespace bdmpi::mpi {

class ToRoot : public Collective {
 protected:
  ToRoot(Runtime& runtime, Comm& comm, const Signature& signature)
      : Collective(runtime, comm, signature, Seats::kYes), is_root_(comm.is_root(signature.root)) {}

  bool is_root() const { return is_root_; }

  // Called by every member, last in its constructor.
  void deposit(Combiner& combiner, Partial own) {
    if (signature().root >= 0) send_to_root(combiner, std::move(own));
    if (!is_root_) return;
    const bool by_node = may_fold_by_node(peers(), combiner.reduction());
    missing_ = static_cast<uint64_t>(by_node ? peers().nodes() : peers().size());
    parts_.resize(missing_);
    listen();
  }

  Blob fold(Combiner& combiner) { return combiner.fold(std::move(parts_)); }

 private:
  void send_to_root(Combiner& combiner, Partial own) {
    if (!may_fold_by_node(group(), combiner.reduction())) {
      send(peers(), signature().root, group().rank(), std::move(own).stored(store()), Urgent::kNo);
    } else if (auto part = combiner.climb(meeting(), group().index(), group().local_size(), std::move(own))) {
      send(peers(), signature().root, group().node(), std::move(*part), Urgent::kNo);
    }
  }

  uint64_t missing() final { return missing_; }

  void receive(int source, Ref message) final {
    Blob part = Blob::from_message(store(), message);
    if (static_cast<size_t>(source) >= parts_.size()) fail(MPI_ERR_OP, "op differs from another rank's");
    parts_[static_cast<size_t>(source)] = std::move(part);
    --missing_;
  }

  bool is_root_;
  std::vector<Blob> parts_;
  uint64_t missing_ = 0;
};

}  // namespace bdmpi::mpi
