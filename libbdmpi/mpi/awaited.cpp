#include "libbdmpi/mpi/awaited.hpp"

#include <bdmpi.h>

#include "libbdmpi/mpi/founding.hpp"
#include "libbdmpi/mpi/op.hpp"
#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {
namespace {

const Comm* comm_with(uint64_t context) {
  context &= ~(kCreateGroupChannel | kIntercommChannel | kPartitionChannel | kNonblockingChannel);
  for (const Comm& comm : Comm::all_open()) {
    if (comm.context == context) return &comm;
  }
  return nullptr;
}

// One with no name is known by the rank that founded it, and that rank's count.
std::string label_of(const Comm* comm) {
  if (comm == nullptr) return "a freed communicator";
  if (!comm->name.empty()) return comm->name;
  return text("communicator ", (comm->context >> 32U) - 1, ".", comm->context & UINT32_MAX);
}

std::string call_text(const Signature& signature) {
  std::string details;
  const auto add = [&](const std::string& detail) { details += (details.empty() ? "" : ", ") + detail; };
  if (has_root(signature.kind) && signature.root >= 0) add(text("root ", signature.root));
  if (signature.op != 0 && op_name(signature.op) != nullptr) add(op_name(signature.op));
  if (signature.bytes != 0) add(text(signature.bytes, " bytes"));
  return name_of(signature.kind) + (details.empty() ? "" : '(' + details + ')');
}

// The sides of an intercommunicator count apart, so theirs are not compared. Each node has a BDMPI_COMM_NODE.
CollectivePosition position_in(const Comm* comm, uint64_t channel, uint32_t begun, const Signature& latest) {
  CollectivePosition position;
  if (comm != nullptr && !comm->remote) {
    const bool is_per_node = comm->handle == BDMPI_COMM_NODE;
    position.context =
        channel ^ (is_per_node ? ~static_cast<uint64_t>(comm->group->world_rank(0)) : comm->context);
  }
  position.begun = begun;
  if (latest.kind != CollectiveKind{}) position.latest = call_text(latest);
  return position;
}

CollectivePosition position_in(const Comm& comm, uint64_t channel) {
  const Comm* counting = channel == 0 ? &comm : comm.twin.get();
  if (counting == nullptr) return position_in(&comm, channel, 0, {});
  return position_in(&comm, channel, counting->collectives, counting->latest_collective);
}

// Those among nonblocking collectives get the room that is left.
void write_positions(const Comm& world, WaitReport& report) {
  auto* next = report.positions.begin();
  for (const uint64_t channel : {uint64_t{0}, kNonblockingChannel}) {
    if (next != report.positions.end()) *next++ = position_in(world, channel);
    for (const Comm& comm : Comm::all_open()) {
      if (next == report.positions.end()) return;
      if (&comm != &world && !comm.remote && comm.group->size() > 1) *next++ = position_in(comm, channel);
    }
  }
}

}  // namespace

void write_report(Runtime& runtime, const char* call, const Awaited& awaited, WaitReport& report) {
  report.call = call;
  report.kind = awaited.kind;
  report.other_requests = awaited.other_requests;
  write_positions(runtime.communicators.world(), report);
  if (awaited.kind == WaitReport::kOther) return;

  const Comm* comm = comm_with(awaited.context);
  report.comm = label_of(comm) + ((awaited.context & kNonblockingChannel) != 0 ? " (nonblocking)" : "");
  if (awaited.kind == WaitReport::kCollective) {
    report.collective = position_in(comm, awaited.context & kNonblockingChannel,
                                    static_cast<uint32_t>(awaited.tag) + 1, awaited.signature);
    return;
  }
  if (awaited.tag != MPI_ANY_TAG) report.tag = awaited.tag;
  if (awaited.kind == WaitReport::kReceipt) {
    report.peer = awaited.peer;
    return;
  }
  if (comm != nullptr && awaited.peer >= 0) report.peer = comm->peers().world_rank(awaited.peer);
  const Ref other = runtime.matcher.peek({awaited.context, awaited.peer, MPI_ANY_TAG});
  if (other != Ref{}) report.unmatched_tag = runtime.store().at<Envelope>(other).header.tag;
}

void expect_no_stray_collective(Runtime& runtime) {
  runtime.progress();
  runtime.mailroom.for_each_unclaimed([](const MessageHeader& header) {
    if (header.kind > static_cast<uint8_t>(CollectiveKind::kNeighborAlltoall)) return;
    fail(MPI_ERR_OTHER, "another rank called ", name_of(CollectiveKind{header.kind}), " as collective ",
         static_cast<uint32_t>(header.tag) + 1, " of ", label_of(comm_with(header.context)),
         " and sent data that this rank did not expect; all must make the same calls, with the same root");
  });
}

}  // namespace bdmpi::mpi
