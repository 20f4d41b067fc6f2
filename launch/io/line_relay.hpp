// Passes the slaves' output on a line at a time, so that lines of different ranks never mix.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "launch/io/event_loop.hpp"
#include "launch/io/output.hpp"
#include "launch/options/options.hpp"

namespace bdmpi {

// While the output has no room the pipes are left unread, which holds the slaves back in turn.
class LineRelay {
 public:
  LineRelay(EventLoop& loop, Output output, LinePrefix prefix);

  // Returns the end that the rank's slave writes to.
  sys::Fd open(int rank, Channel channel);

  // Call after every wake-up. Returns when an unfinished line will have waited long enough.
  std::optional<Duration> step();

  // For when the writers have ended: passes on what is left. False if the output ran out of room first.
  bool drain();

 private:
  using Key = std::pair<int, Channel>;  // Rank and channel.
  struct Source {
    sys::Fd pipe;
    EventLoop::Watch watch;
    std::string held;  // An unfinished line.
    Instant due;       // When it is passed on regardless.
  };
  struct Reminder {
    Instant due;
    Key key;
  };

  bool read(Key key);  // False when the pipe had nothing, and then the source may have been closed.
  void release(Key key, size_t bytes);
  void close(Key key);
  std::string with_prefixes(Key key, std::string_view text);

  EventLoop& loop_;
  Output output_;
  LinePrefix prefix_;
  EventLoop pipes_;  // A loop of their own, so that one call pauses them all.
  EventLoop::Watch pipes_watch_;
  std::map<Key, Source> sources_;
  std::deque<Reminder> reminders_;
  size_t held_bytes_ = 0;
  std::array<std::optional<int>, 2> open_line_;  // By channel: the rank whose prefixed line has no end yet.
};

}  // namespace bdmpi
