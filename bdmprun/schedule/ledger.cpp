// Residency's accounting. A rank that is not admitted cannot run, so it is charged what it holds. An admitted
// one may run at any moment, so it is charged all that it is allowed to touch.
#include <algorithm>
#include <utility>

#include "bdmprun/schedule/residency.hpp"
#include "common/memory_account.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// Page tables, the kernel's stack and the like, which no process's own figures show.
constexpr uint64_t kKernelBytes = 160 * kKiB;

// Stack, static data and the library's own state: what a slave holds outside the paged heap.
constexpr uint64_t kOutsideHeap = 512 * kKiB;

// malloc's tables and a first extent for small objects.
constexpr uint64_t kFirstAllowance = 4 * kExtentBytes;

// A rank keeps a small heap in memory, so that its light turns read nothing.
constexpr uint64_t kMostKept = 4 * kMiB;

// Only a turn that is this long, or reads this much, is a guide to the next.
constexpr Duration kHeavyTurn = 10ms;
constexpr uint64_t kHeavyRead = 8 * kMiB;
constexpr size_t kTurnsRemembered = 3;

}  // namespace

uint64_t Residency::least_budget(const Settings& settings, uint64_t fixed) {
  const auto ranks = static_cast<uint64_t>(settings.ranks);
  return fixed + ranks * (kKernelBytes + kOutsideHeap) + settings.message_memory + 2 * kFirstAllowance;
}

uint64_t Residency::held_by(const Rank& rank) {
  return rank.unborn || rank.state == Rank::kDone
             ? 0
             : kKernelBytes + rank.anonymous + rank.cached + rank.loading;
}

uint64_t Residency::held() const {
  uint64_t bytes = node_.fixed + node_.spill_cached;
  for (const Rank& rank : ranks_) bytes += excess(held_by(rank), rank.loading) + rank.outgrown;
  return bytes;
}

// What a rank may map in a turn without asking.
uint64_t Residency::spare_allowance(const Rank& rank) {
  return rank.claimed ? kExtentBytes : kFirstAllowance;
}

uint64_t Residency::charge_with(const Rank& rank, uint64_t allowance) const {
  // The loader fills thread-local arrays before a slave can ask for room, so the first tells for the others.
  const uint64_t loaded = rank.claimed || rank.at_start != 0 ? 0 : largest_start_;
  const uint64_t outside = std::max({kOutsideHeap, loaded, rank.outside_heap,
                                     excess(rank.anonymous, rank.claimed ? rank.mapped : allowance)});
  const uint64_t heap = std::max(allowance, rank.mapped);
  // Should the rank write what it borrows after all, the kernel can reclaim as much of the spill file.
  const uint64_t shared = std::min({rank.borrows, excess(heap, rank.anonymous),
                                    node_.spill_cached / static_cast<uint64_t>(settings_.slots)});
  return kKernelBytes + outside + heap - shared + rank.cached + rank.loading + settings_.message_memory;
}

uint64_t Residency::charge(const Rank& rank) const {
  if (rank.state == Rank::kDone) return 0;
  if (rank.admitted || rank.restless) return charge_with(rank, rank.allowed);
  // Room is kept for a slave yet to start, since those before it may be asleep and beyond paging out.
  return rank.unborn ? kKernelBytes + kOutsideHeap : held_by(rank);
}

uint64_t Residency::admission_cost(const Rank& rank) const {
  return excess(charge_with(rank, rank.mapped + spare_allowance(rank)), charge(rank));
}

uint64_t Residency::convertible(const Rank& rank) const {
  const uint64_t kept = std::clamp(settings_.budget / 8 / ranks_.size(), kOutsideHeap, kMostKept);
  return rank.spent ? 0 : std::min(rank.mapped, excess(rank.anonymous, kept));
}

// A rank with a scratch file leaves room for its file pages too.
uint64_t Residency::anonymous_limit(const Rank& rank) const {
  const uint64_t others = excess(unevictable_, rank.anonymous - convertible(rank));
  const uint64_t usable =
      excess(settings_.budget, node_.fixed + others + kOutsideHeap + settings_.message_memory);
  return std::max(kFirstAllowance, rank.has_file ? usable / 4 * 3 : usable);
}

