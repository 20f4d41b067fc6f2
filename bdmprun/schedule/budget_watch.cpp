#include "bdmprun/schedule/budget_watch.hpp"

#include <algorithm>

#include "launch/host/slurm.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// The host is looked at again before a neighbour could have filled what is spare.
constexpr uint64_t kFastestGrowthPerMs = 10 * kMiB;
constexpr Duration kShortestPause = 20ms;
constexpr Duration kLongestPause = 250ms;

// What a few threads can fill in the shortest pause.
constexpr uint64_t kTightRoom = 128 * kMiB;

// A claim that has not risen is repeated only this often.
constexpr Duration kPauseBetweenClaims = 2ms;

// The host's figures jitter, and each change of the budget moves memory.
constexpr uint64_t kIgnoredChange = 128;  // Parts of the total.

}  // namespace

BudgetWatch::BudgetWatch(const MemoryGauge& gauge, int masters_on_host, NodeRecord& node,
                         std::function<uint64_t()> measure_own)
    : gauge_(gauge),
      masters_(masters_on_host),
      node_(node),
      measure_own_(std::move(measure_own)),
      neighbours_(gauge.limit_file()) {}

void BudgetWatch::tell_ranks(uint64_t room) {
  const bool is_tight = room < kTightRoom;
  node_.host_is_full = is_tight && gauge_.is_exhausted();
  if (!node_.host_is_tight.exchange(is_tight) || node_.host_is_full) return;
  ++node_.looks_with_room;
  sys::futex_wake_all(node_.looks_with_room);
}

// The node may grow or shrink while the host is read. The higher figure does not blame that on a neighbour.
void BudgetWatch::look_at_host(const std::vector<MemoryClaim>& others, uint64_t claimed) {
  const uint64_t before = measure_own_();
  const HostMemory host = gauge_.read();
  own_.anonymous = measure_own_();
  if (!host.room) return;
  tell_ranks(*host.room);
  uint64_t taken = std::max(before, own_.anonymous);
  for (const MemoryClaim& other : others) taken += other.anonymous;
  const uint64_t total = less_margin(std::min(*host.room + taken, host.hard_cap.value_or(UINT64_MAX)));
  if (std::max(total, total_) - std::min(total, total_) > total / kIgnoredChange) total_ = total;
  const auto pause =
      std::chrono::milliseconds(excess(share_of(total_, false, others), claimed) / kFastestGrowthPerMs);
  next_look_ = Clock::now() + std::clamp<Duration>(pause, kShortestPause, kLongestPause);
}

uint64_t BudgetWatch::claim(uint64_t bytes, bool wants_more) {
  const Instant now = Clock::now();
  if (bytes <= own_.bytes && now < next_claim_ && now < next_look_) return budget_;
  next_claim_ = now + kPauseBetweenClaims;
  own_.bytes = bytes;
  own_.wants_more = wants_more;
  neighbours_.publish(own_);
  const std::vector<MemoryClaim> others = neighbours_.claims();
  if (now >= next_look_) {
    next_look_ = now + kLongestPause;
    look_at_host(others, bytes);
    neighbours_.publish(own_);
  }
  const uint64_t for_job = std::min(total_, less_margin(slurm::memory().value_or(UINT64_MAX)));
  budget_ = std::min(share_of(total_, wants_more, others), for_job / static_cast<uint64_t>(masters_));
  return budget_;
}

}  // namespace bdmpi
