#include "bdmprun/schedule/ledger.hpp"

#include <algorithm>
#include <utility>

#include "common/turn_plan.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;
using Rank = Ledger::Rank;

// Page tables, the kernel's stack and the like, which no process's own figures show.
constexpr uint64_t kKernelBytes = 160 * kKiB;

// Stack, static data and the library's own state: what a slave holds outside the paged heap.
constexpr uint64_t kOutsideHeap = 512 * kKiB;

// malloc's tables and a first extent for small objects.
constexpr uint64_t kFirstAllowance = 4 * kExtentBytes;

// Only a turn that is this long, or reads this much, is a guide to the next.
constexpr Duration kHeavyTurn = 10ms;
constexpr uint64_t kHeavyRead = 8 * kMiB;
constexpr size_t kTurnsRemembered = 3;

// What is kept free is lost to the cache, so it is about one order's worth.
constexpr uint64_t kReserveParts = 64;
constexpr Duration kGrowthGoesOn = 50ms;

// Ticks count CPU time, and a huge page takes little of that to read.
constexpr uint64_t kMostFaultedInATick = 32 * kMiB;

// A running rank whose order came to nothing is left alone for this long at least.
constexpr Duration kShortestRest = 100ms;

// Obeying an order can touch this much again: malloc's tables, the stack and the loader's lists.
constexpr uint64_t kLastPages = 2 * kExtentBytes;

uint64_t held_by(const Rank& rank) {
  return rank.unborn || rank.state == Rank::kDone
             ? 0
             : kKernelBytes + rank.anonymous + rank.cached + rank.incoming();
}

// What a rank may map in a turn without asking.
uint64_t spare_allowance(const Rank& rank) { return rank.claimed ? kExtentBytes : kFirstAllowance; }

}  // namespace

uint64_t Ledger::least_budget(const NodeSettings& settings, uint64_t fixed) {
  const auto ranks = static_cast<uint64_t>(settings.ranks);
  return fixed + ranks * (kKernelBytes + kOutsideHeap) + settings.message_memory + 2 * kFirstAllowance;
}

Ledger::Ledger(const NodeSettings& settings, Machine& machine)
    : settings_(settings), machine_(machine), ranks_(static_cast<size_t>(settings.ranks)) {
  for (size_t index = 0; index < ranks_.size(); ++index) ranks_[index].index = static_cast<int>(index);
}

template <class Change>
void Ledger::recharge(Rank& rank, Change change) {
  charged_ -= charge(rank);
  change();
  charged_ += charge(rank);
}

uint64_t Ledger::held() const {
  uint64_t bytes = node_.fixed + node_.spill_cached;
  for (const Rank& rank : ranks_) bytes += excess(held_by(rank), rank.incoming());
  return bytes;
}

uint64_t Ledger::charge_with(const Rank& rank, uint64_t allowance) const {
  // The loader fills thread-local arrays before a slave can ask for room, so the first tells for the others.
  const uint64_t loaded = rank.claimed || rank.at_start != 0 ? 0 : largest_start_;
  const uint64_t outside = std::max({kOutsideHeap, loaded, rank.outside_heap,
                                     excess(rank.anonymous, rank.claimed ? rank.mapped : allowance)});
  const uint64_t heap = std::max(allowance, rank.mapped);
  // Should the rank write what it borrows after all, the kernel can reclaim as much of the spill file.
  const uint64_t shared = std::min({rank.borrows, excess(heap, rank.anonymous),
                                    node_.spill_cached / static_cast<uint64_t>(settings_.slots)});
  return kKernelBytes + outside + heap - shared + rank.cached + rank.incoming() + settings_.message_memory;
}

uint64_t Ledger::charge(const Rank& rank) const {
  if (rank.state == Rank::kDone) return 0;
  if (rank.admitted || rank.grows_without_slot) return charge_with(rank, rank.allowed);
  // Room is kept for a slave yet to start, since those before it may be asleep and beyond paging out.
  return rank.unborn ? kKernelBytes + kOutsideHeap : held_by(rank);
}

uint64_t Ledger::cost_of_allowing(const Rank& rank, uint64_t allowance) const {
  return excess(charge_with(rank, allowance), charge(rank));
}

uint64_t Ledger::admission_cost(const Rank& rank) const {
  return cost_of_allowing(rank, rank.mapped + spare_allowance(rank));
}