// The room to keep free, going by recent turns: for what the running ranks have yet to allocate, and for what
// the next will, should the one before it keep what it took. Freeing it early is what writes behind.
uint64_t Residency::reserve(const Rank& next) const {
  uint64_t bytes = settings_.budget / 128;
  if (recent_growth_.empty()) return bytes;
  const Growth& last = recent_growth_.back();
  const uint64_t allowance = std::ranges::max(recent_growth_, {}, &Growth::allowance).allowance;
  const auto has_plan = [](const Rank& rank) { return rank.missing + rank.read_ahead > 0; };
  for (const Rank& rank : ranks_) {
    if (rank.state != Rank::kRunning) continue;
    bytes += excess(rank.allowed_at_admission + allowance, rank.allowed);
    if (!has_plan(rank)) bytes += excess(last.unforeseen, rank.cached);
  }
  return bytes + last.anonymous + (has_plan(next) ? 0 : excess(last.unforeseen, next.cached));
}

void Residency::measure(Rank& rank) {
  const uint64_t before = rank.cached;
  static_cast<RankMemory&>(rank) = machine_.measure(rank.index);
  // Pages that are still being read show as cached already.
  if (rank.loading > 0)
    rank.cached = std::max(std::min(before, rank.cached), excess(rank.cached, rank.loading));
  rank.missing = excess(rank.missing, rank.loading);
  rank.stale = rank.admitted;
}

// A rank runs on while it is trimmed, and can change pages faster than the disk takes them.
void Residency::watch_trim(Rank& rank) {
  if (!rank.trim_ceiling) return;
  const uint64_t cached = machine_.measure(rank.index).cached;
  rank.outgrown = excess(cached, rank.cached + rank.loading);
  if (cached > *rank.trim_ceiling && rank.state == Rank::kRunning) machine_.hold_to_disk(rank.index);
}

void Residency::end_turn(Rank& rank) {
  const std::optional<Instant> began = std::exchange(rank.running_since, std::nullopt);
  if (!began) return;
  if (std::exchange(rank.read_ahead, 0) < kHeavyRead && now_ - *began < kHeavyTurn) return;
  recent_growth_.push_back({excess(rank.allowed, rank.allowed_at_admission),
                            excess(rank.anonymous, rank.at_admission.anonymous),
                            excess(rank.cached, rank.at_admission.cached)});
  if (recent_growth_.size() > kTurnsRemembered) recent_growth_.pop_front();
}

void Residency::observe(Rank& rank, bool tick) {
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
  if (ran) rank.last_ran = now_;
  if (ran || rank.grown_without_slot != before.grown_without_slot) {
    rank.stale = true;
    rank.spent = rank.stuck = rank.shrunk = false;
    rank.load_ticket = 0;
  }
  if (rank.claimed && (ran || rank.state != before.state)) {
    rank.since = now_;
    rank.ready_at_turn = turns_;
  }
  turns_ += rank.turns - before.turns;
  if (ran && !rank.running_since) rank.running_since = now_;

  // The kernel may have dropped pages of its own accord, so what is missing is judged when it is needed.
  const bool now_queued = rank.state == Rank::kReady && before.state == Rank::kBlocked && rank.has_file;
  const bool watched = tick && ran && (is_tight() || rank.has_file || settings_.measure_always);
  if (!rank.unborn && !rank.evicting &&
      (rank.admitted ? watched : rank.stale || now_queued || (tick && rank.restless)))
    measure(rank);
  if (tick) watch_trim(rank);
  if (!rank.admitted) end_turn(rank);
}

void Residency::loaded(int rank, uint64_t bytes) {
  Rank& loaded = ranks_[static_cast<size_t>(rank)];
  loaded.loading -= bytes;
  loaded.cached += bytes;
  if (loaded.loading == 0 && loaded.state != Rank::kDone) measure(loaded);
}

void Residency::evicted(int rank) {
  Rank& victim = ranks_[static_cast<size_t>(rank)];
  const RankMemory before = victim;
  victim.evicting = false;
  victim.freeing = victim.outgrown = 0;
  victim.trim_ceiling.reset();
  if (std::exchange(victim.restless, false))
    machine_.allow(rank, victim.allowed = 0, anonymous_limit(victim));
  if (victim.state == Rank::kDone) return;
  measure(victim);
  converted_ += excess(before.anonymous, victim.anonymous);
  if (excess(before.anonymous, victim.anonymous) < std::exchange(victim.anonymous_asked, 0) / 2)
    victim.spent = true;
  // Pages that will not go, as on a scratch folder in RAM, must not be asked for again and again.
  victim.stuck = std::exchange(victim.cached_asked, 0) > 0 && victim.cached >= before.cached;
}

}  // namespace bdmpi
