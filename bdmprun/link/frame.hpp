// The frames that masters exchange. docs/messages.md gives the format.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "common/store/envelope.hpp"

namespace bdmpi {

static_assert(std::endian::native == std::endian::little, "numbers are copied into frames as they are");

enum class FrameKind : uint8_t { kData = 1, kNote = 2, kCredit = 3, kBulk = 4 };

// Flow control, in bytes of data frames. Any frame can carry it.
struct CreditUpdate {
  uint32_t granted = 0;   // The other end may send this much more.
  uint32_t consumed = 0;  // This much more of what it sent has been stored.
  uint32_t returned = 0;  // This end will not use this much of its credit.
};

struct FrameHeader {
  FrameKind kind = FrameKind::kCredit;
  bool more = false;  // Data: more is waiting to be sent. Note: it continues in the next note frame.
  CreditUpdate credit;
};

inline constexpr size_t kFrameHeaderBytes = 16;
inline constexpr size_t kPieceHeaderBytes = 5;
inline constexpr size_t kMessageHeaderBytes = 31;

class FrameWriter {
 public:
  FrameWriter() : bytes_(kFrameHeaderBytes) {}

  size_t size() const { return bytes_.size(); }

  // Adds a piece to a data frame, and returns where its bytes go. `opens` is null if it continues a message.
  std::byte* add_piece(const MessageHeader* opens, uint32_t bytes);
  // The one piece of a bulk frame, whose bytes follow as a body.
  void announce_piece(const MessageHeader* opens, uint32_t bytes);
  void add_text(std::span<const std::byte> text);

  std::vector<std::byte> finish(const FrameHeader& header) &&;

 private:
  std::vector<std::byte> bytes_;
};

class MalformedFrame : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Piece {
  std::optional<MessageHeader> opens;
  std::span<const std::byte> bytes;  // Empty in a bulk frame.
  uint32_t length = 0;
};

// Takes any bytes, which must outlive it, and throws MalformedFrame at the first fault. It checks all that
// can be told from one frame, and allocates nothing.
class FrameDecoder {
 public:
  explicit FrameDecoder(std::span<const std::byte> frame);

  const FrameHeader& header() const { return header_; }

  // Of a note frame.
  std::span<const std::byte> text() const { return rest_; }

  // Of a data or bulk frame; nothing after the last.
  std::optional<Piece> next_piece();

 private:
  std::span<const std::byte> take(size_t bytes);
  template <class Number>
  Number number();
  bool flag();
  MessageHeader message_header();

  std::span<const std::byte> rest_;
  FrameHeader header_;
  bool first_piece_ = true;
};

}  // namespace bdmpi
