#include "libbdmpi/mpi/collective/blob.hpp"

#include "common/store/envelope.hpp"
#include "common/store/layout.hpp"
#include "libbdmpi/node/ended_loans.hpp"

namespace bdmpi::mpi {

Blob::Blob(MessageStore& store, const Buffer& data) : Blob(store, data.bytes()) { write(0, data); }

Blob Blob::from_message(MessageStore& store, Ref message) {
  auto& envelope = store.at<Envelope>(message);
  Blob blob;
  if (envelope.payload != Payload{}) {
    store.retain(envelope.payload);
    blob = Blob(store, Raw{envelope.payload, envelope.header.bytes});
  } else if (envelope.header.bytes != 0) {
    blob = Blob(store, envelope.header.bytes);
    blob.write(0, envelope.inline_data(), blob.size());
  }
  release_message(store, message);
  return blob;
}

Blob Blob::share() const {
  if (raw_.payload == Payload{}) return {};
  store_->retain(raw_.payload);
  return {*store_, raw_};
}

void Blob::read(uint64_t offset, const Buffer& into) const {
  into.unpack(into.bytes(),
              [&](uint64_t at, std::byte* to, uint64_t bytes) { read(offset + at, to, bytes); });
}

void Blob::deliver(uint64_t offset, const Buffer& into) const {
  const bool large = into.bytes() >= kSpillExtentBytes && into.type->contiguous();
  const std::optional<MessageStore::Place> place = large ? store_->place_to_map(raw_.payload) : std::nullopt;
  if (!place) return read(offset, into);
  const std::span buffer(into.base, into.bytes());
  const std::span mapped =
      heap::borrow(buffer, {place->fd, place->offset + offset, static_cast<uint64_t>(raw_.payload)});
  if (!mapped.empty()) store_->retain_mapped(raw_.payload);
  release_ended_loans(*store_);
  if (mapped.empty()) return read(offset, into);
  const auto head = static_cast<uint64_t>(mapped.data() - buffer.data());
  const uint64_t tail = head + mapped.size();
  read(offset, buffer.data(), head);
  read(offset + tail, buffer.data() + tail, buffer.size() - tail);
}

void Blob::write(uint64_t offset, const Buffer& from) {
  from.pack([&](uint64_t at, const std::byte* data, uint64_t bytes) { write(offset + at, data, bytes); });
}

}  // namespace bdmpi::mpi
