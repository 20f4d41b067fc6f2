#include "launch/io/records.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

namespace bdmpi {
namespace {

// Hydra writes only text, so a zero byte is where a piece may begin.
constexpr std::array<char, 4> kMagic{'\0', 'B', 'D', '\1'};

struct Header {
  std::array<char, 4> magic;
  Channel channel;
  uint8_t last;
  uint16_t bytes;
  uint64_t source;
};

constexpr size_t kPieceBytes = PIPE_BUF - sizeof(Header);

}  // namespace

std::vector<std::string> encode_record(uint64_t source, Channel channel, std::string_view text) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, kPieceBytes);
    text.remove_prefix(part.size());
    const Header header{kMagic, channel, static_cast<uint8_t>(text.empty()),
                        static_cast<uint16_t>(part.size()), source};
    pieces.emplace_back(reinterpret_cast<const char*>(&header), sizeof(header)).append(part);
  }
  return pieces;
}

void RecordDecoder::feed(std::string_view bytes) {
  buffer_ += bytes;
  std::string_view rest = buffer_;
  while (!rest.empty()) {
    Header header{};
    if (rest.front() == kMagic.front()) {
      if (rest.size() < sizeof(header)) break;
      std::memcpy(&header, rest.data(), sizeof(header));
    }
    if (header.magic != kMagic) {
      const std::string_view foreign = rest.substr(0, rest.find(kMagic.front(), 1));
      handler_(Channel::kForeign, foreign, 0);
      rest.remove_prefix(foreign.size());
      continue;
    }
    if (rest.size() < sizeof(header) + header.bytes) break;
    Unfinished& record = unfinished_[header.source];
    record.channel = header.channel;
    record.text += rest.substr(sizeof(header), header.bytes);
    rest.remove_prefix(sizeof(header) + header.bytes);
    if (header.last == 0) continue;
    handler_(record.channel, record.text, header.source);
    unfinished_.erase(header.source);
  }
  buffer_.erase(0, buffer_.size() - rest.size());
}

void RecordDecoder::finish() {
  for (const auto& [source, record] : unfinished_) handler_(record.channel, record.text, source);
  unfinished_.clear();
}

}  // namespace bdmpi
