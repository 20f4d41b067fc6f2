// A communicator, and the error handler that it carries.
#pragma once

#include <mpi.h>

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "libbdmpi/mpi/collective/meeting.hpp"
#include "libbdmpi/mpi/errhandler.hpp"
#include "libbdmpi/mpi/group.hpp"

namespace bdmpi::mpi {

struct Comm;
struct Topology;

using CommHook = boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
using CommList = boost::intrusive::list<Comm, boost::intrusive::base_hook<CommHook>,
                                        boost::intrusive::constant_time_size<false>>;

// For buffered sends, which only check its size.
using AttachedBuffer = std::optional<std::span<std::byte>>;

// Set in a communicator's context for its nonblocking collectives.
inline constexpr uint64_t kNonblockingChannel = uint64_t{1} << 60U;

// Requests share its ownership, so it outlives its handle while any is pending.
struct Comm : std::enable_shared_from_this<Comm>, CommHook {
  // The newest first. It is never destroyed, since a program may call MPI from an exit handler.
  static CommList& all_open();

  Comm(MessageStore& store, std::shared_ptr<const Group> members,
       std::shared_ptr<const Group> others = nullptr)
      : group(std::move(members)),
        remote(std::move(others)),
        meetings(store, group->local_size()),
        nonblocking_meetings(store, group->local_size()) {}

  // Makes it usable. Both sides of an intercommunicator have one context, and each has its own meetings.
  void open(uint64_t id, MeetingChain::Start start);

  // The twin on which its nonblocking collectives run. They have an order of their own, as in MPICH, so
  // members may differ in whether they start one before or after a blocking one.
  Comm& for_nonblocking(MessageStore& store);

  // The group that the ranks of sources, destinations and roots refer to.
  const Group& peers() const { return remote ? *remote : *group; }

  bool is_root(int root) const { return root == (remote ? MPI_ROOT : group->rank()); }

  MPI_Comm handle = MPI_COMM_NULL;
  std::string name;
  Errhandler errhandler;
  AttachedBuffer attached;
  uint64_t context = 0;  // 0 until it is open.
  const std::shared_ptr<const Group> group;
  const std::shared_ptr<const Group> remote;  // Null unless it is an intercommunicator.
  std::shared_ptr<const Topology> topology;
  uint8_t assertions = 0;  // A bit for each of the standard's mpi_assert_ hints that is true.
  MeetingChain meetings;
  uint32_t collectives = 0;  // Started so far. It may wrap.
  Signature latest_collective{};
  MeetingChain nonblocking_meetings;  // Until the twin takes it over.
  std::unique_ptr<Comm> twin;         // Made on first use.
};

// Who takes part in a collective: a communicator, or the local group alone of an intercommunicator.
struct Party {
  Party(Comm& whole) : comm(whole), across(whole.remote != nullptr) {}
  static Party local(Comm& whole) {
    Party party(whole);
    party.across = false;
    return party;
  }

  const Group& peers() const { return across ? *comm.remote : *comm.group; }

  Comm& comm;
  bool across;  // Data goes to the remote group.
};

}  // namespace bdmpi::mpi
