// How the members of a new communicator agree on its context, and on where they meet on each node.
//
// Each offers a context that nobody has offered before, and an anchor for meetings. The new communicator
// takes the context of its rank 0 (the lower of the two, if it has two groups), and on each node its leader's
// anchor. So there is no pool of contexts to run out of, and constructors never contend with each other.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

// Set in a communicator's context for the point-to-point messages of these constructors.
inline constexpr uint64_t kCreateGroupChannel = uint64_t{1} << 63U;
inline constexpr uint64_t kIntercommChannel = uint64_t{1} << 62U;
inline constexpr uint64_t kPartitionChannel = uint64_t{1} << 61U;

struct Offer {
  int color;  // MPI_UNDEFINED to join nothing.
  int key;
  uint64_t context;
  Ref anchor;
};

// Passes every member's offer to every other, in both groups of an intercommunicator. Once it has finished,
// a member calls one of `open`, `split` and `merge`.
class Founding final : public Request {
 public:
  Founding(Runtime& runtime, Comm& parent, CollectiveKind kind, int color = 0, int key = 0);
  ~Founding() override;

  uint64_t needed() override;
  Awaited awaited() override { return gathers_.front()->awaited(); }
  void finish(MPI_Status* status) override;

  const Offer& own() const { return own_; }

  // Opens a communicator that has the parent's local group.
  void open(Comm& created);
  void open(Comm& created, uint64_t context);

  // The members of this one's color, by key and then by rank. Null if a group would be empty.
  std::shared_ptr<Comm> split();

  // Both groups as one, that with the lower key first.
  std::shared_ptr<Comm> merge();

 private:
  // One of the parent's groups, or a part of it.
  struct Side {
    std::shared_ptr<const Group> group{};
    std::vector<Offer> offers{};
  };

  Side same_color(const Side& side) const;
  void open(Comm& created, std::span<const Offer> offers, uint64_t context);

  Runtime& runtime_;
  Offer own_;
  Side local_;
  Side remote_;
  std::vector<std::unique_ptr<Request>> gathers_;
};

std::shared_ptr<const Group> listed_group(Runtime& runtime, std::vector<int> world_ranks);

}  // namespace bdmpi::mpi
