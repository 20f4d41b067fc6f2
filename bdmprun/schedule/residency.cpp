// While the job fits, every rank is admitted and the master has nothing to do. When it does not, the ranks
// whose memory is in run first, and the next ones are read in meanwhile.
#include "bdmprun/schedule/residency.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/turn_plan.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// How often running ranks are measured: about a rank's own tick, and seldom while nothing can grow unasked.
constexpr Duration kPagingTick = 5ms;
constexpr Duration kQuietTick = 100ms;

// A fast disk fills several MiB of a rank's file in a millisecond, and all of them would be over the budget.
constexpr Duration kOverdrawnTick = 1ms;

// A ready rank is starving once it has been passed over for this long, and for two turns of every rank.
constexpr Duration kLongestWait = 200ms;

// Admitting a rank before a slot is free saves a trip through the master, which is worth little room.
constexpr uint64_t kMostCostAhead = 16 * kMiB;

// Allowance beyond what was asked for saves the next request.
constexpr uint64_t kMostSlack = 32 * kMiB;

}  // namespace

std::optional<Duration> Residency::step(Instant now) {
  if (!paging() && now < next_full_step_ && short_step(now)) return next_full_step_ - now;
  next_full_step_ = now + ledger_.settings().full_step_every;
  const bool tick = now >= next_tick_;
  ledger_.update(now, tick);
  ledger_.follow_host();
  stalled_.reset();
  order_queue();
  estimate_waits();
  for (Rank& rank : ledger_.ranks()) {
    if (rank.unborn && rank.state == Rank::kRunning) ledger_.start(rank);
  }
  for (Rank& rank : ledger_.ranks()) {
    if (rank.wanted != 0) serve_growth(rank);
  }
  serve_queue();
  keep_to_budget();
  evictor_.limit_spill_cache(stalled_.has_value());
  ledger_.end_step();

  bool active = false;
  bool watched = false;  // A file can fill without asking, and a slave cannot ring before MPI_Init.
  for (const Rank& rank : ledger_.ranks()) {
    active = active || rank.admitted || rank.state == Rank::kReady;
    watched =
        watched || (rank.state == Rank::kRunning && (ledger_.is_tight() || rank.has_file || !rank.claimed));
  }
  const Duration close_watch = ledger_.overdraft() != 0 ? kOverdrawnTick : kPagingTick;
  const Instant latest = now + (watched ? close_watch : kQuietTick);
  next_tick_ = tick ? latest : std::min(next_tick_, latest);
  if (evictor_.take_queue_change()) return Duration::zero();
  return active ? std::optional(next_tick_ - now) : std::nullopt;
}

// A full step looks at every rank, and each slave's start wakes the master, so a node of thousands would take
// quadratic time to start. While the job fits, the master therefore mostly looks at the ranks that hold
// slots. The others can only have become cheaper. False if a full step is needed after all.
bool Residency::short_step(Instant now) {
  const std::vector<int> running = machine_.running();
  if (!ledger_.update_only(now, running) || paging()) return false;
  for (const int index : running) {
    Rank& rank = entry(index);
    if (rank.slot_reassigned || rank.has_file) return false;
    if (rank.unborn && rank.state == Rank::kRunning) ledger_.start(rank);
    if (rank.wanted == 0) continue;
    if (rank.wanted > ledger_.anonymous_limit(rank) ||
        ledger_.cost_of_allowing(rank, rank.wanted) > ledger_.room())
      return false;
    serve_growth(rank);
  }

  const std::span<Rank> ranks = ledger_.ranks();
  while (first_unborn_ < ranks.size() && !ranks[first_unborn_].unborn) ++first_unborn_;
  if (first_unborn_ < ranks.size() && !ranks[first_unborn_].admitted && !admit_ahead(ranks[first_unborn_]))
    return false;
  return ledger_.overdraft() == 0 && std::ssize(running) >= slots();
}

bool Residency::is_starving(const Rank& rank) const {
  return ledger_.turns() - rank.ready_at_turn > 2 * static_cast<uint64_t>(ledger_.settings().ranks) &&
         ledger_.now() - rank.since > kLongestWait;
}

// Those that need the least reading go first, so that what is in memory is used before it has to go.
void Residency::order_queue() {
  queue_.clear();
  for (Rank& rank : ledger_.ranks()) {
    if (rank.state == Rank::kReady && !rank.admitted) queue_.push_back(&rank);
  }
  const auto place = [&](const Rank* rank) {
    const auto waited = static_cast<uint64_t>(rank->since.time_since_epoch().count());
    if (is_starving(*rank)) return std::tuple(0, waited, rank->index);
    if (rank->polling) return std::tuple(5, waited, rank->index);
    if (rank->unborn) return std::tuple(4, uint64_t{0}, rank->index);
    if (rank->to_read() + rank->incoming() == 0)
      return std::tuple(1, UINT64_MAX - rank->anonymous - rank->cached, rank->index);
    if (rank->load_ticket != 0) return std::tuple(2, rank->load_ticket, rank->index);
    // Among ranks that are all but wholly on disk, neighbours run in turn: a reduction then holds few
    // partials.
    const bool on_disk = rank->to_read() > 4 * rank->cached;
    return std::tuple(3, on_disk ? UINT64_MAX : rank->to_read(), rank->index);
  };
  if (!std::ranges::is_sorted(queue_, {}, place)) std::ranges::sort(queue_, {}, place);
}

