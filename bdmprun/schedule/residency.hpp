// Decides which ranks may run and what is read in for them, so that the node keeps to its budget. No I/O: it
// sees and steers the node through `Machine`.
#pragma once

#include "bdmprun/schedule/evictor.hpp"
#include "bdmprun/schedule/ledger.hpp"

namespace bdmpi {

class Residency {
 public:
  using Settings = NodeSettings;

  Residency(const Settings& settings, Machine& machine)
      : machine_(machine), ledger_(settings, machine), evictor_(ledger_, machine) {}

  // Returns how soon it must be called again if nothing happens.
  std::optional<Duration> step(Instant now);

  void loaded(int rank, uint64_t bytes) { ledger_.loaded(entry(rank), bytes); }
  void order_done(int rank, std::optional<uint64_t> freed) { ledger_.order_done(entry(rank), freed); }

  bool paging() const { return ledger_.is_paging(); }
  uint64_t budget() const { return ledger_.settings().budget; }

  // As of the last step: the memory in use, and a rank that was waiting for room or for data.
  uint64_t held() const { return ledger_.held(); }
  struct Stall {
    int rank;
    bool running;  // Otherwise a slot stands idle for it.
  };
  std::optional<Stall> stall() const { return stalled_; }

 private:
  using Rank = Ledger::Rank;

  Rank& entry(int rank) { return ledger_.ranks()[static_cast<size_t>(rank)]; }
  int slots() const { return ledger_.settings().slots; }

  bool short_step(Instant now);
  bool is_starving(const Rank& rank) const;
  void order_queue();
  Duration round_of_turns() const;
  Duration beyond_this_round() const;
  void estimate_waits();
  void serve_growth(Rank& rank);
  void serve_queue();
  bool admit_for_slot(Rank& rank, bool alone);
  bool admit_ahead(Rank& rank);
  uint64_t worth_reading(const Rank& rank) const;
  void read_ahead(Rank& rank, uint64_t bytes);
  bool working_sets_fit(const Rank* another);
  void keep_to_budget();

  Machine& machine_;
  Ledger ledger_;
  Evictor evictor_;
  std::vector<Rank*> queue_;  // Ready but not admitted, in the order in which they should run.
  Instant next_tick_;
  Instant next_full_step_;
  size_t first_unborn_ = 0;
  std::optional<Stall> stalled_;
};

}  // namespace bdmpi
