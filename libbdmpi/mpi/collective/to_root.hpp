// The shape of a reduction whose result goes to one rank: a tree over each node's members, whose top is sent
// to the root, which folds the nodes' partials when it finishes. Only the root waits.
#pragma once

#include <vector>

#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"

namespace bdmpi::mpi {

class ToRoot : public Collective {
 protected:
  ToRoot(Runtime& runtime, Comm& comm, const Signature& signature)
      : Collective(runtime, comm, signature, Seats::kYes) {}

  bool is_root() const { return group().rank() == signature().root; }

  // Called by every member, last in its constructor.
  void deposit(Combiner& combiner, Partial own) {
    if (auto part = combiner.climb(meeting(), group().index(), group().local_size(), std::move(own))) {
      send(signature().root, group().node(), std::move(*part), Urgent::kNo);
    }
    if (!is_root()) return;
    missing_ = static_cast<uint64_t>(group().nodes());
    parts_.resize(missing_);
    listen();
  }

  Blob fold(Combiner& combiner) { return combiner.fold(std::move(parts_)); }

 private:
  uint64_t awaited() final { return missing_; }

  void receive(int source, Ref message) final {
    parts_[static_cast<size_t>(source)] = Blob::from_message(store(), message);
    --missing_;
  }

  std::vector<Blob> parts_;
  uint64_t missing_ = 0;
};

}  // namespace bdmpi::mpi
