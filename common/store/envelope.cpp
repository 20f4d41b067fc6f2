#include "common/store/envelope.hpp"

#include <cstring>
#include <new>
#include <stdexcept>

#include "common/store/store.hpp"

namespace bdmpi {
namespace {

static_assert(sizeof(Envelope) + sizeof(double) <= kCacheLine, "a scalar message is one cache line");

Ref make_envelope(MessageStore& store, const MessageHeader& header, Payload payload, uint64_t inline_bytes) {
  const Ref message = store.allocate(sizeof(Envelope) + inline_bytes);
  new (store.address(message)) Envelope{{}, {}, payload, header};
  return message;
}

Envelope& checked(MessageStore& store, Ref message, uint64_t offset, uint64_t bytes) {
  auto& envelope = store.at<Envelope>(message);
  if (offset > envelope.header.bytes || bytes > envelope.header.bytes - offset) {
    throw std::out_of_range("access past the end of a message of " + format_bytes(envelope.header.bytes));
  }
  return envelope;
}

}  // namespace

Ref make_message(MessageStore& store, const MessageHeader& header) {
  if (header.bytes <= store.inline_limit()) return make_envelope(store, header, Payload{}, header.bytes);
  const Payload payload = store.create(header.bytes);
  try {
    return make_envelope(store, header, payload, 0);
  } catch (...) {
    store.release(payload);
    throw;
  }
}

Ref wrap_payload(MessageStore& store, const MessageHeader& header, Payload payload) {
  const Ref message = make_envelope(store, header, payload, 0);
  if (payload != Payload{}) store.retain(payload);
  return message;
}

void write_message(MessageStore& store, Ref message, uint64_t offset, const void* data, uint64_t bytes) {
  if (bytes == 0) return;
  Envelope& envelope = checked(store, message, offset, bytes);
  if (envelope.payload != Payload{}) return store.write(envelope.payload, offset, data, bytes);
  std::memcpy(envelope.inline_data() + offset, data, bytes);
}

void read_message(MessageStore& store, Ref message, uint64_t offset, void* data, uint64_t bytes) {
  if (bytes == 0) return;
  Envelope& envelope = checked(store, message, offset, bytes);
  if (envelope.payload != Payload{}) return store.read(envelope.payload, offset, data, bytes);
  std::memcpy(data, envelope.inline_data() + offset, bytes);
}

void release_message(MessageStore& store, Ref message) {
  const Payload payload = store.at<Envelope>(message).payload;
  store.release(message);
  if (payload != Payload{}) store.release(payload);
}

}  // namespace bdmpi
