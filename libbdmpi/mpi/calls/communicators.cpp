// Asking about communicators, making them and freeing them.
#include "libbdmpi/mpi/calls/communicators.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "libbdmpi/mpi/calls/attributes.hpp"
#include "libbdmpi/mpi/calls/errors.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/founding.hpp"
#include "libbdmpi/mpi/receive.hpp"

namespace bdmpi::calls {
namespace {

using mpi::bytes_of;
using mpi::CollectiveKind;
using mpi::fail;
using mpi::Founding;

// As MPICH 5 numbers it.
constexpr int kNeighborhood = 5;

constexpr const char* kLevelHint = "mpi_hw_resource_type";
constexpr const char* kNodeLevel = "mpi_shared_memory";
constexpr std::array kAssertions{"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                                 "mpi_assert_exact_length", "mpi_assert_allow_overtaking"};

void run(Call& call, mpi::Request& request) { mpi::run_collective(call.runtime(), call.site, request); }

// Messages between a constructor's members, which no receive of the program's can match.
class SideChannel {
 public:
  SideChannel(Call& call, const Comm& comm, uint64_t channel, int tag)
      : call_(call), comm_(comm), context_(comm.context | channel), tag_(tag) {}

  void send(int rank, const Buffer& data) const {
    MessageHeader header{};
    header.context = context_;
    header.destination = comm_.peers().world_rank(rank);
    header.source = comm_.group->rank();
    header.tag = tag_;
    header.kind = mpi::kPointToPoint;
    call_.runtime().post(header, data);
  }

  void receive(int rank, const Buffer& into) const {
    mpi::Receive receive(call_.runtime(), {context_, rank, tag_}, into);
    call_.runtime().wait_for(call_.site, receive);
    receive.finish(nullptr);
  }

 private:
  Call& call_;
  const Comm& comm_;
  uint64_t context_;
  int tag_;
};

class Duplication final : public mpi::Request {
 public:
  Duplication(mpi::Runtime& runtime, Comm& parent)
      : copy(std::make_shared<Comm>(runtime.store(), parent.group, parent.remote)),
        founding_(runtime, parent, CollectiveKind::kCommDup) {}

  uint64_t needed() override { return founding_.needed(); }
  mpi::Awaited awaited() override { return founding_.awaited(); }
  void finish(MPI_Status* status) override {
    founding_.finish(status);
    founding_.open(*copy);
  }

  const std::shared_ptr<Comm> copy;

 private:
  Founding founding_;
};

// Gives a duplicate its handle and all that it inherits. If an attribute cannot be copied there is no handle.
void inherit(Call& call, const std::shared_ptr<Comm>& copy, Comm& parent, const mpi::Info& hints,
             MPI_Comm* created) {
  *created = MPI_COMM_NULL;
  copy->topology = parent.topology;
  core::comm_set_info(call, *copy, hints);
  const MPI_Comm handle = hand_out_comm(call, copy, parent);
  try {
    copy_attributes(call, parent.handle, handle);
  } catch (const mpi::Error&) {
    call.runtime().communicators.remove(*copy);
    throw;
  }
  *created = handle;
}

void check_subset(const mpi::Group& group, const Comm& comm) {
  for (int rank = 0; rank < group.size(); ++rank) {
    if (comm.group->rank_of(group.world_rank(rank)) == MPI_UNDEFINED) {
      fail(MPI_ERR_GROUP, "rank ", rank, " of group is not a member of comm");
    }
  }
}

int color_of_type(Call& call, const Comm& comm, int type, const mpi::Info& hints) {
  const int node = call.runtime().client.config().shape.node_of(call.runtime().client.rank());
  switch (type) {
    case MPI_COMM_TYPE_SHARED:
      return node;
    case mpi::kResourceGuided:
    case MPI_COMM_TYPE_HW_GUIDED: {
      const std::string* level = hints.find(kLevelHint);
      return level != nullptr && *level == kNodeLevel ? node : MPI_UNDEFINED;
    }
    case MPI_COMM_TYPE_HW_UNGUIDED:  // Each part must be smaller than the whole.
      return comm.group->nodes() > 1 ? node : MPI_UNDEFINED;
    case kNeighborhood:
    case MPI_UNDEFINED:
      return MPI_UNDEFINED;
    default:
      fail(MPI_ERR_ARG, "split_type is ", type, ", which is not a type of split");
  }
}

// What one group of a new intercommunicator learns of the other: a context, a size, and as many world ranks.
class Introduction {
 public:
  explicit Introduction(int most_ranks) : words_(kHead + static_cast<size_t>(most_ranks)) {}
  Introduction(uint64_t context, const mpi::Group& group)
      : words_{context, static_cast<uint64_t>(group.size())} {
    for (const int world : group.world_ranks()) words_.push_back(static_cast<uint64_t>(world));
  }

  Buffer bytes() { return bytes_of(words_.data(), words_.size()); }
  uint64_t& context() { return words_[0]; }
  std::vector<int> world_ranks() const { return {words_.data() + kHead, words_.data() + kHead + words_[1]}; }

 private:
  static constexpr size_t kHead = 2;

  std::vector<uint64_t> words_;
};

// Rank 0 sends a context to each node's leader, who adds an anchor and tells the node's other members.
std::shared_ptr<Comm> of_group(Call& call, const Comm& comm, const GroupRef& group, int tag) {
  if (group->rank() == MPI_UNDEFINED) return nullptr;
  mpi::Runtime& runtime = call.runtime();
  const SideChannel channel(call, comm, mpi::kCreateGroupChannel, tag);
  const auto in_comm = [&](int rank) { return comm.group->rank_of(group->world_rank(rank)); };
  mpi::Offer offer{};
  if (group->rank() == 0) {
    offer.context = runtime.communicators.offer_context();
    for (int node = 1; node < group->nodes(); ++node) {
      channel.send(in_comm(group->leader(node)), bytes_of(&offer));
    }
  } else {
    channel.receive(in_comm(group->index() == 0 ? 0 : group->leader(group->node())), bytes_of(&offer));
  }
  if (group->index() == 0) {
    offer.anchor = mpi::MeetingChain::make_anchor(runtime.store());
    for (int index = 1; index < group->local_size(); ++index) {
      channel.send(in_comm(group->member(group->node(), index)), bytes_of(&offer));
    }
  }
  auto made = std::make_shared<Comm>(runtime.store(), group);
  made->open(offer.context, {.anchor = offer.anchor});
  return made;
}

void check_leader(const char* name, int rank, const mpi::Group& group) {
  if (rank < 0 || rank >= group.size()) {
    fail(MPI_ERR_RANK, name, " is ", rank, ", but the ranks are 0 to ", group.size() - 1);
  }
}

void check_remote_leader(int rank, const mpi::Group& among, const mpi::Group& local) {
  check_leader("remote_leader", rank, among);
  if (local.rank_of(among.world_rank(rank)) != MPI_UNDEFINED) {
    fail(MPI_ERR_RANK, "remote_leader is ", rank, ", which is a member of the local group");
  }
}

// How a group's leader reaches the other group's. Its other members leave it empty.
struct Bridge {
  const Comm* comm;
  int remote_leader;
  int tag;
};

// The leaders swap introductions and broadcast them, while each group's members exchange their anchors.
std::shared_ptr<Comm> join(Call& call, Comm& local, int leader, const Bridge& bridge) {
  mpi::Runtime& runtime = call.runtime();
  Founding founding(runtime, local, CollectiveKind::kIntercommCreate);
  Introduction theirs(runtime.client.config().shape.ranks);
  if (bridge.comm != nullptr) {
    const SideChannel channel(call, *bridge.comm, mpi::kIntercommChannel, bridge.tag);
    channel.send(bridge.remote_leader, Introduction(founding.own().context, *local.group).bytes());
    channel.receive(bridge.remote_leader, theirs.bytes());
    theirs.context() = std::min(theirs.context(), founding.own().context);
  }
  const mpi::Started broadcast = mpi::start_bcast(runtime, local, theirs.bytes(), leader);
  runtime.wait_until(
      call.site, [&] { return founding.needed() + broadcast->needed(); },
      [&] { return founding.needed() != 0 ? founding.awaited() : broadcast->awaited(); });
  founding.finish(nullptr);
  broadcast->finish(nullptr);

  const std::vector<int> others = theirs.world_ranks();
  for (const int world : others) {
    if (local.group->rank_of(world) != MPI_UNDEFINED) {
      fail(MPI_ERR_COMM, "world rank ", world, " is in both groups, which must be disjoint");
    }
  }
  auto made = std::make_shared<Comm>(runtime.store(), local.group, mpi::listed_group(runtime, others));
  founding.open(*made, theirs.context());
  return made;
}

}  // namespace

int tag_for(std::string_view text) {
  return INT_MIN + static_cast<int>(std::hash<std::string_view>()(text) % (INT_MAX / 2));
}

std::shared_ptr<Comm> private_duplicate(Call& call, Comm& comm) {
  Duplication duplication(call.runtime(), comm);
  run(call, duplication);
  return duplication.copy;
}

std::shared_ptr<Comm> private_split(Call& call, Comm& comm, CollectiveKind kind, int color, int key) {
  Founding founding(call.runtime(), comm, kind, color, key);
  run(call, founding);
  return founding.split();
}

MPI_Comm hand_out_comm(Call& call, std::shared_ptr<Comm> created, const Comm& parent) {
  return created ? call.runtime().communicators.add(std::move(created), parent) : MPI_COMM_NULL;
}

namespace core {

void comm_size(Call& /*call*/, Comm& comm, int* size) { *size = comm.group->size(); }
void comm_rank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->rank(); }
void comm_lsize(Call& /*call*/, Comm& comm, int* size) { *size = comm.group->local_size(); }
void comm_lrank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->index(); }
void comm_nsize(Call& /*call*/, Comm& comm, int* size) { *size = comm.group->nodes(); }
void comm_nrank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->node(); }
void comm_rrank(Call& /*call*/, Comm& comm, int* rank) { *rank = comm.group->leader(comm.group->node()); }
void comm_test_inter(Call& /*call*/, Comm& comm, int* flag) { *flag = comm.remote ? 1 : 0; }
void comm_remote_size(Call& /*call*/, Comm& comm, int* size) { *size = comm.remote->size(); }

