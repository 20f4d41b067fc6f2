// How Residency makes room. It takes the kinds of memory in the order of `Tier`, and within a kind from the
// ranks that have been blocked longest. A sweep so begins with the ranks that ended the last one, and the
// little that every turn touches stays in.
#include <algorithm>

#include "bdmprun/schedule/residency.hpp"
#include "common/turn_plan.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kLeastEviction = 256 * kKiB;

// A blocked rank is abandoned once it has been passed over for this long, and for ranks x ranks turns.
constexpr Duration kLongestRest = 1s;

}  // namespace

// The blocked ranks, and then the ready ones from the last to run.
std::vector<Residency::Rank*> Residency::possible_victims(Reach reach, const Rank* keep) {
  std::vector<Rank*> victims;
  for (Rank& rank : ranks_) {
    if (rank.state == Rank::kBlocked) victims.push_back(&rank);
  }
  std::ranges::sort(victims, {}, &Rank::since);
  bool behind = true;
  for (auto place = queue_.rbegin(); place != queue_.rend(); ++place) {
    Rank* rank = *place;
    behind = behind && rank != keep;
    const bool within_reach = reach == Reach::kReady || (reach == Reach::kPollers && rank->polling);
    if (!rank->admitted && ((behind && within_reach) || rank->moving)) victims.push_back(rank);
  }
  for (Rank& rank : ranks_) {
    if (reach == Reach::kReady && rank.state == Rank::kReady && rank.admitted) victims.push_back(&rank);
  }
  return victims;
}

// The most that each blocked rank may keep for its next turn, if together they keep a third of the budget.
uint64_t Residency::fair_share() const {
  std::vector<uint64_t> wishes;
  for (const Rank& rank : ranks_) {
    if (rank.state == Rank::kBlocked)
      wishes.push_back(std::min(rank.anonymous, little()) + excess(rank.cached, rank.unplanned));
  }
  std::ranges::sort(wishes);
  uint64_t left = settings_.budget / 3;
  for (size_t index = 0; index < wishes.size(); left -= wishes[index++]) {
    if (wishes[index] > left / (wishes.size() - index)) return left / (wishes.size() - index);
  }
  return UINT64_MAX;
}

// All that the rank holds in this tier and the cheaper ones.
Eviction Residency::can_give(const Rank& rank, Tier tier, Reach reach, uint64_t share) const {
  const uint64_t cached = rank.stuck ? 0 : rank.cached;
  const Eviction unplanned{.cached = std::min(cached, rank.unplanned)};
  const Eviction all{cached, convertible(rank)};
  // Nothing shows which anonymous pages are in use, so only a little of them is protected.
  const auto beyond = [&](uint64_t kept) {
    const uint64_t kept_anonymous = std::min({rank.anonymous, kept, little()});
    const uint64_t anonymous = std::min(all.anonymous, rank.anonymous - kept_anonymous);
    return Eviction{excess(cached, kept - kept_anonymous), anonymous >= kExtentBytes ? anonymous : 0};
  };
  const bool blocked = rank.state == Rank::kBlocked;
  const bool within_reach = reach == Reach::kReady || (reach == Reach::kPollers && rank.polling) ||
                            (reach != Reach::kSpare && blocked);
  switch (tier) {
    case Tier::kAbandoned:
      return blocked && turns_ - rank.ready_at_turn > (ranks_.size() + 4) * ranks_.size() &&
                     now_ - rank.since > kLongestRest
                 ? all
                 : Eviction{};
    case Tier::kDoomed:
      return blocked && converted_ > settings_.budget ? Eviction{.anonymous = beyond(little()).anonymous}
                                                      : Eviction{};
    case Tier::kConsumed:
      return rank.moving ? unplanned : Eviction{};
    case Tier::kUnplanned:
      return blocked ? unplanned : Eviction{};
    case Tier::kBeyondShare:
      return blocked ? beyond(share) : Eviction{};
    case Tier::kBeyondLittle:
      return within_reach ? beyond(little()) : Eviction{};
    case Tier::kAny:
      break;
  }
  // A rank's first extents hold what every turn touches, and give little.
  const bool worth_converting = reach == Reach::kReady || all.anonymous >= kExtentBytes;
  return within_reach ? Eviction{cached, worth_converting ? all.anonymous : 0} : Eviction{};
}

