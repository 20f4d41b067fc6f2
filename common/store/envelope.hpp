// A message, as it lies in the store.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "common/store/ref.hpp"

namespace bdmpi {

class MessageStore;

// What crosses the network unchanged. Masters read `destination`, `urgent` and `bytes` alone.
struct MessageHeader {
  uint64_t context;
  uint64_t bytes;
  int32_t destination;  // A world rank.
  int32_t source;
  int32_t tag;
  uint8_t kind;
  bool urgent;           // Wakes the receiver, without a slot, whatever it is waiting for.
  bool stamped = false;  // The data is followed by what the trace needs of it.
};

// A record. The message's bytes are in `payload` if it names one, and else follow the envelope.
struct Envelope {
  std::atomic<Ref> next_in_inbox;
  Ref next_unmatched;  // The receiver's own, so that a queue of unmatched messages costs it no memory.
  Payload payload;
  MessageHeader header;

  std::byte* inline_data() { return reinterpret_cast<std::byte*>(this + 1); }
};

// An envelope with room for header.bytes: inline up to NodeConfig::inline_limit, else in a new payload.
Ref make_message(MessageStore& store, const MessageHeader& header);

// An envelope around the first header.bytes of `payload`, to which it takes a reference of its own.
Ref wrap_payload(MessageStore& store, const MessageHeader& header, Payload payload);

void write_message(MessageStore& store, Ref message, uint64_t offset, const void* data, uint64_t bytes);
void read_message(MessageStore& store, Ref message, uint64_t offset, void* data, uint64_t bytes);

// Releases the envelope and its payload.
void release_message(MessageStore& store, Ref message);

}  // namespace bdmpi