uint64_t Ledger::convertible(const Rank& rank) const {
  if (now_ < rank.no_order_before) return 0;
  return rank.state == Rank::kRunning ? rank.mapped
                                      : std::min(rank.mapped, excess(rank.anonymous, kOutsideHeap));
}

uint64_t Ledger::evictable(const Rank& rank) const {
  return now_ < rank.no_order_before ? 0 : rank.cached + convertible(rank);
}

// A rank with a scratch file leaves room for its file pages too.
uint64_t Ledger::anonymous_limit(const Rank& rank) const {
  const uint64_t others = excess(unevictable_, excess(rank.anonymous, convertible(rank)));
  const uint64_t usable =
      excess(settings_.budget, node_.fixed + others + kOutsideHeap + settings_.message_memory);
  return std::max(kFirstAllowance, rank.has_file ? usable / 4 * 3 : usable);
}

// A spilled byte that reaches the disk is written and read, a rank's clean page only read, so the spill file
// may displace the ranks that wait.
uint64_t Ledger::spill_limit() const {
  uint64_t needed = node_.fixed + unevictable_;
  for (const Rank& rank : ranks_) {
    if (rank.state == Rank::kRunning) needed += charge(rank) + excess(rank.wanted, rank.allowed);
  }
  return std::min(excess(settings_.budget, needed), settings_.budget / 2);
}

// It takes back what it has lost since its last turn.
uint64_t Ledger::first_faults(const Rank& rank) const {
  const uint64_t lost = excess(rank.held_after_turn, rank.anonymous + rank.cached);
  return rank.has_plan() ? 0 : std::min({lost, kMostFaultedInATick, settings_.budget / 4});
}

// Freeing room early is what writes behind. A rank that has just grown is likely to go on. Beyond that it
// goes by recent turns: for what the running ranks have yet to allocate, and for what the next will, should
// the one before it keep what it took.
uint64_t Ledger::reserve(const Rank* next) const {
  uint64_t bytes = settings_.budget / kReserveParts;
  for (const Rank& rank : ranks_) {
    if (rank.state == Rank::kRunning && now_ - rank.granted_at < kGrowthGoesOn)
      bytes += 2 * settings_.budget / kReserveParts;
  }
  bytes = std::min(bytes, settings_.budget / 8);
  if (recent_growth_.empty() || next == nullptr) return bytes;
  const Growth& last = recent_growth_.back();
  const uint64_t allowance = std::ranges::max(recent_growth_, {}, &Growth::allowance).allowance;
  for (const Rank& rank : ranks_) {
    if (rank.state != Rank::kRunning) continue;
    bytes += excess(rank.allowed_at_admission + allowance, rank.allowed);
    if (!rank.has_plan()) bytes += excess(last.unforeseen, rank.cached);
  }
  bytes += last.anonymous + (next->has_plan() ? 0 : excess(last.unforeseen, next->cached));
  return std::min(bytes, settings_.budget / 2);
}

Duration Ledger::usual_turn() const { return time_in_turns_ / std::max<uint64_t>(turns_timed_, 1); }

void Ledger::measure(Rank& rank) {
  const uint64_t before = rank.cached;
  static_cast<RankMemory&>(rank) = machine_.measure(rank.index);
  // Pages that are still being read show as cached already.
  if (rank.loading > 0)
    rank.cached = std::max(std::min(before, rank.cached), excess(rank.cached, rank.loading));
  rank.missing = excess(rank.missing, rank.loading);
  rank.stale = rank.admitted;
}

void Ledger::end_turn(Rank& rank) {
  const std::optional<Instant> began = std::exchange(rank.running_since, std::nullopt);
  if (!began) return;
  rank.held_after_turn = rank.anonymous + rank.cached;
  if (std::exchange(rank.read_ahead, 0) < kHeavyRead && now_ - *began < kHeavyTurn) return;
  recent_growth_.push_back({excess(rank.allowed, rank.allowed_at_admission),
                            excess(rank.anonymous, rank.at_admission.anonymous),
                            excess(rank.cached, rank.at_admission.cached)});
  if (recent_growth_.size() > kTurnsRemembered) recent_growth_.pop_front();
}

