// Synchronous sends. The data is buffered like any other; only the request waits, for a receipt.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "common/store/envelope.hpp"
#include "libbdmpi/mpi/buffer.hpp"
#include "libbdmpi/mpi/request.hpp"
#include "libbdmpi/trace/paths.hpp"

namespace bdmpi::mpi {

class Runtime;

// Values of MessageHeader::kind. All others go to the mailroom.
inline constexpr uint8_t kPointToPoint = 0;
inline constexpr uint8_t kSynchronous = 0xf0;  // A Ticket comes last.
inline constexpr uint8_t kRecall = 0xf1;       // A Ticket: drop that message if it is still unmatched.
inline constexpr uint8_t kReceived = 0xf2;     // The two receipts. The context is the ticket's number.
inline constexpr uint8_t kRecalled = 0xf3;

struct Ticket {
  int64_t sender;  // A world rank.
  uint64_t number;
};

// The program's part of a point-to-point message.
inline uint64_t data_bytes(const MessageHeader& header) {
  return header.bytes - (header.kind == kSynchronous ? sizeof(Ticket) : 0) -
         (header.stamped ? sizeof(trace::Stamp) : 0);
}

class SynchronousSend final : public Request {
 public:
  SynchronousSend(Runtime& runtime, const MessageHeader& header, const Buffer& data,
                  std::span<const std::byte> stamp);
  ~SynchronousSend() override;

  uint64_t needed() override { return receipt_ == 0 ? 1 : 0; }
  Awaited awaited() override {
    return {WaitReport::kReceipt, header_.context, header_.destination, header_.tag};
  }
  void cancel() override;
  void finish(MPI_Status* status) override;

 private:
  friend class Receipts;

  Runtime& runtime_;
  MessageHeader header_;
  Ticket ticket_;
  uint64_t calls_when_sent_ = 0;  // For a trace.
  uint8_t receipt_ = 0;
};

// A rank's side of the protocol, both as sender and as receiver. No call needs a slot.
class Receipts {
 public:
  explicit Receipts(Runtime& runtime) : runtime_(runtime) {}

  // Takes over a message of one of the four kinds above.
  void arrive(Ref message);

  // A receive has been given this point-to-point message.
  void matched(Ref message);

 private:
  friend class SynchronousSend;

  Ticket ticket_of(Ref message);
  void recall(Ref request);
  void send_receipt(const Ticket& ticket, uint8_t kind);

  Runtime& runtime_;
  std::unordered_map<uint64_t, SynchronousSend*> awaited_;
  uint64_t last_number_ = 0;
};

}  // namespace bdmpi::mpi
