// Decodes frames, trusting nothing in them.
#include <cstring>
#include <utility>

#include "bdmprun/link/frame.hpp"

namespace bdmpi {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw MalformedFrame(fault);
}

bool has_pieces(FrameKind kind) { return kind == FrameKind::kData || kind == FrameKind::kBulk; }

}  // namespace

std::span<const std::byte> FrameDecoder::take(size_t bytes) {
  require(bytes <= rest_.size(), "it is cut short");
  return std::exchange(rest_, rest_.subspan(bytes)).first(bytes);
}

template <class Number>
Number FrameDecoder::number() {
  Number value{};
  std::memcpy(&value, take(sizeof value).data(), sizeof value);
  return value;
}

bool FrameDecoder::flag() {
  const auto value = number<uint8_t>();
  require(value <= 1, "a flag is neither 0 nor 1");
  return value == 1;
}

FrameDecoder::FrameDecoder(std::span<const std::byte> frame) : rest_(frame) {
  header_.kind = number<FrameKind>();
  require(header_.kind >= FrameKind::kData && header_.kind <= FrameKind::kBulk, "its kind is unknown");
  header_.more = flag();
  require(number<uint16_t>() == 0, "its reserved bytes are not zero");
  header_.credit = {number<uint32_t>(), number<uint32_t>(), number<uint32_t>()};
  require(header_.kind != FrameKind::kCredit || (rest_.empty() && !header_.more),
          "a credit frame has a body");
  require(!has_pieces(header_.kind) || !rest_.empty(), "a data frame is empty");
}

MessageHeader FrameDecoder::message_header() {
  return {.context = number<uint64_t>(),
          .bytes = number<uint64_t>(),
          .destination = number<int32_t>(),
          .source = number<int32_t>(),
          .tag = number<int32_t>(),
          .kind = number<uint8_t>(),
          .urgent = flag(),
          .stamped = flag()};
}

std::optional<Piece> FrameDecoder::next_piece() {
  if (!has_pieces(header_.kind) || rest_.empty()) return std::nullopt;
  Piece piece;
  const auto bytes = number<uint32_t>();
  if (flag()) piece.opens = message_header();
  piece.length = bytes;
  if (header_.kind == FrameKind::kBulk) {
    require(bytes != 0 && rest_.empty(), "a bulk frame does not announce one body");
  } else {
    piece.bytes = take(bytes);
  }
  if (piece.opens) {
    require(bytes <= piece.opens->bytes, "a piece is longer than its message");
    require(bytes == piece.opens->bytes || rest_.empty(), "a piece follows an unfinished message");
  } else {
    require(first_piece_ && bytes != 0, "a piece continues nothing");
  }
  first_piece_ = false;
  return piece;
}

}  // namespace bdmpi