void Ledger::observe(Rank& rank, bool tick) {
  const RankStatus before = rank;
  static_cast<RankStatus&>(rank) = machine_.status(rank.index);
  if (rank.state == Rank::kDone) {
    static_cast<RankMemory&>(rank) = {};
    return;
  }
  largest_start_ = std::max(largest_start_, rank.at_start);
  if (rank.claimed && !before.claimed) {
    rank.allowed = std::min(rank.allowed, rank.mapped + spare_allowance(rank));
    machine_.allow(rank.index, rank.allowed, anonymous_limit(rank));
    if (rank.has_file) begin_paging();
  }

  const bool ran =
      rank.turns != before.turns || before.state == Rank::kRunning || rank.state == Rank::kRunning;
  if (ran || rank.grown_without_slot != before.grown_without_slot) {
    rank.stale = true;
    rank.told_to_map_less = false;
    rank.load_ticket = 0;
    if (rank.state != Rank::kRunning || rank.no_order_before == Instant::max()) rank.no_order_before = {};
  }
  if (rank.wanted != 0 && std::exchange(rank.missed_order, false))
    rank.no_order_before = {}, rank.futile_orders = 0;
  if (rank.claimed && (ran || rank.state != before.state)) {
    rank.since = now_;
    rank.ready_at_turn = turns_;
  }
  if (rank.turns != before.turns) rank.orders_for_last_pages = 0;
  turns_ += rank.turns - before.turns;
  turns_timed_ += rank.turns - before.turns;
  if (ran && !rank.running_since) rank.running_since = now_;

  // The kernel may have dropped pages of its own accord, so what is missing is judged when it is needed.
  const bool now_queued = rank.state == Rank::kReady && before.state == Rank::kBlocked && rank.has_file;
  const bool is_new_request = rank.wanted != 0 && before.wanted != rank.wanted;
  const bool watched = (tick || (is_new_request && rank.has_file)) && ran &&
                       (is_tight() || rank.has_file || settings_.measure_always);
  const bool has_changed = rank.stale || now_queued || (tick && rank.grows_without_slot);
  if (!rank.unborn && (rank.admitted ? watched : has_changed && !rank.order)) measure(rank);
  if (!rank.admitted) end_turn(rank);
}

void Ledger::update(Instant now, bool tick) {
  if (turns_ != 0) time_in_turns_ += (now - now_) * std::ranges::count(ranks_, Rank::kRunning, &Rank::state);
  now_ = now;
  ++steps_;
  node_ = machine_.measure_node();
  for (Rank& rank : ranks_) observe(rank, tick);
  if (turns_timed_ > 4 * ranks_.size()) time_in_turns_ /= 2, turns_timed_ /= 2;

  charged_ = node_.fixed + node_.spill_cached;
  freeing_ = unevictable_ = 0;
  for (const Rank& rank : ranks_) {
    charged_ += charge(rank);
    freeing_ += rank.order ? rank.order->release : 0;
    unevictable_ += excess(held_by(rank), rank.cached + rank.incoming() + convertible(rank));
  }
}

bool Ledger::update_only(Instant now, std::span<const int> ranks) {
  now_ = now;
  const NodeMemory node = machine_.measure_node();
  if (node.spill_cached != node_.spill_cached) return false;
  charged_ += node.fixed - std::exchange(node_, node).fixed;
  for (const int index : ranks) {
    Rank& rank = ranks_[static_cast<size_t>(index)];
    recharge(rank, [&] { observe(rank, false); });
  }
  return true;
}

// Below the least budget nothing could be done anyway. A request that cannot be met claims nothing.
void Ledger::follow_host() {
  uint64_t bytes = charged_;
  for (const Rank& rank : ranks_) {
    if (rank.wanted != 0 && rank.wanted <= anonymous_limit(rank))
      bytes += cost_of_allowing(rank, rank.wanted);
  }
  if (const auto budget =
          machine_.claim_budget(std::min(bytes, std::max(charged_, settings_.budget)), paging_))
    settings_.budget = std::max(*budget, least_budget(settings_, node_.fixed));
}

void Ledger::start(Rank& rank) {
  recharge(rank, [&] { rank.unborn = false; });
  machine_.start(rank.index, rank.allowed);
}

