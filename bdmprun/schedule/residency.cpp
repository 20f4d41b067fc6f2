// Residency's decisions. While the job fits, every rank is admitted and the master has nothing to do. When
// it does not, the ranks whose memory is in run first, and the next ones are read in meanwhile.
#include "bdmprun/schedule/residency.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/memory_account.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPagingTick = 5ms;
constexpr Duration kQuietTick = 100ms;

// A ready rank is starving once it has been passed over for this long, and for two turns of every rank.
constexpr Duration kLongestWait = 200ms;

// Admitting a rank before a slot is free saves a trip through the master, which is worth little room.
constexpr uint64_t kMostCostAhead = 16 * kMiB;

constexpr uint64_t kMostSlack = 32 * kMiB;

}  // namespace

Residency::Residency(const Settings& settings, Machine& machine)
    : settings_(settings), machine_(machine), ranks_(static_cast<size_t>(settings.ranks)) {
  for (size_t index = 0; index < ranks_.size(); ++index) ranks_[index].index = static_cast<int>(index);
}

std::optional<Duration> Residency::step(Instant now) {
  now_ = now;
  if (!paging_ && now < next_full_step_ && glance()) return next_full_step_ - now;
  next_full_step_ = now + settings_.full_step_every;
  const bool tick = now >= next_tick_;
  node_ = machine_.measure_node();
  for (Rank& rank : ranks_) observe(rank, tick);

  charged_ = node_.fixed + node_.spill_cached;
  freeing_ = unevictable_ = 0;
  for (const Rank& rank : ranks_) {
    charged_ += charge(rank);
    freeing_ += rank.freeing;
    unevictable_ += excess(held_by(rank), rank.cached + rank.loading + convertible(rank));
  }

  follow_host();
  stalled_.reset();
  order_queue();
  for (Rank& rank : ranks_) start_if_unborn(rank);
  for (Rank& rank : ranks_) {
    if (rank.wanted != 0) serve_growth(rank);
  }
  serve_queue();
  keep_to_budget();
  settle_growth();
  limit_spill_cache();
  was_over_budget_ = charged_ > settings_.budget;

  bool active = false;
  bool watched = false;  // A file can fill without asking, and a slave cannot ring before MPI_Init.
  for (const Rank& rank : ranks_) {
    active = active || rank.admitted || rank.state == Rank::kReady;
    watched = watched || (rank.state == Rank::kRunning && (is_tight() || rank.has_file || !rank.claimed));
  }
  const Instant latest = now + (watched ? kPagingTick : kQuietTick);
  next_tick_ = tick ? latest : std::min(next_tick_, latest);
  if (std::exchange(queue_is_behind_, false)) return Duration::zero();
  return active ? std::optional(next_tick_ - now) : std::nullopt;
}

// Below the least budget nothing could be done anyway. A request that cannot be met claims nothing.
void Residency::follow_host() {
  uint64_t bytes = charged_;
  for (const Rank& rank : ranks_) {
    if (rank.wanted != 0 && rank.wanted <= anonymous_limit(rank))
      bytes += excess(charge_with(rank, rank.wanted), charge(rank));
  }
  if (const auto budget =
          machine_.claim_budget(std::min(bytes, std::max(charged_, settings_.budget)), paging_))
    settings_.budget = std::max(*budget, least_budget(settings_, node_.fixed));
}

bool Residency::starving(const Rank& rank) const {
  return turns_ - rank.ready_at_turn > 2 * ranks_.size() && now_ - rank.since > kLongestWait;
}

void Residency::order_queue() {
  queue_.clear();
  for (Rank& rank : ranks_) {
    if (rank.state == Rank::kReady && !rank.admitted) queue_.push_back(&rank);
  }
  const auto place = [&](const Rank* rank) {
    const auto waited = static_cast<uint64_t>(rank->since.time_since_epoch().count());
    if (starving(*rank)) return std::tuple(0, waited, rank->index);
    if (rank->polling) return std::tuple(5, waited, rank->index);
    if (rank->unborn) return std::tuple(4, uint64_t{0}, rank->index);
    if (rank->missing + rank->loading == 0) return std::tuple(1, UINT64_MAX - held_by(*rank), rank->index);
    if (rank->load_ticket != 0) return std::tuple(2, rank->load_ticket, rank->index);
    // Among ranks that are all but wholly on disk, neighbours run in turn: a reduction then holds few
    // partials.
    const bool on_disk = !rank->moving && rank->missing > 4 * excess(rank->cached, rank->unplanned);
    return std::tuple(3, on_disk ? UINT64_MAX : rank->missing, rank->index);
  };
  if (!std::ranges::is_sorted(queue_, {}, place)) std::ranges::sort(queue_, {}, place);
}

void Residency::start_if_unborn(Rank& rank) {
  if (!rank.unborn || rank.state != Rank::kRunning) return;
  recharge(rank, [&] { rank.unborn = false; });
  machine_.start(rank.index, rank.allowed);
}

void Residency::serve_growth(Rank& rank) {
  const uint64_t limit = anonymous_limit(rank);
  // A rank that has been told to page out may need malloc to do so, and the thread that asks is inside
  // malloc.
  const bool under_order = rank.evicting && !rank.admitted;
  if (rank.wanted <= limit && !under_order) {
    if (!rank.admitted) recharge(rank, [&] { rank.restless = true; });
    const uint64_t needed = excess(charge_with(rank, rank.wanted), charge(rank));
    const bool on_its_way = make_room(needed, Reach::kReady, &rank);
    if (charged_ + needed <= settings_.budget) {
      // Slack saves the next request, but cannot be taken back while the rank runs.
      const uint64_t slack = std::min((room() - needed) / 8, std::clamp(rank.wanted / 16, kExtentBytes,
                                                                        paging_ ? kExtentBytes : kMostSlack));
      allow(rank, std::max(rank.allowed, std::min(rank.wanted + slack, limit)));
      return machine_.answer_growth(rank.index, true);
    }
    if (on_its_way) {
      stalled_ = {rank.index, true};
      return;
    }
  }
  begin_paging();
  allow(rank, rank.allowed);
  machine_.answer_growth(rank.index, false);
}