void comm_compare(Call& /*call*/, Comm& first, Comm& second, int* result) {
  static_assert(MPI_IDENT < MPI_CONGRUENT && MPI_CONGRUENT < MPI_SIMILAR && MPI_SIMILAR < MPI_UNEQUAL);
  *result = &first == &second ? MPI_IDENT
                              : std::max({MPI_CONGRUENT, mpi::compare(*first.group, *second.group),
                                          mpi::compare(first.peers(), second.peers())});
}

void comm_set_info(Call& /*call*/, Comm& comm, const mpi::Info& hints) {
  for (size_t bit = 0; bit < kAssertions.size(); ++bit) {
    const std::string* value = hints.find(kAssertions[bit]);
    if (value == nullptr) continue;
    if (*value == "true") comm.assertions |= static_cast<uint8_t>(1U << bit);
    if (*value == "false") comm.assertions &= static_cast<uint8_t>(~(1U << bit));
  }
}

void comm_get_info(Call& /*call*/, Comm& comm, MPI_Info* hints) {
  mpi::Info used;
  for (size_t bit = 0; bit < kAssertions.size(); ++bit) {
    used.set(kAssertions[bit], (comm.assertions >> bit & 1) != 0 ? "true" : "false");
  }
  *hints = hand_out(std::move(used));
}

