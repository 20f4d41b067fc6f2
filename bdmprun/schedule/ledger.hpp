// What each rank is charged against the node's budget. A rank that is not admitted cannot run, so it is
// charged what it holds. An admitted one may run at any moment, so it is charged all that it may touch.
#pragma once

#include <deque>
#include <span>

#include "bdmprun/schedule/machine.hpp"
#include "bdmprun/schedule/patience.hpp"

namespace bdmpi {

struct NodeSettings {
  int ranks = 1;
  int slots = 1;
  uint64_t budget = 0;
  uint64_t message_memory = 0;
  bool measure_always = false;  // For `held`, even while the job fits.
  Duration full_step_every{};   // While it fits and the slots are busy, the steps between are short ones.
};

class Ledger {
 public:
  struct Rank : RankStatus, RankMemory {
    int index = 0;
    uint64_t allowed = 0;
    uint64_t loading = 0;
    std::optional<Order> order;
    Instant ordered_at;
    bool missed_order = false;  // Its last, which it would have seen had it been waiting for room.
    Instant granted_at;
    int futile_orders = 0;            // In a row.
    int orders_for_last_pages = 0;    // Likewise, within a turn or a wait.
    Instant no_order_before;          // An order came to nothing. A waiting rank's next turn ends this too.
    bool stale = false;               // It has run since it was measured.
    bool told_to_map_less = false;    // Since it last ran.
    bool grows_without_slot = false;  // One of its threads has asked for memory since it lost its admission.
    uint32_t growth_settled = 0;
    Patience patience;
    Instant since;  // When it became blocked or ready.
    uint64_t ready_at_turn = 0;
    uint64_t read_ahead = 0;   // For its next or current turn.
    uint64_t load_ticket = 0;  // Orders the ranks that are being read in.
    Duration wait{};           // Until it runs, at a guess, in a rank's CPU time.

    // The turn for which it was last admitted.
    std::optional<Instant> running_since;
    RankMemory at_admission;
    uint64_t allowed_at_admission = 0;
    uint64_t held_after_turn = 0;

    bool has_plan() const { return to_read() + read_ahead > 0; }
    uint64_t to_read() const { return missing + to_fetch; }
    uint64_t incoming() const { return loading + (order ? order->fetch : 0); }
  };

  // The least budget with which the job can run.
  static uint64_t least_budget(const NodeSettings& settings, uint64_t fixed);

  Ledger(const NodeSettings& settings, Machine& machine);

  // Brings all entries up to date. Running ranks are measured only with `tick`.
  void update(Instant now, bool tick);

  // The same for the node's own memory and these ranks. False if the spill cache has changed.
  bool update_only(Instant now, std::span<const int> ranks);

  std::span<Rank> ranks() { return ranks_; }
  const NodeSettings& settings() const { return settings_; }
  const NodeMemory& node() const { return node_; }
  Instant now() const { return now_; }
  uint64_t turns() const { return turns_; }
  Duration usual_turn() const;
  bool is_paging() const { return paging_; }
  bool is_tight() const { return paging_ || was_over_budget_; }

  uint64_t held() const;
  uint64_t charged() const { return charged_; }
  uint64_t room() const { return excess(settings_.budget, charged_); }
  uint64_t overdraft() const { return excess(charged_, settings_.budget); }

  // What must still be freed, beyond the orders that are under way, to have room for `bytes`.
  uint64_t shortfall(uint64_t bytes) const { return excess(charged_ + bytes, settings_.budget + freeing_); }
  bool is_freeing() const { return freeing_ != 0; }

  // For a rank that waits for room.
  bool is_worth_waiting(Rank& rank) const { return rank.patience.lasts({steps_, orders_done_, charged_}); }

  uint64_t cost_of_allowing(const Rank& rank, uint64_t allowance) const;
  uint64_t admission_cost(const Rank& rank) const;
  uint64_t evictable(const Rank& rank) const;
  uint64_t anonymous_limit(const Rank& rank) const;
  uint64_t spill_limit() const;

  // What a rank that has no plan is likely to fault in before its first tick, which is too late to make room.
  uint64_t first_faults(const Rank& rank) const;

  // The room to keep free for what the running ranks, and then `next`, are likely to take unannounced.
  uint64_t reserve(const Rank* next) const;

  // These tell the machine too.
  void follow_host();
  void start(Rank& rank);
  void admit(Rank& rank);
  bool revoke(Rank& rank);
  void allow(Rank& rank, uint64_t allowance);
  void withdraw_unused_allowance(Rank& rank);
  void note_growth_without_slot(Rank& rank);
  void load(Rank& rank, uint64_t bytes);
  void give_order(Rank& rank, const Order& order);
  void begin_paging();
  void end_step() { was_over_budget_ = overdraft() != 0; }

  void loaded(Rank& rank, uint64_t bytes);

  // Nothing was `freed` if a running rank did not see the order in time.
  void order_done(Rank& rank, std::optional<uint64_t> freed);

 private:
  // What a turn took beyond its admission.
  struct Growth {
    uint64_t allowance = 0;   // At its peak.
    uint64_t anonymous = 0;   // Touched and kept.
    uint64_t unforeseen = 0;  // File pages that were not read ahead.
  };

  uint64_t charge_with(const Rank& rank, uint64_t allowance) const;
  uint64_t charge(const Rank& rank) const;
  uint64_t convertible(const Rank& rank) const;
  void observe(Rank& rank, bool tick);
  void measure(Rank& rank);
  void end_turn(Rank& rank);
  template <class Change>
  void recharge(Rank& rank, Change change);

  NodeSettings settings_;
  Machine& machine_;
  std::vector<Rank> ranks_;
  std::deque<Growth> recent_growth_;
  NodeMemory node_;
  Instant now_;
  uint64_t charged_ = 0;
  uint64_t freeing_ = 0;
  uint64_t unevictable_ = 0;
  uint64_t turns_ = 0;
  uint64_t steps_ = 0;
  uint64_t orders_done_ = 0;
  uint64_t load_tickets_ = 0;
  uint64_t largest_start_ = 0;
  Duration time_in_turns_{};  // These two fade alike.
  uint64_t turns_timed_ = 0;
  bool paging_ = false;
  bool was_over_budget_ = false;  // At the end of the last step.
};

}  // namespace bdmpi