// How long a rank waits between two turns, if all take theirs.
Duration Residency::round_of_turns() const {
  const int ranks = ledger_.settings().ranks;
  return ledger_.usual_turn() * std::max(ranks - slots(), 0) / ranks;
}

// A ready rank runs within this round of turns, and a blocked one in the next. The longer one has been
// waiting for others, the longer it is likely to.
void Residency::estimate_waits() {
  const int ranks = ledger_.settings().ranks;
  const Duration round = round_of_turns();
  for (Rank& rank : ledger_.ranks()) {
    const Duration idle = (ledger_.now() - rank.since) * std::min(slots(), ranks) / ranks;
    const bool waits = rank.state == Rank::kBlocked || (rank.state == Rank::kReady && rank.polling);
    rank.wait = waits ? round + idle : Duration::zero();
  }
  for (size_t place = 0; place < queue_.size(); ++place)
    queue_[place]->wait += round * static_cast<int64_t>(place + 1) / (4 * ranks);
}

// A large request may be for memory that is touched late or never. So it displaces only so much, and beyond
// that is born in the file, where a page takes room when it is used.
void Residency::serve_growth(Rank& rank) {
  if (!rank.admitted) ledger_.note_growth_without_slot(rank);
  const uint64_t limit = ledger_.anonymous_limit(rank);
  const uint64_t most = paging() && rank.claimed ? budget() / 4 : UINT64_MAX;
  const uint64_t needed = ledger_.cost_of_allowing(rank, rank.wanted);
  const bool is_possible = rank.wanted <= limit && (needed <= most || needed <= ledger_.room());
  const bool on_its_way =
      evictor_.make_room(is_possible ? needed : std::min(needed, budget() / 8), Evictor::kVital);
  if (is_possible && ledger_.overdraft() == 0 &&
      ledger_.cost_of_allowing(rank, rank.wanted) <= ledger_.room()) {
    const uint64_t slack =
        std::min((ledger_.room() - ledger_.cost_of_allowing(rank, rank.wanted)) / (paging() ? 2 : 8),
                 std::clamp(rank.wanted / 16, kExtentBytes, paging() ? 2 * kExtentBytes : kMostSlack));
    ledger_.allow(rank, std::max(rank.allowed, std::min(rank.wanted + slack, limit)));
    rank.granted_at = ledger_.now();
    rank.wanted = 0;
    return machine_.answer_growth(rank.index, true);
  }
  if (on_its_way && ledger_.is_worth_waiting(rank)) {
    stalled_ = {rank.index, true};
    return;
  }
  ledger_.begin_paging();
  ledger_.allow(rank, rank.allowed);
  machine_.answer_growth(rank.index, false);
}

// Room that is only desirable is not taken from what ready ranks are about to use.
Duration Residency::beyond_this_round() const { return Bin::kNearest + round_of_turns() / 4; }

void Residency::serve_queue() {
  if (queue_.empty()) return;
  if (is_starving(*queue_.front())) {
    for (Rank& rank : ledger_.ranks()) {
      if (!is_starving(rank)) evictor_.revoke(rank);
    }
  }
  int taken = 0;
  bool unborn_waits = false;
  for (const Rank& rank : ledger_.ranks()) {
    const bool wants_slot = rank.admitted && (rank.state == Rank::kReady || rank.state == Rank::kRunning) &&
                            !rank.slot_reassigned;
    taken += wants_slot ? 1 : 0;
    unborn_waits = unborn_waits || (rank.admitted && rank.unborn);
  }

  // A rank that waits for room to grow goes before all of these.
  if (stalled_) return;
  size_t next = 0;
  for (; next < queue_.size(); ++next, ++taken) {
    Rank& rank = *queue_[next];
    const bool enough_wait = (rank.unborn && unborn_waits) || (paging() && taken >= 2 * slots());
    if (taken < slots() ? !admit_for_slot(rank, taken == 0) : enough_wait || !admit_ahead(rank)) break;
    unborn_waits = unborn_waits || rank.unborn;
  }
  if (!paging() || next == queue_.size()) return;

  // Reading further ahead than keeps the disk busy would only push out what could have stayed. Nor is it
  // worth writing what the next round will use, which scores up to two thirds of a round.
  const Duration worth = Bin::kNearest + round_of_turns() * 3 / 4;
  const uint64_t kept_free =
      ledger_.reserve(queue_[next]) + (taken < slots() ? ledger_.admission_cost(*queue_[next]) : 0);
  uint64_t ahead = 0;
  for (int place = 0; next < queue_.size() && (place < slots() || ahead < budget() / 8); ++next, ++place) {
    Rank& rank = *queue_[next];
    if (rank.order && rank.order->fetch == 0) break;
    if (worth_reading(rank) > 0 || next + 1 == queue_.size()) {
      evictor_.make_room(kept_free + worth_reading(rank), worth);
      read_ahead(rank, excess(ledger_.room(), kept_free));
      if (worth_reading(rank) > 0) break;
    }
    ahead += rank.read_ahead;
  }
}

