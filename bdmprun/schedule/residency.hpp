// Decides which ranks may run and whose memory stays in, so that the node keeps to its budget. No I/O: it
// sees and steers the node through `Machine`.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "common/units.hpp"

namespace bdmpi {

// What can be read from the segment at no cost.
struct RankStatus {
  enum State : uint8_t { kBlocked, kReady, kRunning, kDone } state = kReady;
  bool admitted = false;
  bool polling = false;
  bool lent = false;
  bool unborn = true;
  bool claimed = false;
  bool has_file = false;
  uint64_t turns = 0;
  uint32_t grown_without_slot = 0;
  uint64_t mapped = 0;        // Anonymous heap, touched or not.
  uint64_t outside_heap = 0;  // Anonymous memory besides, as the rank has announced it.
  uint64_t at_start = 0;      // What it held before it could ask, if that was much.
  uint64_t wanted = 0;        // The allowance that it is waiting for, if any.
  uint64_t borrows = 0;       // Of its allowance, what it is likely to map from the spill file and not write.
};

// What takes system calls to find out.
struct RankMemory {
  uint64_t anonymous = 0;  // Touched, in the whole process.
  uint64_t cached = 0;     // Its scratch file's part of the page cache.
  uint64_t missing = 0;    // Expected to be touched in its next turn, and not cached.
  uint64_t unplanned = 0;  // Cached, and not expected to be.
  bool moving = false;     // It works through an array a piece a turn.
};

struct NodeMemory {
  uint64_t fixed = 0;  // The master and the segment.
  uint64_t spill_cached = 0;
};

struct Eviction {
  uint64_t cached = 0;
  uint64_t anonymous = 0;
  uint64_t mapped_limit = UINT64_MAX;
};

class Machine {
 public:
  virtual RankStatus status(int rank) = 0;
  virtual std::vector<int> running() = 0;
  virtual RankMemory measure(int rank) = 0;
  virtual NodeMemory measure_node() = 0;

  // The budget from now on, for a node that is about to take `bytes` in all. Nothing if it is fixed.
  virtual std::optional<uint64_t> claim_budget(uint64_t bytes, bool paging) = 0;

  virtual void start(int rank, uint64_t allowance) = 0;
  virtual void admit(int rank) = 0;
  virtual bool revoke(int rank) = 0;  // False when it is running.
  virtual void allow(int rank, uint64_t allowance, uint64_t limit) = 0;
  virtual void answer_growth(int rank, bool granted) = 0;
  virtual void settle_growth(int rank, uint32_t grown_without_slot) = 0;

  // These run in the background, and end in Residency::loaded and Residency::evicted. `load` returns the
  // bytes that it set out to read. Only a rank that is not admitted is evicted, and only a running one
  // trimmed.
  virtual uint64_t load(int rank, uint64_t bytes) = 0;
  virtual void evict(int rank, const Eviction& eviction) = 0;
  virtual void trim(int rank, uint64_t bytes) = 0;

  // Has a running rank convert what it maps beyond its allowance.
  virtual void shrink(int rank) = 0;

  // Has a running rank wait until what it has changed is on disk.
  virtual void hold_to_disk(int rank) = 0;

  // Returns true while it is still bringing the spill file's cache down to the limit.
  virtual bool limit_spill_cache(uint64_t bytes) = 0;
  virtual void announce_paging() = 0;

 protected:
  ~Machine() = default;
};

class Residency {
 public:
  struct Settings {
    int ranks = 1;
    int slots = 1;
    uint64_t budget = 0;
    uint64_t message_memory = 0;
    bool measure_always = false;  // For `held`, even while the job fits.
    Duration full_step_every{};   // While it fits and the slots are busy, the steps between are glances.
  };

  // The least budget with which the job can run.
  static uint64_t least_budget(const Settings& settings, uint64_t fixed);

  Residency(const Settings& settings, Machine& machine);

  // Returns how soon it must be called again if nothing happens.
  std::optional<Duration> step(Instant now);

  void loaded(int rank, uint64_t bytes);
  void evicted(int rank);

  bool paging() const { return paging_; }
  uint64_t budget() const { return settings_.budget; }

  // As of the last step: the memory in use, and a rank that was waiting for room or for data.
  uint64_t held() const;
  struct Stall {
    int rank;
    bool running;  // Otherwise a slot stands idle for it.
  };
  std::optional<Stall> stall() const { return stalled_; }

