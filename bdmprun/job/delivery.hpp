// Gives a signal to each of a node's ranks, once, and when the rank is ready for it.
#pragma once

#include <optional>
#include <vector>

#include "bdmprun/job/slaves.hpp"

namespace bdmpi {

// Ranks take turns, so one may have set its handler long before another has started. A rank that does not
// handle a signal is therefore not sent it, but owed it, until `patience` after the signal or its own start.
class Delivery {
 public:
  Delivery(const Slaves& slaves, Segment& segment, Duration patience)
      : slaves_(slaves), segment_(segment), patience_(patience) {}

  // `sent_to_all`: when the slaves got it from the sender, if they did. Returns whether any rank handles it.
  bool deliver(int signal, std::optional<Instant> sent_to_all);

  void cancel(int signal);

  // Pays what is owed. Returns how soon it must be called again.
  std::optional<Duration> step(Instant now);

 private:
  struct Debt {
    int local;
    int signal;
    Instant since;
    std::optional<uint64_t> idle_at_turn = {};  // It had no handler, and has not run since.
  };

  bool any_blocked() const;
  bool is_settled(int local, Instant now) const;
  bool pay(Debt& debt, Instant now);

  const Slaves& slaves_;
  Segment& segment_;
  Duration patience_;
  std::vector<Debt> debts_;
  Instant next_look_;
  Instant held_until_;
};

}  // namespace bdmpi
