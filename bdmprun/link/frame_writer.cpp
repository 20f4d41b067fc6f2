// Encodes frames.
#include <cstring>

#include "bdmprun/link/frame.hpp"

namespace bdmpi {
namespace {

template <class... Numbers>
std::byte* put(std::byte* at, Numbers... numbers) {
  ((std::memcpy(at, &numbers, sizeof numbers), at += sizeof numbers), ...);
  return at;
}

}  // namespace

void FrameWriter::announce_piece(const MessageHeader* opens, uint32_t bytes) {
  const size_t start = bytes_.size();
  bytes_.resize(start + kPieceHeaderBytes + (opens != nullptr ? kMessageHeaderBytes : 0));
  std::byte* at = put(bytes_.data() + start, bytes, opens != nullptr);
  if (opens == nullptr) return;
  put(at, opens->context, opens->bytes, opens->destination, opens->source, opens->tag, opens->kind,
      opens->urgent, opens->stamped);
}

std::byte* FrameWriter::add_piece(const MessageHeader* opens, uint32_t bytes) {
  announce_piece(opens, bytes);
  const size_t start = bytes_.size();
  bytes_.resize(start + bytes);
  return bytes_.data() + start;
}

void FrameWriter::add_text(std::span<const std::byte> text) {
  bytes_.insert(bytes_.end(), text.begin(), text.end());
}

std::vector<std::byte> FrameWriter::finish(const FrameHeader& header) && {
  put(bytes_.data(), header.kind, header.more, uint16_t{0}, header.credit.granted, header.credit.consumed,
      header.credit.returned);
  return std::move(bytes_);
}

}  // namespace bdmpi
