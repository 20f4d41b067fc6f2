#include "libbdmpi/mpi/synchronous.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

// The message is urgent, because its receiver may be asleep in a wait for something else.
SynchronousSend::SynchronousSend(Runtime& runtime, const MessageHeader& header, const Buffer& data,
                                 std::span<const std::byte> stamp)
    : runtime_(runtime), header_(header), ticket_{runtime.client.rank(), ++runtime.receipts.last_number_} {
  header_.kind = kSynchronous;
  header_.urgent = true;
  if (trace::Recorder* recorder = runtime.client.recorder()) calls_when_sent_ = recorder->calls().written();
  std::array<std::byte, sizeof(trace::Stamp) + sizeof(Ticket)> trailer{};
  std::memcpy(std::ranges::copy(stamp, trailer.data()).out, &ticket_, sizeof ticket_);
  runtime.post(header_, data, std::span(trailer).first(stamp.size() + sizeof ticket_));
  runtime.receipts.awaited_.emplace(ticket_.number, this);
}

SynchronousSend::~SynchronousSend() { runtime_.receipts.awaited_.erase(ticket_.number); }

// Messages between two ranks keep their order, so the recall comes after what it names.
void SynchronousSend::cancel() {
  if (receipt_ != 0) return;
  MessageHeader recall = header_;
  recall.kind = kRecall;
  recall.stamped = false;
  runtime_.post(recall, Buffer{}, std::as_bytes(std::span(&ticket_, 1)));
}

void SynchronousSend::finish(MPI_Status* status) {
  set_empty_status(status);
  set_cancelled(status, receipt_ == kRecalled);
  if (trace::Recorder* recorder = runtime_.client.recorder(); recorder != nullptr && receipt_ == kReceived)
    recorder->calls().got_receipt(header_.destination, calls_when_sent_);
}

void Receipts::arrive(Ref message) {
  const MessageHeader header = runtime_.store().at<Envelope>(message).header;
  if (header.kind == kSynchronous) {
    if (runtime_.matcher.arrive(message)) matched(message);
    return;
  }
  if (header.kind == kRecall) {
    recall(message);
  } else if (const auto send = awaited_.find(header.context); send != awaited_.end()) {
    send->second->receipt_ = header.kind;
  }
  release_message(runtime_.store(), message);
}

void Receipts::matched(Ref message) {
  if (runtime_.store().at<Envelope>(message).header.kind != kSynchronous) return;
  send_receipt(ticket_of(message), kReceived);
}

Ticket Receipts::ticket_of(Ref message) {
  Ticket ticket{};
  const uint64_t bytes = runtime_.store().at<Envelope>(message).header.bytes;
  read_message(runtime_.store(), message, bytes - sizeof ticket, &ticket, sizeof ticket);
  return ticket;
}

// A message that is no longer queued has been matched, and gets the other receipt.
void Receipts::recall(Ref request) {
  MessageStore& store = runtime_.store();
  const MessageHeader header = store.at<Envelope>(request).header;
  const Ticket ticket = ticket_of(request);
  const Ref message = runtime_.matcher.take_if({header.context, header.source}, [&](Ref queued) {
    return store.at<Envelope>(queued).header.kind == kSynchronous &&
           ticket_of(queued).number == ticket.number;
  });
  if (message == Ref{}) return;
  release_message(store, message);
  send_receipt(ticket, kRecalled);
}

void Receipts::send_receipt(const Ticket& ticket, uint8_t kind) {
  MessageHeader header{};
  header.context = ticket.number;
  header.destination = static_cast<int>(ticket.sender);
  header.kind = kind;
  runtime_.post(header, Buffer{});
}

}  // namespace bdmpi::mpi
