// Asking about communicators, making them and freeing them.
#include <algorithm>
#include <vector>

#include "libbdmpi/api/communicators.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::api::core {
namespace {

// What each member tells the others. A new communicator takes the context that its rank 0 offers, and on
// each node the anchor that its leader offers.
struct Offer {
  int color;
  int key;
  uint64_t context;
  Ref anchor;
};

std::vector<Offer> exchange_offers(Call& call, Comm& comm, mpi::CollectiveKind kind, int color, int key) {
  mpi::Runtime& runtime = call.runtime();
  Offer own{color, key, runtime.communicators.offer_context(),
            color == MPI_UNDEFINED ? Ref{} : mpi::MeetingChain::make_anchor(runtime.store())};
  std::vector<Offer> offers(static_cast<size_t>(comm.group->size()));
  const auto bytes_of = [](Offer* offer) {
    return Buffer{reinterpret_cast<std::byte*>(offer), sizeof(Offer), mpi::find_datatype(MPI_BYTE)};
  };
  mpi::run_collective(
      runtime, call.site,
      mpi::start_allgather(runtime, comm, kind, bytes_of(&own), {bytes_of(offers.data()), sizeof(Offer)}));
  return offers;
}

// `offers` is in the order of the new group's ranks.
MPI_Comm create(Call& call, Comm& parent, std::shared_ptr<const mpi::Group> group,
                const std::vector<Offer>& offers) {
  mpi::Runtime& runtime = call.runtime();
  if (group->index() != 0) runtime.store().release(offers[static_cast<size_t>(group->rank())].anchor);
  const mpi::MeetingChain::Start start{.anchor =
                                           offers[static_cast<size_t>(group->leader(group->node()))].anchor};
  return runtime.communicators.add(
      std::make_shared<Comm>(offers[0].context, std::move(group), runtime.store(), start), parent);
}

std::vector<int> world_ranks(const mpi::Group& group) {
  std::vector<int> ranks(static_cast<size_t>(group.size()));
  for (int rank = 0; rank < group.size(); ++rank) ranks[static_cast<size_t>(rank)] = group.world_rank(rank);
  return ranks;
}

int compare(const Comm& first, const Comm& second) {
  if (&first == &second) return MPI_IDENT;
  std::vector<int> firsts = world_ranks(*first.group);
  std::vector<int> seconds = world_ranks(*second.group);
  if (firsts == seconds) return MPI_CONGRUENT;
  std::sort(firsts.begin(), firsts.end());
  std::sort(seconds.begin(), seconds.end());
  return firsts == seconds ? MPI_SIMILAR : MPI_UNEQUAL;
}

}  // namespace

void comm_size(Call& /*call*/, Comm& comm, int* size) { *size = comm.group->size(); }
void comm_rank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->rank(); }
void comm_lsize(Call& /*call*/, Comm& comm, int* size) { *size = comm.group->local_size(); }
void comm_lrank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->index(); }
void comm_nsize(Call& /*call*/, Comm& comm, int* size) { *size = comm.group->nodes(); }
void comm_nrank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->node(); }
void comm_rrank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->leader(comm.group->node()); }
void comm_compare(Call& /*call*/, Comm& first, Comm& second, int* result) {
  *result = compare(first, second);
}

void comm_dup(Call& call, Comm& comm, MPI_Comm* created) {
  *created = create(call, comm, comm.group, exchange_offers(call, comm, mpi::CollectiveKind::kCommDup, 0, 0));
}

void comm_split(Call& call, Comm& comm, int color, int key, MPI_Comm* created) {
  const std::vector<Offer> offers = exchange_offers(call, comm, mpi::CollectiveKind::kCommSplit, color, key);
  if (color == MPI_UNDEFINED) {
    *created = MPI_COMM_NULL;
    return;
  }
  std::vector<std::pair<int, int>> keys_and_ranks;
  for (size_t rank = 0; rank < offers.size(); ++rank) {
    if (offers[rank].color == color) keys_and_ranks.emplace_back(offers[rank].key, static_cast<int>(rank));
  }
  std::sort(keys_and_ranks.begin(), keys_and_ranks.end());
  std::vector<int> members;
  std::vector<Offer> their_offers;
  for (const auto& entry : keys_and_ranks) {
    members.push_back(comm.group->world_rank(entry.second));
    their_offers.push_back(offers[static_cast<size_t>(entry.second)]);
  }
  const Client& client = call.runtime().client;
  *created =
      create(call, comm, mpi::make_listed_group(std::move(members), client.config().shape, client.rank()),
             their_offers);
}

void comm_free(Call& call, MPI_Comm* handle) {
  mpi::Communicators& all = call.runtime().communicators;
  Comm& comm = check::comm(call, {*handle, "comm"});
  if (all.is_predefined(comm)) mpi::fail(MPI_ERR_COMM, "comm is predefined, and cannot be freed");
  call.comm = nullptr;
  all.remove(comm);
  *handle = MPI_COMM_NULL;
}

}  // namespace bdmpi::api::core
