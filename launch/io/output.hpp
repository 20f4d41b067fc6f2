// This process's stdout and stderr, behind a queue, so that a slow reader never stalls the event loop.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "launch/io/records.hpp"

namespace bdmpi {

// A handle: copies share one queue, which a thread writes out for the life of the process. A thread is
// needed because O_NONBLOCK would also affect the other users of the same terminal or pipe. Thread-safe.
class Output {
 public:
  enum class Form : uint8_t {
    kPlain,    // Only kStdout, kStderr and the progress line are written.
    kRecords,  // Every channel goes to stdout, for bdmpiexec to decode.
  };

  explicit Output(Form form);

  Form form() const;

  // Never blocks, and never splits `text`. Bulk writers ask `has_room` first.
  void write(Channel channel, std::string_view text) const;

  // Writes to stderr, first ending any line that a rank has left open there.
  void say(std::string_view lines) const;

  // After either says no, `bell` becomes readable when it is worth asking again.
  bool has_room() const;
  bool flushed() const;

  // Blocks until all is written or the time is up.
  void flush_within(std::chrono::milliseconds limit) const;

  // The errno of the first write that failed, or 0. It rings the bell; that stream is dropped from then on.
  int error() const;

  int bell() const;
  void clear_bell() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace bdmpi
