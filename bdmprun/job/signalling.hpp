// What a job does about SIGTERM, SIGINT, SIGUSR1 and SIGUSR2, whichever of its processes were sent them.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string_view>

#include "bdmprun/job/delivery.hpp"
#include "launch/process/signal_merger.hpp"
#include "launch/process/signals.hpp"
#include "launch/process/witness.hpp"

namespace bdmpi {

// Every master tells master 0 of a signal. Master 0 counts it once and has every node deliver it, and each
// answers whether a rank handles it. If none does, the job ends, or for SIGUSR1 says what its ranks are
// doing.
class Signalling {
 public:
  struct Handlers {
    std::function<void(int node, std::string_view note)> send;
    std::function<void(const Failure&)> end;
    std::function<void()> inquire;
    std::function<void()> grace_began;  // A rank here handles a request to end.
  };

  static bool owns(std::string_view note) { return note.starts_with(kMark); }

  Signalling(EventLoop& loop, Segment& segment, Slaves& slaves, Witness& witness, std::chrono::seconds grace,
             Handlers handlers);

  // This master has been sent a signal.
  void heard(const Signals::Arrival& arrival);

  // Call as soon as a slave has started, since it has missed what was sent before.
  void slave_started(int local);

  // Throws std::runtime_error if the note is malformed.
  void receive(int from, std::string_view note);

  // Call after every wake-up. Returns how soon it must be called again.
  std::optional<Duration> step(Instant now);

  // The signal that the job is ending for, once the grace period has begun.
  std::optional<int> ending_for() const { return ending_for_; }

 private:
  static constexpr char kMark = 's';

  enum class Kind : uint8_t { kHeard, kHandled, kUnhandled, kDeliver, kCancel };
  struct Note {
    char mark = kMark;
    Kind kind = Kind::kHeard;
    uint16_t signal = 0;
    uint32_t serial = 0;
  };
  struct Order {
    Note note;
    Instant due;
  };
  struct Vote {
    int signal;
    int missing;
    Instant due;
  };

  void tell(int node, Kind kind, int signal, uint32_t serial = 0);
  void handle(int from, const Note& note);
  void request(int signal, int way);
  void conclude_unhandled(int signal);
  void expect(int signal, Instant now);
  void begin_grace(int signal, Instant now);
  void hear_witness(Instant no_later_than);
  void carry_out(const Note& order, Instant now);

  int node_;
  int nodes_;
  Slaves& slaves_;
  Witness& witness_;
  std::chrono::seconds grace_;
  Handlers handlers_;
  Delivery delivery_;
  EventLoop::Watch witness_watch_;
  std::map<int, std::deque<Instant>> witnessed_;  // By signal; those that no order has been matched with.
  std::map<int, Instant> unreported_since_;       // By signal; the witness had it then.
  std::deque<Order> orders_;
  std::optional<int> ending_for_;
  std::optional<Instant> deadline_;

  // Master 0's.
  SignalMerger merger_;
  bool interrupted_ = false;
  uint32_t serial_ = 0;
  std::map<uint32_t, Vote> votes_;  // Until a node has a handler, or all have answered.
};

}  // namespace bdmpi
