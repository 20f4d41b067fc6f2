#include "bdmprun/schedule/evictor.hpp"

#include <algorithm>

#include "common/turn_plan.hpp"

namespace bdmpi {
namespace {

using Rank = Ledger::Rank;

// Each order wakes or interrupts a rank, so it frees at least this part of the budget.
constexpr uint64_t kOrdersPerBudget = 64;

// Less than this is the few pages that obeying an order touches again.
constexpr uint64_t kLeastOrder = 256 * kKiB;

struct Offer {
  Duration score;
  uint64_t bytes;
  Rank* rank;
};

// The nearest bins are cut to what the rank can still have. What it has not sorted yet, it has just taken.
void add_offers(std::vector<Offer>& offers, Rank& rank, const Holdings& holdings, uint64_t evictable) {
  const size_t first = offers.size();
  for (size_t index = 0; index < Bin::kCount; ++index) {
    if (const uint64_t bytes = holdings.bytes(Bin(index)))
      offers.push_back({Bin(index).score(rank.wait), bytes, &rank});
  }
  const auto own = std::span(offers).subspan(first);
  std::ranges::sort(own, std::greater(), &Offer::score);
  for (Offer& offer : own) evictable -= offer.bytes = std::min(offer.bytes, evictable);
  // Some of that is the small heap, which every turn touches.
  const uint64_t small = std::min(evictable, kExtentBytes);
  offers.push_back({Bin(Cost::kWrite, {}).score(rank.wait), evictable - small, &rank});
  offers.push_back({Bin(Cost::kScattered, {}).score(rank.wait), small, &rank});
}

}  // namespace

void Evictor::revoke(Rank& rank) {
  if (ledger_.revoke(rank) && rank.state == Rank::kReady) queue_has_changed_ = true;
}

// That costs no I/O, and often shows that there is room after all. Where full steps are slow, one makes room
// for many short ones.
void Evictor::take_back_promises(uint64_t bytes, Duration worth) {
  const NodeSettings& settings = ledger_.settings();
  if (!ledger_.is_paging() && settings.full_step_every != Duration::zero()) bytes += settings.budget / 16;
  for (const Rank::State state : {Rank::kBlocked, Rank::kRunning, Rank::kReady}) {
    for (Rank& rank : ledger_.ranks()) {
      if (ledger_.shortfall(bytes) == 0) return;
      if (rank.state != state || !rank.admitted) continue;
      if (state == Rank::kRunning) {
        ledger_.withdraw_unused_allowance(rank);
      } else if (state == Rank::kBlocked || worth == kVital) {
        revoke(rank);
      }
    }
  }
}

bool Evictor::make_room(uint64_t bytes, Duration worth, const Rank* spared) {
  if (bytes <= ledger_.room() && ledger_.overdraft() == 0) return false;
  take_back_promises(bytes, worth);

  // Looking at a running rank's memory and unmapping it takes its time. Reading beyond the next rank is not
  // worth that, nor is any reading ahead if that is the time of the only slot and there is room for two.
  const NodeSettings& settings = ledger_.settings();
  const bool next_is_in = std::ranges::any_of(
      ledger_.ranks(), [](const Rank& rank) { return rank.state == Rank::kReady && rank.admitted; });
  const auto is_spared = [&](const Rank& rank) {
    return worth != kVital &&
           (next_is_in || (settings.slots == 1 && rank.anonymous + rank.cached <= settings.budget / 2));
  };
  std::vector<Offer> offers;
  for (Rank& rank : ledger_.ranks().first(ledger_.shortfall(bytes) == 0 ? 0 : ledger_.ranks().size())) {
    // A slot's holder that is asleep would not see an order.
    const bool can_obey = rank.state == Rank::kRunning
                              ? !is_spared(rank) && (!rank.slot_reassigned || rank.wanted != 0)
                              : !rank.admitted;
    if (rank.claimed && can_obey && &rank != spared && rank.state != Rank::kDone)
      add_offers(offers, rank, machine_.holdings(rank.index), ledger_.evictable(rank));
  }
  std::ranges::stable_sort(offers, std::greater(), &Offer::score);

  // A rank that is busy with I/O is counted on for later, so that nothing dearer goes in its place.
  const uint64_t needed = ledger_.shortfall(bytes);
  const uint64_t wanted = round_up(std::max(needed, settings.budget / kOrdersPerBudget), kExtentBytes);
  std::vector<uint64_t> shares(offers.empty() ? 0 : ledger_.ranks().size());
  uint64_t found = 0;
  for (const Offer& offer : offers) {
    if (found >= wanted || offer.score <= worth) break;
    const uint64_t ordered = offer.rank->order ? offer.rank->order->release : 0;
    uint64_t& share = shares[static_cast<size_t>(offer.rank->index)];
    const uint64_t counted = std::max(share < kLeastOrder ? 0 : share, ordered);
    share = std::min(share + offer.bytes, counted + std::max(wanted - found, kLeastOrder));
    found += share < kLeastOrder ? 0 : excess(share, counted);
  }
  bool is_coming = false;
  for (Rank& rank : ledger_.ranks()) {
    const uint64_t share = shares.empty() ? 0 : shares[static_cast<size_t>(rank.index)];
    if (share < kLeastOrder && !rank.order) continue;
    if (share != 0 && !rank.order && (rank.loading == 0 || rank.admitted))
      ledger_.give_order(rank, {share, rank.wait});
    is_coming = is_coming || share != 0 || (rank.order && rank.order->fetch == 0);
  }
  if (is_coming) return true;

  const uint64_t spill = ledger_.node().spill_cached;
  if (needed > 0 && worth == kVital && spill > kExtentBytes)
    trimming_spill_ = machine_.limit_spill_cache(excess(spill, needed));
  return trimming_spill_;
}

void Evictor::limit_spill_cache(bool rank_waits_for_room) {
  const uint64_t cached = ledger_.node().spill_cached;
  uint64_t limit =
      ledger_.is_paging() ? ledger_.spill_limit() : cached + (rank_waits_for_room ? 0 : ledger_.room());
  if (trimming_spill_ && rank_waits_for_room) limit = std::min(limit, cached);
  trimming_spill_ = machine_.limit_spill_cache(limit);
}

}  // namespace bdmpi