void comm_dup(Call& call, Comm& comm, MPI_Comm* created) { comm_dup_with_info(call, comm, {}, created); }

void comm_dup_with_info(Call& call, Comm& comm, const mpi::Info& hints, MPI_Comm* created) {
  inherit(call, private_duplicate(call, comm), comm, hints, created);
}

void comm_idup(Call& call, Comm& comm, MPI_Comm* created, MPI_Request* request) {
  comm_idup_with_info(call, comm, {}, created, request);
}

void comm_idup_with_info(Call& call, Comm& comm, const mpi::Info& hints, MPI_Comm* created,
                         MPI_Request* request) {
  auto duplication =
      std::make_unique<Duplication>(call.runtime(), comm.for_nonblocking(call.runtime().store()));
  try {
    inherit(call, duplication->copy, comm, hints, created);
  } catch (const mpi::Error&) {
    call.runtime().adopt(std::move(duplication));  // The other members rely on this one's part.
    throw;
  }
  *request = hand_out(call, std::move(duplication));
}

void comm_split(Call& call, Comm& comm, int color, int key, MPI_Comm* created) {
  *created = hand_out_comm(call, private_split(call, comm, CollectiveKind::kCommSplit, color, key), comm);
}

void comm_split_type(Call& call, Comm& comm, int type, int key, MPI_Info info, MPI_Comm* created) {
  comm_split(call, comm, color_of_type(call, comm, type, check::hints(call, {info, "info"})), key, created);
  if (type == MPI_COMM_TYPE_HW_UNGUIDED && *created != MPI_COMM_NULL && info != MPI_INFO_NULL) {
    check::info(call, {info, "info"})->set(kLevelHint, kNodeLevel);
  }
}

