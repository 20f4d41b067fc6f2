#include "libbdmpi/mpi/shared_file_offset.hpp"

#include "libbdmpi/mpi/collective/blocks.hpp"

namespace bdmpi::mpi {
namespace {

constexpr uint8_t kSharedFileOffsetKind = 0xe1;

// Set in the context, which keeps the messages apart from those of the file's collectives.
constexpr uint64_t kChannel = uint64_t{1} << 61U;

}  // namespace

SharedFileOffset::SharedFileOffset(Runtime& runtime, const Comm& comm) : runtime_(runtime), comm_(comm) {
  runtime_.mailroom.listen({comm_.context | kChannel, 0}, *this);
}

SharedFileOffset::~SharedFileOffset() { runtime_.mailroom.stop_listening({comm_.context | kChannel, 0}); }

uint64_t SharedFileOffset::fetch_add(CallSite site, uint64_t bytes) {
  const Note request{++last_ticket_, origin_, bytes};
  if (comm_.group->rank() == 0) {
    runtime_.progress();
    return serve(request);
  }
  send(0, request);
  runtime_.wait_until(site, [&]() -> uint64_t { return answers_.contains(request.ticket) ? 0 : 1; });
  return answers_.extract(request.ticket).mapped();
}

uint64_t SharedFileOffset::serve(const Note& request) {
  if (request.origin.resets > current_.resets) current_ = request.origin;
  return std::exchange(current_.bytes, current_.bytes + request.bytes);
}

void SharedFileOffset::on_message(Ref message) {
  const int source = runtime_.store().at<Envelope>(message).header.source;
  Note note{};
  runtime_.deliver(message, bytes_of(&note));
  if (source == 0) {
    answers_[note.ticket] = note.bytes;
  } else {
    send(source, {note.ticket, {}, serve(note)});
  }
}

void SharedFileOffset::send(int rank, Note note) {
  MessageHeader header{};
  header.context = comm_.context | kChannel;
  header.destination = comm_.group->world_rank(rank);
  header.source = comm_.group->rank();
  header.kind = kSharedFileOffsetKind;
  header.urgent = rank == 0;
  runtime_.post(header, bytes_of(&note));
}

}  // namespace bdmpi::mpi
