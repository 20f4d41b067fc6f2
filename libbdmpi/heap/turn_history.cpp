#include "libbdmpi/heap/turn_history.hpp"

#include <algorithm>
#include <utility>

namespace bdmpi::heap {
namespace {

using Run = TurnPlan::Run;

constexpr uint64_t kMostBytesWhenLight = 2 * kExtentBytes;
constexpr uint8_t kLongestPattern = 12;

// Huge pages round the ends of a piece to this.
constexpr uint32_t kBlur = kExtentGranules;

bool holds(const TurnPlan& plan, uint32_t granule) {
  return std::ranges::any_of(plan.used(), [=](Run run) { return granule - run.first < run.count(); });
}

bool continues(Run run, Run earlier) {
  return run.first > earlier.first && run.end > earlier.end && run.first <= earlier.end + kBlur &&
         run.first + 2 * kBlur > earlier.end && run.count() >= kBlur &&
         run.count() <= 2 * earlier.count() + kBlur && earlier.count() <= 2 * run.count() + kBlur;
}

}  // namespace

void add_to_plan(TurnPlan& plan, Run run) {
  if (run.end <= run.first) return;
  Run* const begin = plan.runs.data();
  Run* end = begin + plan.size;
  if (plan.size == plan.runs.size() &&
      std::none_of(begin, end, [&](Run other) { return other.first <= run.end && run.first <= other.end; })) {
    Run* closest = begin;
    for (Run* at = begin; at + 1 < end; ++at) {
      if (at[1].first - at->end < closest[1].first - closest->end) closest = at;
    }
    closest->end = closest[1].end;
    end = std::copy(closest + 2, end, closest + 1);
  }
  Run* const from = std::partition_point(begin, end, [&](Run other) { return other.end < run.first; });
  Run* const to = std::partition_point(from, end, [&](Run other) { return other.first <= run.end; });
  if (from == to) {
    std::copy_backward(from, end, end + 1);
    ++end;
  } else {
    run = {std::min(run.first, from->first), std::max(run.end, to[-1].end)};
    if (to != from + 1) end = std::copy(to, end, from + 1);
  }
  *from = run;
  plan.size = static_cast<uint16_t>(end - begin);
}

uint64_t bytes_beyond(const TurnPlan& plan, const TurnPlan& other) {
  uint64_t common = 0;
  for (const Run ours : plan.used()) {
    for (const Run theirs : other.used())
      common += excess(std::min(ours.end, theirs.end), std::max(ours.first, theirs.first));
  }
  return plan.bytes() - common * kGranuleBytes;
}

bool TurnHistory::Stream::takes(Run run) const {
  return seen.count() != 0 && run.first <= seen.end + kBlur && run.end + step + kBlur >= seen.first &&
         run.count() <= 2 * (step + kBlur) && 2 * run.count() >= step;
}

void TurnHistory::Stream::advance_to(Run run) {
  if (continues(run, latest)) {
    std::shift_left(advances.begin(), advances.end(), 1);
    advances.back() = run.end - latest.end;
    step = std::ranges::max(advances);
  }
  wrapped = run.end <= seen.end && (wrapped || run.first < latest.first);
  seen = {std::min(seen.first, run.first), std::max(seen.end, run.end)};
  latest = run;
}

// The piece may begin in the extent where the last one ended.
Run TurnHistory::Stream::after(Run run) const {
  if (wrapped && run.end >= seen.end && run.count() > kBlur) return {};
  return {run.end - std::min(kBlur, run.count()), std::min(run.end + step, wrapped ? seen.end : UINT32_MAX)};
}

void TurnHistory::Stint::learn(const TurnPlan& touched) {
  const TurnPlan before = std::exchange(steady, {});
  std::array<Stream, 4> alive{};
  auto* next = alive.begin();
  for (const Run run : touched.used()) {
    // A large piece that is touched twice in a row has stopped.
    auto* known = std::ranges::find_if(streams, [&](const Stream& stream) {
      return stream.takes(run) && (run != stream.latest || run.count() <= 2 * kBlur);
    });
    const auto earlier = std::ranges::find_if(before.used(), [&](Run old) {
      return continues(run, old) && !holds(touched, old.first) && !holds(before, run.end - 1);
    });
    if (next == alive.end() || (known == streams.end() && earlier == before.used().end())) {
      add_to_plan(steady, run);
      continue;
    }
    if (known == streams.end()) add_to_plan(steady, run);  // One step may be chance.
    *next = known != streams.end() ? std::exchange(*known, {}) : Stream{*earlier, *earlier, {}, 0, false};
    next++->advance_to(run);
  }
  streams = alive;
}

// Another stint may have moved a stream on, as the one that starts each pass over the array does.
TurnPlan TurnHistory::expect(const Stint& stint) const {
  TurnPlan plan = stint.steady;
  plan.moving = stint.moving();
  for (const Stream& stream : stint.streams) {
    if (stream.seen.count() == 0) continue;
    Run latest = stream.latest;
    for (const Run run : last_long_.used()) {
      const bool is_steady = std::ranges::find(stint.steady.used(), run) != stint.steady.used().end();
      if (run == stream.latest || (stream.takes(run) && !is_steady)) latest = run;
      if (run == stream.latest) break;
    }
    add_to_plan(plan, stream.after(latest));
  }
  return plan;
}

bool TurnHistory::knows(uint64_t site) const {
  return std::ranges::any_of(stints_, [=](const Stint& stint) { return stint.site == site; });
}

bool TurnHistory::wants_look() const {
  return current_ != nullptr && (current_->long_stints_before != long_stints_ || current_->moving());
}

void TurnHistory::record(const TurnPlan* touched, bool brief) {
  if (current_ == nullptr) return;
  const bool moving = current_->moving();
  // A piece of an array that was read ahead can take very little time.
  if (moving && touched != nullptr && bytes_beyond(*touched, last_long_) >= kExtentBytes) brief = false;
  if (std::exchange(current_->was_long, !brief) && brief) {
    // The last round of a loop is often brief, and says nothing of the next loop.
  } else if (brief && current_->long_stints_before == long_stints_) {
    // Nothing long has come between, so its pages are still in, and a plan would only slow its turns.
    current_->steady.size = 0;
    current_->streams = {};
  } else if (touched != nullptr) {
    current_->learn(*touched);
  }
  if (!brief) {
    last_long_ = *touched;
    ++long_stints_;
  }
  current_->long_stints_before = long_stints_;

  if (!brief && (moving || touched->bytes() > kMostBytesWhenLight)) {
    light_in_a_row_ = 0;
  } else if (light_in_a_row_ < kLongestPattern) {
    ++light_in_a_row_;
  }
}

TurnPlan TurnHistory::begin(uint64_t site) {
  Stint* oldest = stints_.data();
  const Stint* same_site = nullptr;
  for (Stint& stint : stints_) {
    if (stint.last_seen != 0 && stint.site == site) {
      if (stint.light_before == light_in_a_row_) {
        stint.last_seen = ++clock_;
        current_ = &stint;
        return expect(stint);
      }
      if (same_site == nullptr || stint.last_seen > same_site->last_seen) same_site = &stint;
    }
    if (stint.last_seen < oldest->last_seen) oldest = &stint;
  }
  // A site that has only just begun a heavy stint is no guide to the light one that may follow it.
  const bool borrow = same_site != nullptr && same_site != current_;
  *oldest = borrow ? *same_site : Stint{};
  oldest->site = site;
  oldest->last_seen = ++clock_;
  oldest->long_stints_before = UINT64_MAX;
  oldest->light_before = light_in_a_row_;
  current_ = oldest;
  return expect(*oldest);
}

}  // namespace bdmpi::heap
