#include "libbdmpi/mpi/collective/collective.hpp"

#include "libbdmpi/mpi/op.hpp"

namespace bdmpi::mpi {
namespace {

[[noreturn]] void fail_mismatch(const Signature& ours, const Signature& theirs, int other) {
  if (ours.kind != theirs.kind) {
    fail(MPI_ERR_OTHER, "rank ", other, " called ", name_of(theirs.kind),
         " at this point; all ranks must call a communicator's collectives in the same order");
  }
  if (ours.root != theirs.root) {
    fail(MPI_ERR_ROOT, "root is ", ours.root, ", but rank ", other, " passed ", theirs.root);
  }
  if (ours.op != theirs.op) {
    fail(MPI_ERR_OP, "op is ", op_name(ours.op), ", but rank ", other, " passed ", op_name(theirs.op));
  }
  fail(MPI_ERR_TRUNCATE, "count and datatype make ", ours.bytes, " bytes, but on rank ", other, " they make ",
       theirs.bytes);
}

// In the root's group of an intercommunicator, only the root's arguments mean anything.
Signature shared_part(const Signature& signature) {
  return signature.root >= 0 ? signature : Signature{signature.kind, MPI_PROC_NULL};
}

bool is_scan(CollectiveKind kind) { return kind == CollectiveKind::kScan || kind == CollectiveKind::kExscan; }

bool flows_from_root(CollectiveKind kind) {
  return kind == CollectiveKind::kBcast || kind == CollectiveKind::kScatter;
}

}  // namespace

Collective::Collective(Runtime& runtime, Party party, const Signature& signature, Seats seats)
    : runtime_(runtime),
      group_(party.comm.group),
      remote_(party.across ? party.comm.remote : nullptr),
      signature_(signature),
      key_{party.comm.context, static_cast<int32_t>(party.comm.collectives++)},
      meeting_(party.comm.meetings.join(shared_part(signature), group_->rank(), seats == Seats::kYes)) {
  if (meeting().signature != shared_part(signature)) {
    fail_mismatch(signature, meeting().signature, meeting().opened_by);
  }
  store().retain(meeting_);
  party.comm.latest_collective = signature;
  if (trace::Recorder* recorder = runtime.client.recorder();
      recorder != nullptr && !is_scan(signature.kind) && (is_root() || !flows_from_root(signature.kind)))
    recorder->calls().join(name_in_trace());
}

Collective::~Collective() {
  if (listening_) runtime_.mailroom.stop_listening(key_);
  store().release(meeting_);
}

bool Collective::is_root() const { return signature_.root == (across() ? MPI_ROOT : group().rank()); }

// The communicators of one split share their context.
trace::CollectiveName Collective::name_in_trace() const {
  const auto leader = static_cast<uint64_t>(std::min(group().world_rank(0), peers().world_rank(0)));
  return {(key_.context * 0x9e3779b97f4a7c15U >> 32U) + leader, static_cast<uint32_t>(key_.within)};
}

// A rank of a scan needs only those below it, so each passes the scan on to the next.
void Collective::leave_in_trace(trace::CallLog& calls) const {
  const trace::CollectiveName name = name_in_trace();
  const auto link_to = [&](int rank) {
    return trace::CollectiveName{name.communicator + (static_cast<uint64_t>(rank) << 34U), name.number};
  };
  if (is_scan(signature_.kind)) {
    if (group().rank() > 0) calls.leave(link_to(group().rank()));
    calls.join(link_to(group().rank() + 1));
  } else if (!has_root(signature_.kind) || is_root() != flows_from_root(signature_.kind)) {
    calls.leave(name);
  }
}

void Collective::end_superstep() {
  Client& client = runtime_.client;
  if (group().size() == client.config().shape.ranks && signature_.kind != CollectiveKind::kFinalize &&
      !std::exchange(has_ended_superstep_, true))
    client.end_superstep();
}

uint64_t Collective::needed() {
  const uint64_t count = failure_ ? 0 : missing();
  if (count == 0 && !failure_) end_superstep();
  return count;
}

void Collective::finish(MPI_Status* status) {
  set_empty_status(status);
  if (failure_) throw Error(*failure_);
  if (trace::Recorder* recorder = runtime_.client.recorder()) leave_in_trace(recorder->calls());
  complete();
  end_superstep();
  if (has_ended_superstep_) runtime_.client.leave_collective();
}

void Collective::listen() {
  listening_ = true;
  runtime_.mailroom.listen(key_, *this);
}

void Collective::on_message(Ref message) {
  const MessageHeader header = store().at<Envelope>(message).header;
  const auto kind = static_cast<CollectiveKind>(header.kind);
  if (failure_) return release_message(store(), message);
  try {
    if (kind != signature_.kind) {
      release_message(store(), message);
      fail(MPI_ERR_OTHER, "another rank called ", name_of(kind),
           " at this point; all ranks must call a communicator's collectives in the same order");
    }
    receive(header.source, message);
  } catch (const Error& error) {
    failure_ = error;
  }
}

MessageHeader Collective::header_to(const Group& to, int rank, int source) const {
  MessageHeader header{};
  header.context = key_.context;
  header.destination = to.world_rank(rank);
  header.source = source;
  header.tag = key_.within;
  header.kind = static_cast<uint8_t>(signature_.kind);
  return header;
}

void Collective::send(const Group& to, int rank, int source, Blob blob, Urgent urgent) {
  MessageHeader header = header_to(to, rank, source);
  header.bytes = blob.size();
  header.urgent = urgent == Urgent::kYes;
  const Ref message =
      blob.size() == 0 ? make_message(store(), header) : wrap_payload(store(), header, blob.payload());
  blob = {};  // The receiver may overwrite the payload if it holds the only reference.
  runtime_.client.post(message);
}

void Collective::send(int peer, int source, const Buffer& data) {
  runtime_.post(header_to(peers(), peer, source), data);
}

// A taker sets `waiting` and then reads `published`; we do the reverse, so one of us sees the other.
void Collective::publish(Blob result, int takers) {
  if (takers == 0) return;
  Meeting& record = meeting();
  if (result.payload() != Payload{} && takers > 1)
    store().retain(result.payload(), static_cast<uint32_t>(takers - 1));
  record.result = result.leak();
  record.published = true;
  const int first_rank = runtime_.client.config().first_rank();
  for (int index = 0, members = group().local_size(); index < members; ++index) {
    if (!record.seat(index).waiting.load()) continue;
    runtime_.client.segment().notify(group().world_rank(group().member(group().node(), index)) - first_rank);
  }
}

void Collective::expect_size(const Blob& blob, uint64_t bytes) {
  if (blob.size() != bytes) {
    fail(MPI_ERR_TRUNCATE, "count and datatype make ", bytes, " bytes, but on another rank they make ",
         blob.size());
  }
}

void run_collective(Runtime& runtime, CallSite site, Request& collective) {
  // A rank that is about to wait lets the receivers run anyway, and must not lose its slot twice.
  const bool must_yield = runtime.store().should_yield() && collective.needed() == 0;
  runtime.wait(
      site, true, [&] { return collective.needed(); }, [&] { collective.before_blocking(); },
      [&] { return collective.awaited(); });
  collective.finish(nullptr);
  if (must_yield) runtime.yield(site);
}

void run_collective(Runtime& runtime, CallSite site, std::unique_ptr<Request> collective) {
  run_collective(runtime, site, *collective);
}

}  // namespace bdmpi::mpi
