// What a rank answers when its master asks what it waits for. Plain data, which also travels between masters.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace bdmpi {

template <size_t kCapacity>
class ShortText {
 public:
  // Cuts what does not fit. A control character, which could forge a line, becomes '?'.
  ShortText& operator=(std::string_view text) {
    text = text.substr(0, kCapacity);
    chars_ = {};
    for (size_t at = 0; at < text.size(); ++at) {
      const auto byte = static_cast<unsigned char>(text[at]);
      chars_[at] = byte < ' ' || byte == 0x7f ? '?' : text[at];
    }
    return *this;
  }

  std::string text() const {
    const std::string_view all(chars_.data(), kCapacity);
    return std::string(all.substr(0, all.find('\0')));
  }

  bool operator==(const ShortText&) const = default;

 private:
  std::array<char, kCapacity> chars_{};
};

// How far a rank has come in a communicator's collectives.
struct CollectivePosition {
  uint64_t context = 0;  // Zero in an unused entry.
  uint32_t begun = 0;
  ShortText<68> latest;  // The call, with what all members must pass alike.
};

struct WaitReport {
  enum Kind : uint8_t { kOther, kMessage, kReceipt, kCollective };
  static constexpr int32_t kAny = -1;

  // The rank had taken this many arrivals, and they did not end its wait.
  uint64_t arrivals = 0;
  uint64_t turns = 0;
  uint64_t empty_polls = 0;
  uint8_t polling = 0;
  uint8_t threaded = 0;  // Another of its threads might yet call MPI.

  // The first thing that it lacks. `peer` is a world rank.
  Kind kind = kOther;
  int32_t peer = kAny;
  int32_t tag = kAny;
  int32_t unmatched_tag = kAny;  // Of a message that it holds from that peer.
  uint32_t other_requests = 0;
  ShortText<40> call;
  ShortText<64> comm;
  CollectivePosition collective;

  std::array<CollectivePosition, 6> positions;  // In the world, and in its newest communicators.
};

// As "MPI_Recv from PEER with tag 7 on MPI_COMM_WORLD". `peer` stands for a single rank.
std::string describe(const WaitReport& report, const std::string& peer);

// In the segment. The master raises `asked`; the rank writes the report, and then copies the number that it
// saw to `answered`. So the report is the master's to read while the two are equal.
struct Inquiry {
  std::atomic<uint32_t> asked;
  std::atomic<uint32_t> answered;
  WaitReport report;

  // The job was asked to end, and then no rank could go on. A rank that has failed its wait for that says so.
  std::atomic<bool> is_hopeless;
  std::atomic<bool> gave_up;
};

}  // namespace bdmpi
