#include "libbdmpi/mpi/founding.hpp"

#include <algorithm>

#include "libbdmpi/mpi/collective/algorithms.hpp"

namespace bdmpi::mpi {

Founding::Founding(Runtime& runtime, Comm& parent, CollectiveKind kind, int color, int key)
    : runtime_(runtime),
      own_{color, key, runtime.communicators.offer_context(),
           color == MPI_UNDEFINED ? Ref{} : MeetingChain::make_anchor(runtime.store())},
      local_{parent.group},
      remote_{parent.remote} {
  const auto gather = [&](Side& side, Party party) {
    side.offers.resize(static_cast<size_t>(side.group->size()));
    gathers_.push_back(start_allgather(runtime, party, kind, bytes_of(&own_),
                                       {bytes_of(side.offers.data()), sizeof(Offer)}));
  };
  gather(local_, Party::local(parent));
  if (parent.remote) gather(remote_, parent);
}

Founding::~Founding() {
  if (own_.anchor != Ref{}) runtime_.store().release(own_.anchor);
}

uint64_t Founding::needed() {
  uint64_t total = 0;
  for (const auto& gather : gathers_) total += gather->needed();
  return total;
}

void Founding::finish(MPI_Status* status) {
  for (const auto& gather : gathers_) gather->finish(status);
}

void Founding::open(Comm& created, std::span<const Offer> offers, uint64_t context) {
  const Group& group = *created.group;
  created.open(context, {.anchor = offers[static_cast<size_t>(group.leader(group.node()))].anchor});
  if (group.index() == 0) own_.anchor = Ref{};
}

void Founding::open(Comm& created, uint64_t context) { open(created, local_.offers, context); }

void Founding::open(Comm& created) {
  const uint64_t ours = local_.offers[0].context;
  open(created, remote_.group ? std::min(ours, remote_.offers[0].context) : ours);
}

Founding::Side Founding::same_color(const Side& side) const {
  std::vector<std::pair<int, int>> keys_and_ranks;
  for (size_t rank = 0; rank < side.offers.size(); ++rank) {
    const Offer& offer = side.offers[rank];
    if (offer.color == own_.color) keys_and_ranks.emplace_back(offer.key, static_cast<int>(rank));
  }
  if (keys_and_ranks.size() == side.offers.size() &&
      std::is_sorted(keys_and_ranks.begin(), keys_and_ranks.end())) {
    return side;
  }
  std::sort(keys_and_ranks.begin(), keys_and_ranks.end());
  Side part;
  std::vector<int> members;
  for (const auto& entry : keys_and_ranks) {
    members.push_back(side.group->world_rank(entry.second));
    part.offers.push_back(side.offers[static_cast<size_t>(entry.second)]);
  }
  part.group = listed_group(runtime_, std::move(members));
  return part;
}

std::shared_ptr<Comm> Founding::split() {
  if (own_.color == MPI_UNDEFINED) return nullptr;
  local_ = same_color(local_);
  remote_ = same_color(remote_);
  if (remote_.group && remote_.offers.empty()) return nullptr;
  auto created = std::make_shared<Comm>(runtime_.store(), local_.group, remote_.group);
  open(*created);
  return created;
}

std::shared_ptr<Comm> Founding::merge() {
  const auto order = [](const Side& side) {
    return std::pair(side.offers[0].key, side.group->world_rank(0));
  };
  if (order(remote_) < order(local_)) std::swap(local_, remote_);
  std::vector<int> members = local_.group->world_ranks();
  for (const int world : remote_.group->world_ranks()) members.push_back(world);
  local_.offers.insert(local_.offers.end(), remote_.offers.begin(), remote_.offers.end());
  auto created = std::make_shared<Comm>(runtime_.store(), listed_group(runtime_, std::move(members)));
  open(*created, local_.offers[0].context);
  return created;
}

std::shared_ptr<const Group> listed_group(Runtime& runtime, std::vector<int> world_ranks) {
  return make_listed_group(std::move(world_ranks), runtime.client.config().shape, runtime.client.rank());
}

}  // namespace bdmpi::mpi
