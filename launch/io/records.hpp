// How masters speak to bdmpiexec through Hydra's stdout, where their words mix with each other's and with
// Hydra's own, and how it speaks to master 0 through Hydra's stdin. A record is written in pieces that a pipe
// keeps whole, each with a header.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace bdmpi {

enum class Channel : uint8_t {
  kStdout,
  kStderr,
  kStarted,           // Every master is up, and heeds signals.
  kStatus,            // The job's exit status, in decimal.
  kInputCredit,       // Master 0 has room for this many more bytes of stdin, in decimal.
  kAlone,             // The master is leaving without the others, so Hydra may never end.
  kGrace,             // A rank handles the request to end, so the job may go on for a while.
  kProgress,          // The progress line.
  kTerminalProgress,  // The same, if stderr is a terminal.
  kProgressEnd,
  kInput,  // These four go to master 0. No record is empty.
  kInputEnd,
  kInputError,  // Why the rest of stdin is lost.
  kSignal,      // Signals::Arrival::packed, in decimal.
  kForeign,     // Text that is not in a record.
};

constexpr bool is_progress(Channel channel) {
  return channel >= Channel::kProgress && channel <= Channel::kProgressEnd;
}

// The pieces of a record, each at most PIPE_BUF bytes. `source` must differ between writers.
std::vector<std::string> encode_record(uint64_t source, Channel channel, std::string_view text);

class RecordDecoder {
 public:
  // `source` is 0 for text that is not in a record.
  using Handler = std::function<void(Channel, std::string_view text, uint64_t source)>;

  explicit RecordDecoder(Handler handler) : handler_(std::move(handler)) {}

  // Takes the stream in parts of any size.
  void feed(std::string_view bytes);

  // The stream has ended: gives up what there is of unfinished output.
  void finish();

 private:
  struct Unfinished {
    Channel channel = Channel::kForeign;
    std::string text;
  };

  Handler handler_;
  std::string buffer_;
  std::unordered_map<uint64_t, Unfinished> unfinished_;
};

}  // namespace bdmpi