// Sets about making `bytes` free. Returns whether waiting will bring more room.
bool Residency::make_room(uint64_t bytes, Reach reach, const Rank* keep) {
  if (bytes <= room() && charged_ <= settings_.budget) return false;
  std::vector<Rank*> victims = possible_victims(reach, keep);

  // Taking back an admission costs no I/O, and often shows that there is room after all.
  // Where full steps are dear, one makes room for many glances.
  const uint64_t spare = paging_ || settings_.full_step_every == Duration::zero() ? 0 : settings_.budget / 16;
  for (Rank* rank : victims) {
    if (shortfall(bytes + spare) > 0) revoke(*rank);
  }
  std::erase_if(victims,
                [](const Rank* rank) { return rank->admitted || !rank->claimed || rank->wanted != 0; });

  // A rank that is busy with I/O is counted on for later, so that nothing dearer goes in its place.
  for (Rank* rank : victims) rank->to_give = {rank->cached_asked, rank->anonymous_asked};
  uint64_t needed = round_up(shortfall(bytes), kExtentBytes);
  const uint64_t share = needed == 0 ? 0 : fair_share();
  const auto take = [&](uint64_t& taken, uint64_t available) {
    const uint64_t more = std::min(needed, excess(available, taken));
    if (taken + more < kLeastEviction) return;
    taken += more;
    needed -= more;
  };
  for (const Tier tier : {Tier::kAbandoned, Tier::kDoomed, Tier::kConsumed, Tier::kUnplanned,
                          Tier::kBeyondShare, Tier::kBeyondLittle, Tier::kAny}) {
    if (needed == 0) break;
    std::vector<Rank*> order = victims;
    // In a pass over an array, the piece that was used last is the last to be needed again.
    if (tier == Tier::kConsumed) std::ranges::sort(order, std::greater(), &Rank::last_ran);
    for (Rank* rank : order) {
      const Eviction available =
          rank == keep && tier != Tier::kConsumed ? Eviction{} : can_give(*rank, tier, reach, share);
      take(rank->to_give.cached, available.cached);
      take(rank->to_give.anonymous, available.anonymous);
    }
  }
  bool loads_in_the_way = false;
  for (Rank* rank : victims) {
    if (rank->evicting || rank->to_give.cached + rank->to_give.anonymous == 0) continue;
    loads_in_the_way = loads_in_the_way || rank->loading > 0;
    if (rank->loading == 0) evict(*rank, rank->to_give);
  }

  const bool evicting = std::ranges::any_of(ranks_, [](const Rank& rank) { return rank.evicting; });
  if (loads_in_the_way || evicting) return true;
  if (shortfall(bytes) > 0 && reach == Reach::kReady && node_.spill_cached > kExtentBytes) {
    trimming_spill_ = machine_.limit_spill_cache(excess(node_.spill_cached, shortfall(bytes)));
  }
  return trimming_spill_;
}

void Residency::evict(Rank& rank, const Eviction& eviction) {
  begin_paging();
  rank.evicting = true;
  rank.cached_asked = eviction.cached;
  rank.anonymous_asked = eviction.anonymous;
  rank.freeing = eviction.cached + eviction.anonymous;
  freeing_ += rank.freeing;
  machine_.evict(rank.index, eviction);
}

// A running rank can touch more of its file than was foreseen, or more than the whole budget.
void Residency::keep_to_budget() {
  if (charged_ <= settings_.budget || make_room(0, Reach::kReady, nullptr)) return;
  shrink_running_ranks();
  for (Rank& rank : ranks_) {
    if (shortfall(0) == 0) return;
    if (rank.state != Rank::kRunning || rank.evicting || rank.stuck || rank.cached < 4 * kExtentBytes)
      continue;
    rank.evicting = true;
    rank.trim_ceiling = excess(rank.cached, shortfall(0)) + settings_.budget / 4;
    rank.freeing = std::min(rank.cached, shortfall(0) + settings_.budget / 8);
    freeing_ += rank.freeing;
    machine_.trim(rank.index, rank.freeing);
  }
}

// When the budget has fallen, the anonymous memory of those that run may be more than all of it.
void Residency::shrink_running_ranks() {
  uint64_t anonymous = node_.fixed;
  for (const Rank& rank : ranks_) anonymous += rank.anonymous;
  uint64_t over = excess(anonymous, settings_.budget);
  for (Rank& rank : ranks_) {
    const uint64_t bytes = std::min(convertible(rank), round_up(over, kExtentBytes));
    if (rank.state != Rank::kRunning || bytes < kExtentBytes) continue;
    begin_paging();
    allow(rank, excess(std::min(rank.mapped, rank.anonymous), bytes));
    machine_.shrink(rank.index);
    over = excess(over, bytes);
  }
}

// A rank that brings pages in for others goes on once they are measured, and fit or cannot be made to.
void Residency::settle_growth() {
  if (charged_ > settings_.budget && freeing_ > 0) return;
  for (Rank& rank : ranks_) {
    if (rank.evicting || rank.growth_settled == rank.grown_without_slot) continue;
    machine_.settle_growth(rank.index, rank.growth_settled = rank.grown_without_slot);
  }
}

// A spilled byte that reaches the disk is written and read, a rank's clean page only read, so the spill file
// may displace the ranks that wait. While the job fits, it gets just what is free.
void Residency::limit_spill_cache() {
  uint64_t limit = node_.spill_cached + (stalled_ ? 0 : room());
  if (paging_) {
    uint64_t needed = node_.fixed + unevictable_;
    for (const Rank& rank : ranks_)
      needed +=
          rank.state == Rank::kRunning ? charge(rank) + rank.wanted - std::min(rank.wanted, rank.allowed) : 0;
    limit = std::min(settings_.budget / 2, excess(settings_.budget, needed));
  }
  if (trimming_spill_ && stalled_) limit = std::min(limit, node_.spill_cached);
  trimming_spill_ = machine_.limit_spill_cache(limit);
}

}  // namespace bdmpi