 private:
  struct Rank : RankStatus, RankMemory {
    int index = 0;
    uint64_t allowed = 0;
    uint64_t loading = 0;
    uint64_t freeing = 0;
    bool evicting = false;
    bool stale = false;     // It has run since it was measured.
    bool spent = false;     // Since it last ran, an order has shown that it can convert no more.
    bool stuck = false;     // Likewise, that its cached pages cannot be dropped.
    bool shrunk = false;    // Likewise, that it has been told to map less.
    bool restless = false;  // One of its threads has asked for memory since it gave up its admission.
    uint32_t growth_settled = 0;
    uint64_t anonymous_asked = 0;
    uint64_t cached_asked = 0;
    std::optional<uint64_t> trim_ceiling;  // During a trim, the most that it may have cached and run freely.
    uint64_t outgrown = 0;                 // During a trim, what it has cached beyond `cached`.
    Eviction to_give;                      // While room is being made.
    Instant last_ran;
    Instant since;  // When it became blocked or ready.
    uint64_t ready_at_turn = 0;
    uint64_t read_ahead = 0;   // For its next or current turn.
    uint64_t load_ticket = 0;  // Orders the ranks that are being read in.

    // The turn for which it was last admitted.
    std::optional<Instant> running_since;
    RankMemory at_admission;
    uint64_t allowed_at_admission = 0;
  };

  // What a turn took beyond its admission.
  struct Growth {
    uint64_t allowance = 0;   // At its peak.
    uint64_t anonymous = 0;   // Touched and kept.
    uint64_t unforeseen = 0;  // File pages that were not read ahead.
  };

  // Whose memory may be taken: what blocked ranks hold beyond their share, all that they hold, and more.
  enum class Reach { kSpare, kBlocked, kPollers, kReady };

  // The kinds of memory that make room, from the cheapest to lose to the dearest.
  enum class Tier { kAbandoned, kDoomed, kConsumed, kUnplanned, kBeyondShare, kBeyondLittle, kAny };

  // ledger.cpp: what each rank is charged.
  static uint64_t held_by(const Rank& rank);
  static uint64_t spare_allowance(const Rank& rank);
  uint64_t charge_with(const Rank& rank, uint64_t allowance) const;
  uint64_t charge(const Rank& rank) const;
  uint64_t admission_cost(const Rank& rank) const;
  uint64_t convertible(const Rank& rank) const;
  uint64_t anonymous_limit(const Rank& rank) const;
  uint64_t room() const { return excess(settings_.budget, charged_); }
  bool is_tight() const { return paging_ || was_over_budget_; }
  uint64_t shortfall(uint64_t bytes) const { return excess(charged_ + bytes, settings_.budget + freeing_); }
  uint64_t reserve(const Rank& next) const;
  void observe(Rank& rank, bool tick);
  void measure(Rank& rank);
  void watch_trim(Rank& rank);
  void end_turn(Rank& rank);
  template <class Change>
  void recharge(Rank& rank, Change change) {
    charged_ -= charge(rank);
    change();
    charged_ += charge(rank);
  }

  // residency.cpp: what is done about it.
  void follow_host();
  bool starving(const Rank& rank) const;
  void order_queue();
  void start_if_unborn(Rank& rank);
  void serve_growth(Rank& rank);
  void serve_queue();
  bool admit_for_slot(Rank& rank, bool alone);
  bool admit_ahead(Rank& rank);
  void admit(Rank& rank);
  void allow(Rank& rank, uint64_t allowance);
  void read_ahead(Rank& rank, uint64_t bytes);
  void revoke(Rank& rank);
  void begin_paging();

  // glance.cpp.
  bool glance();

  // room.cpp: whose memory goes.
  bool make_room(uint64_t bytes, Reach reach, const Rank* keep);
  std::vector<Rank*> possible_victims(Reach reach, const Rank* keep);
  uint64_t little() const { return settings_.budget / 5 / ranks_.size(); }
  uint64_t fair_share() const;
  Eviction can_give(const Rank& rank, Tier tier, Reach reach, uint64_t share) const;
  void evict(Rank& rank, const Eviction& eviction);
  void keep_to_budget();
  void shrink_running_ranks();
  void settle_growth();
  void limit_spill_cache();

  Settings settings_;
  Machine& machine_;
  std::vector<Rank> ranks_;
  std::vector<Rank*> queue_;  // Ready but not admitted, in the order in which they should run.
  std::deque<Growth> recent_growth_;
  NodeMemory node_;
  Instant now_;
  Instant next_tick_;
  Instant next_full_step_;
  size_t first_unborn_ = 0;
  uint64_t charged_ = 0;
  uint64_t freeing_ = 0;
  uint64_t turns_ = 0;
  uint64_t load_tickets_ = 0;
  uint64_t unevictable_ = 0;
  uint64_t converted_ = 0;
  uint64_t largest_start_ = 0;
  bool paging_ = false;
  bool was_over_budget_ = false;  // At the end of the last step.
  std::optional<Stall> stalled_;
  bool queue_is_behind_ = false;  // A rank has been shut out since the queue was ordered.
  bool trimming_spill_ = false;
};

}  // namespace bdmpi