void Residency::serve_queue() {
  if (queue_.empty()) return;
  if (starving(*queue_.front())) {
    for (Rank& rank : ranks_) {
      if (!starving(rank)) revoke(rank);
    }
  }
  int taken = 0;
  bool unborn_waits = false;
  for (const Rank& rank : ranks_) {
    const bool wants_slot =
        rank.admitted && (rank.state == Rank::kReady || rank.state == Rank::kRunning) && !rank.lent;
    taken += wants_slot ? 1 : 0;
    unborn_waits = unborn_waits || (rank.admitted && rank.unborn);
  }

  // A rank that waits for room to grow goes before all of these.
  if (stalled_) return;
  size_t next = 0;
  for (; next < queue_.size(); ++next, ++taken) {
    Rank& rank = *queue_[next];
    const bool enough_wait = (rank.unborn && unborn_waits) || (paging_ && taken >= 2 * settings_.slots);
    if (taken < settings_.slots ? !admit_for_slot(rank, taken == 0) : enough_wait || !admit_ahead(rank)) {
      break;
    }
    unborn_waits = unborn_waits || rank.unborn;
  }
  if (!paging_ || next == queue_.size()) return;

  const uint64_t kept_free =
      reserve(*queue_[next]) + (taken < settings_.slots ? admission_cost(*queue_[next]) : 0);
  uint64_t ahead = 0;
  for (const size_t first = next; next < queue_.size(); ++next) {
    Rank& rank = *queue_[next];
    // Reading far ahead for such ranks would push out what their next pass could have kept.
    if (rank.evicting || (rank.moving && ahead > settings_.budget / 16)) break;
    if (rank.missing > 0 || next + 1 == queue_.size()) {
      const bool runs_next = next == first && taken <= settings_.slots;
      const Reach reach = !runs_next ? Reach::kSpare : rank.polling ? Reach::kBlocked : Reach::kPollers;
      make_room(kept_free + rank.missing, reach, &rank);
      if (!rank.evicting) read_ahead(rank, excess(room(), kept_free));
      if (rank.missing > 0) break;
    }
    ahead += rank.read_ahead;
  }
}

// `alone`: no other rank runs or is about to, so waiting for one would be for ever.
bool Residency::admit_for_slot(Rank& rank, bool alone) {
  const bool on_its_way = rank.evicting || make_room(admission_cost(rank) + rank.missing,
                                                     alone ? Reach::kReady : Reach::kBlocked, &rank);
  const uint64_t cost = admission_cost(rank);
  if (!rank.evicting) read_ahead(rank, excess(room(), cost));
  if (rank.evicting || cost + rank.missing > room()) {
    if (on_its_way) stalled_ = {rank.index, false};
    if (on_its_way || !alone) return false;
    if (cost > room() && rank.claimed && !std::exchange(rank.shrunk, true)) {
      evict(rank, {.mapped_limit = std::min(excess(rank.mapped, cost - room()), anonymous_limit(rank) / 2)});
      stalled_ = {rank.index, false};
      return false;
    }
  }
  admit(rank);
  return true;
}

bool Residency::admit_ahead(Rank& rank) {
  const uint64_t cost = admission_cost(rank);
  if (rank.evicting || rank.missing + rank.loading > 0 || cost > room()) return false;
  if (paging_ && (rank.polling || rank.unborn || cost > kMostCostAhead)) return false;
  admit(rank);
  return true;
}

void Residency::admit(Rank& rank) {
  // A rank that is let in without room, because all others sleep or are stuck, gets nothing to spare.
  const uint64_t spare = excess(spare_allowance(rank), excess(admission_cost(rank), room()));
  allow(rank, std::max(rank.mapped + spare, rank.restless ? rank.allowed : 0));
  rank.at_admission = {.anonymous = rank.anonymous, .cached = rank.cached + rank.loading};
  rank.allowed_at_admission = rank.allowed;
  recharge(rank, [&] { rank.admitted = true, rank.restless = false; });
  machine_.admit(rank.index);
}

void Residency::allow(Rank& rank, uint64_t allowance) {
  recharge(rank, [&] { rank.allowed = allowance; });
  machine_.allow(rank.index, allowance, anonymous_limit(rank));
}

void Residency::read_ahead(Rank& rank, uint64_t bytes) {
  if (bytes < rank.missing) bytes = round_down(bytes, 2 * kExtentBytes);
  if (bytes == 0 || rank.missing == 0) return;
  const uint64_t started = machine_.load(rank.index, std::min(bytes, rank.missing));
  recharge(rank, [&] { rank.loading += started; });
  rank.missing = bytes >= rank.missing || started == 0 ? 0 : excess(rank.missing, started);
  rank.read_ahead += started;
  if (rank.load_ticket == 0) rank.load_ticket = ++load_tickets_;
}

void Residency::revoke(Rank& rank) {
  if (!rank.admitted || rank.state == Rank::kRunning || !machine_.revoke(rank.index)) return;
  recharge(rank, [&] {
    rank.admitted = false;
    rank.stale = true;
    observe(rank, false);
  });
  if (rank.state == Rank::kReady) queue_is_behind_ = true;
}

void Residency::begin_paging() {
  if (!std::exchange(paging_, true)) machine_.announce_paging();
}

}  // namespace bdmpi