// The members of an intracommunicator may pass several disjoint groups, which their first members tell apart.
void comm_create(Call& call, Comm& comm, const GroupRef& group, MPI_Comm* created) {
  check_subset(*group, comm);
  int color = MPI_UNDEFINED;
  if (group->rank() != MPI_UNDEFINED) color = comm.remote ? 0 : group->world_rank(0);
  std::shared_ptr<Comm> made = private_split(call, comm, CollectiveKind::kCommCreate, color, group->rank());
  if (made && mpi::compare(*made->group, *group) != MPI_IDENT) {
    fail(MPI_ERR_GROUP, "a member of group passed another group");
  }
  *created = hand_out_comm(call, std::move(made), comm);
}

void comm_create_group(Call& call, Comm& comm, const GroupRef& group, int tag, MPI_Comm* created) {
  check_subset(*group, comm);
  *created = hand_out_comm(call, of_group(call, comm, group, tag), comm);
}

void intercomm_create(Call& call, Comm& local, int local_leader, MPI_Comm peer, int remote_leader, int tag,
                      MPI_Comm* created) {
  check_leader("local_leader", local_leader, *local.group);
  Bridge bridge{};
  if (local.group->rank() == local_leader) {
    const Comm& comm = check::other_comm(call, {peer, "peer_comm"});
    check::expect_ready(comm, "peer_comm");
    check_remote_leader(remote_leader, comm.peers(), *local.group);
    bridge = {&comm, remote_leader, check::tag(call, {tag, "tag"})};
  }
  *created = hand_out_comm(call, join(call, local, local_leader, bridge), local);
}

void intercomm_create_from_groups(Call& call, const GroupRef& local, int local_leader, MPI_Group remote,
                                  int remote_leader, const char* tag, const mpi::Info& hints,
                                  const mpi::Errhandler& handler, MPI_Comm* created) {
  *created = MPI_COMM_NULL;
  if (local->size() == 0 || remote == MPI_GROUP_EMPTY) return;
  if (local->rank() == MPI_UNDEFINED) fail(MPI_ERR_GROUP, "this process is not a member of local_group");
  check_leader("local_leader", local_leader, *local);
  mpi::Errhandler checked;
  set_errhandler(checked, mpi::ObjectKind::kComm, handler);
  const Comm& world = call.runtime().communicators.world();
  Bridge bridge{};
  if (local->rank() == local_leader) {
    const GroupRef others = check::group(call, {remote, "remote_group"});
    check_remote_leader(remote_leader, *others, *local);
    bridge = {&world, others->world_rank(remote_leader), tag_for(tag)};
  }
  const std::shared_ptr<Comm> made =
      join(call, *of_group(call, world, local, tag_for(tag)), local_leader, bridge);
  comm_set_info(call, *made, hints);
  *created = hand_out_comm(call, made, world);
  made->errhandler = checked;
}

void intercomm_merge(Call& call, Comm& comm, int high, MPI_Comm* created) {
  check::expect_ready(comm, "intercomm");
  Founding founding(call.runtime(), comm, CollectiveKind::kIntercommMerge, 0, high != 0 ? 1 : 0);
  run(call, founding);
  *created = hand_out_comm(call, founding.merge(), comm);
}

void comm_free(Call& call, MPI_Comm* handle) {
  mpi::Communicators& all = call.runtime().communicators;
  Comm& comm = check::any_comm(call, {*handle, "comm"});
  if (all.is_predefined(comm)) fail(MPI_ERR_COMM, "comm is predefined, and cannot be freed");
  delete_attributes(call, comm.handle);
  call.comm = nullptr;
  all.remove(comm);
  *handle = MPI_COMM_NULL;
}

}  // namespace core
}  // namespace bdmpi::calls