// `alone`: no other rank runs or is about to, so waiting for one would be for ever.
bool Residency::admit_for_slot(Rank& rank, bool alone) {
  if (!alone && !working_sets_fit(&rank)) return false;
  rank.wait = {};
  const bool waits = !alone || ledger_.is_worth_waiting(rank);
  const uint64_t faults = ledger_.first_faults(rank);
  bool on_its_way = waits && evictor_.make_room(ledger_.admission_cost(rank) + worth_reading(rank) + faults,
                                                alone ? Bin::kNearest : beyond_this_round());
  const uint64_t cost = ledger_.admission_cost(rank);
  if (alone && waits && !on_its_way && cost > ledger_.room())
    on_its_way = evictor_.make_room(cost, Evictor::kVital, &rank);
  read_ahead(rank, excess(ledger_.room(), cost));
  if (rank.order || (on_its_way && cost + worth_reading(rank) + faults > ledger_.room())) {
    stalled_ = {rank.index, false};
    return false;
  }
  if (cost > ledger_.room()) {
    if (!alone) return false;
    if (rank.claimed && !std::exchange(rank.told_to_map_less, true)) {
      const uint64_t fitting = excess(rank.mapped, cost - ledger_.room());
      ledger_.give_order(rank, {.mapped_limit = std::min(fitting, ledger_.anonymous_limit(rank) / 2)});
      stalled_ = {rank.index, false};
      return false;
    }
  }
  ledger_.admit(rank);
  return true;
}

bool Residency::admit_ahead(Rank& rank) {
  const uint64_t cost = ledger_.admission_cost(rank);
  if (rank.order || worth_reading(rank) + rank.loading > 0 ||
      cost + ledger_.first_faults(rank) > ledger_.room())
    return false;
  if (paging() && (rank.polling || rank.unborn || cost > kMostCostAhead)) return false;
  ledger_.admit(rank);
  return true;
}

// The rest of a larger plan is read during the turn, when the start has been used and can go.
uint64_t Residency::worth_reading(const Rank& rank) const {
  const uint64_t most = round_down(budget() / static_cast<uint64_t>(slots() + 2), kExtentBytes);
  return std::min(rank.to_read(), excess(most, rank.read_ahead));
}

void Residency::read_ahead(Rank& rank, uint64_t bytes) {
  const uint64_t wanted = worth_reading(rank);
  bytes = bytes < wanted ? round_down(bytes, 2 * kExtentBytes) : wanted;
  if (bytes == 0 || rank.order) return;
  const uint64_t fetch = std::min(round_up(excess(bytes, rank.missing), kExtentBytes), rank.to_fetch);
  if (rank.missing != 0) ledger_.load(rank, bytes);
  if (fetch != 0) ledger_.give_order(rank, {.fetch = fetch});
}

// Ranks that keep pushing out what the others keep using are faster one after another.
bool Residency::working_sets_fit(const Rank* another) {
  uint64_t bytes = another != nullptr ? another->working_set : 0;
  uint64_t others = ledger_.node().fixed;
  for (const Rank& rank : ledger_.ranks()) {
    if (rank.state == Rank::kRunning && !rank.slot_reassigned) bytes += rank.working_set;
    others += excess(rank.anonymous, rank.mapped);
  }
  return !paging() || bytes + others <= budget();
}

// A running rank can touch more of its file than was foreseen, or more than the whole budget.
void Residency::keep_to_budget() {
  evictor_.make_room(0, Evictor::kVital);
  if (paging()) evictor_.make_room(ledger_.reserve(nullptr), beyond_this_round());

  Rank* smallest = nullptr;
  int contenders = 0;
  for (Rank& rank : ledger_.ranks()) {
    // A rank that brings pages in for others goes on once they are measured, and fit or cannot be made to.
    if ((ledger_.overdraft() == 0 || !ledger_.is_freeing()) && !rank.order &&
        rank.growth_settled != rank.grown_without_slot)
      machine_.settle_growth(rank.index, rank.growth_settled = rank.grown_without_slot);
    if (rank.state != Rank::kRunning || rank.slot_reassigned) continue;
    if (rank.working_set < budget() / 8) continue;
    ++contenders;
    if (smallest == nullptr || rank.working_set < smallest->working_set) smallest = &rank;
  }
  if (contenders > 1 && !working_sets_fit(nullptr)) machine_.preempt(smallest->index);
}

}  // namespace bdmpi