void Ledger::admit(Rank& rank) {
  // A rank that is let in without room, because all others sleep or are stuck, is allowed that much less. If
  // that is less than it has mapped, it announces what it touches at its ticks.
  const uint64_t fitting = excess(rank.mapped + spare_allowance(rank), excess(admission_cost(rank), room()));
  allow(rank, std::max(fitting, rank.grows_without_slot ? rank.allowed : 0));
  rank.at_admission = {.anonymous = rank.anonymous, .cached = rank.cached + rank.loading};
  rank.allowed_at_admission = rank.allowed;
  recharge(rank, [&] { rank.admitted = true, rank.grows_without_slot = false; });
  machine_.admit(rank.index);
}

bool Ledger::revoke(Rank& rank) {
  if (!rank.admitted || rank.state == Rank::kRunning || !machine_.revoke(rank.index)) return false;
  recharge(rank, [&] {
    rank.admitted = false;
    rank.stale = true;
    observe(rank, false);
  });
  return true;
}

void Ledger::allow(Rank& rank, uint64_t allowance) {
  recharge(rank, [&] { rank.allowed = allowance; });
  rank.patience = {};
  machine_.allow(rank.index, allowance, anonymous_limit(rank));
}

void Ledger::note_growth_without_slot(Rank& rank) {
  recharge(rank, [&] { rank.grows_without_slot = true; });
}

// A rank that has only just been granted room has not used it yet.
void Ledger::withdraw_unused_allowance(Rank& rank) {
  if (rank.claimed && rank.wanted == 0 && now_ - rank.granted_at > kHeavyTurn &&
      rank.allowed > rank.mapped + 2 * spare_allowance(rank)) {
    allow(rank, rank.mapped + spare_allowance(rank));
    recharge(rank, [&] { rank.mapped = machine_.status(rank.index).mapped; });
  }
}

void Ledger::load(Rank& rank, uint64_t bytes) {
  const uint64_t started = machine_.load(rank.index, std::min(bytes, rank.missing));
  recharge(rank, [&] { rank.loading += started; });
  rank.missing = bytes >= rank.missing || started == 0 ? 0 : excess(rank.missing, started);
  rank.read_ahead += started;
  if (rank.load_ticket == 0) rank.load_ticket = ++load_tickets_;
}

void Ledger::give_order(Rank& rank, const Order& order) {
  begin_paging();
  const bool takes_last_pages = order.release != 0 && evictable(rank) < kLastPages;
  rank.orders_for_last_pages = takes_last_pages ? rank.orders_for_last_pages + 1 : 0;
  recharge(rank, [&] { rank.order = order; });
  rank.ordered_at = now_;
  rank.to_fetch -= order.fetch;
  rank.read_ahead += order.fetch;
  if (order.fetch != 0 && rank.load_ticket == 0) rank.load_ticket = ++load_tickets_;
  freeing_ += order.release;
  machine_.give_order(rank.index, order);
}

void Ledger::begin_paging() {
  if (!std::exchange(paging_, true)) machine_.announce_paging();
}

void Ledger::loaded(Rank& rank, uint64_t bytes) {
  rank.loading -= bytes;
  rank.cached += bytes;
  if (rank.loading == 0 && !rank.order && rank.state != Rank::kDone) measure(rank);
}

void Ledger::order_done(Rank& rank, std::optional<uint64_t> freed) {
  const Order order = std::exchange(rank.order, std::nullopt).value_or(Order{});
  orders_done_ += order.release != 0 ? 1 : 0;
  if (rank.state == Rank::kDone) return;
  if (std::exchange(rank.grows_without_slot, false)) rank.allowed = 0;
  if (rank.admitted && order.release != 0)
    rank.allowed = std::min(rank.allowed, machine_.status(rank.index).mapped + spare_allowance(rank));
  machine_.allow(rank.index, rank.allowed, anonymous_limit(rank));
  measure(rank);
  // Memory that will not go, as in a scratch folder in RAM, must not be asked for again and again.
  // A running rank may simply have used it again, so that one gets a few tries.
  rank.missed_order = !freed;
  const bool is_futile = freed.value_or(0) < order.release / 4 || rank.orders_for_last_pages > 2;
  rank.futile_orders = is_futile ? rank.futile_orders + 1 : 0;
  if (rank.futile_orders > (rank.admitted ? 2 : 0)) {
    rank.no_order_before =
        rank.admitted ? now_ + std::max(kShortestRest, 10 * (now_ - rank.ordered_at)) : Instant::max();
  }
}

}  // namespace bdmpi
