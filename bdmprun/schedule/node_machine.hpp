// The real node behind Residency's `Machine`: the segment, the slaves' processes and their scratch files.
#pragma once

#include <memory>
#include <vector>

#include "bdmprun/schedule/budget_watch.hpp"
#include "bdmprun/schedule/cache_count.hpp"
#include "bdmprun/schedule/io_pool.hpp"
#include "bdmprun/schedule/residency.hpp"
#include "bdmprun/schedule/scheduler.hpp"
#include "bdmprun/schedule/scratch_cache.hpp"
#include "bdmprun/schedule/stats.hpp"

namespace bdmpi {

class NodeMachine final : public Machine {
 public:
  NodeMachine(Segment& segment, const Scheduler::Settings& settings, Scheduler::StartSlave start_slave);

  // Tells `residency` of the loads and evictions that have ended.
  void collect(Residency& residency);

  void claimed(int rank, pid_t process);
  void ended(int rank);
  pid_t slave_of(int rank) const;  // The process that claimed the rank, once a signal has ended its wrapper.

  pid_t process_of(int rank) const { return slaves_[static_cast<size_t>(rank)].process; }

  // How soon the budget should be claimed again, unless it is fixed.
  std::optional<Duration> until_next_claim() const {
    return budget_watch_ ? std::optional(budget_watch_->until_next_look()) : std::nullopt;
  }

  uint64_t bytes_read_ahead() const { return read_ahead_; }
  DiskTraffic disk_traffic();
  uint64_t measure_unreclaimable();
  DiskTraffic finish_io();  // The same, once the files of the ranks that have ended are closed.

  RankStatus status(int rank) override;
  std::vector<int> running() override;
  RankMemory measure(int rank) override;
  Holdings holdings(int rank) override { return account(rank).holdings; }
  NodeMemory measure_node() override;
  std::optional<uint64_t> claim_budget(uint64_t bytes, bool paging) override;
  void start(int rank, uint64_t allowance) override;
  void admit(int rank) override;
  bool revoke(int rank) override { return segment_.slots().revoke(rank); }
  void allow(int rank, uint64_t allowance, uint64_t limit) override;
  void answer_growth(int rank, bool granted) override;
  void settle_growth(int rank, uint32_t grown_without_slot) override;
  uint64_t load(int rank, uint64_t bytes) override;
  void give_order(int rank, const Order& order) override;
  void preempt(int rank) override { account(rank).yield_wanted = true; }
  bool limit_spill_cache(uint64_t bytes) override;
  void announce_paging() override { segment_.node().paging = true; }

 private:
  struct Slave {
    pid_t child = 0;    // The master's child, perhaps a script. Zero before it starts and once it is reaped.
    pid_t process = 0;  // The one that claimed the rank.
    std::shared_ptr<const ScratchCache> scratch;
    uint32_t scratch_serial = 0;
    CacheCount cache_count;
    uint32_t growth_seen = 0;
    uint64_t loads = 0;
    uint64_t loaded_up_to = 0;  // While there are loads: the end of the last.
    uint64_t anonymous = 0;     // As last measured for the budget, and its activity then.
    uint64_t activity = 0;
    std::optional<Instant> ordered_at;  // Until the rank has done its part of the order.
    bool is_nudged = false;             // For that order.
  };

  Slave& slave(int rank) { return slaves_[static_cast<size_t>(rank)]; }
  MemoryAccount& account(int rank) { return segment_.rank(rank).memory; }
  const std::shared_ptr<const ScratchCache>& scratch(int rank);
  static uint64_t measure_cache(Slave& owner, uint64_t mapped);
  void nudge_for_order(int rank);
  bool finish_order(int rank);
  uint64_t promised_memory(int asker);
  void name_most_unpageable(MemoryAccount& asker);
  void ring_growth_bell(int rank);

  Segment& segment_;
  Scheduler::StartSlave start_slave_;
  std::vector<Slave> slaves_;
  std::vector<int> awaited_;
  Residency* residency_ = nullptr;  // During `collect`.
  uint64_t own_memory_ = 0;
  Instant own_memory_measured_;
  uint64_t read_ahead_ = 0;
  bool trimming_spill_ = false;
  Instant spill_rests_until_;
  MemoryGauge gauge_;
  std::optional<BudgetWatch> budget_watch_;
  IoPool readers_;
  IoPool writers_;
};

}  // namespace bdmpi
