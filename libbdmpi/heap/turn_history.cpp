#include "libbdmpi/heap/turn_history.hpp"

#include <algorithm>

namespace bdmpi::heap {
namespace {

constexpr uint64_t kMostExtentsWhenLight = 2;
constexpr uint8_t kLongestPattern = 12;

}  // namespace

void add_to_plan(TurnPlan& plan, uint32_t extent) {
  const auto gap_before = [&](uint32_t index) {
    const uint32_t next = index == plan.size ? extent : plan.runs[index].first;
    return next - plan.runs[index - 1].first - plan.runs[index - 1].count;
  };
  if (plan.size > 0 && (gap_before(plan.size) == 0 || plan.size == plan.runs.size())) {
    uint32_t closest = plan.size;
    for (uint32_t index = 1; index < plan.size && gap_before(closest) > 0; ++index) {
      if (gap_before(index) < gap_before(closest)) closest = index;
    }
    if (closest == plan.size) {
      plan.runs[closest - 1].count += gap_before(closest) + 1;
      return;
    }
    plan.runs[closest - 1].count += gap_before(closest) + plan.runs[closest].count;
    std::shift_left(plan.runs.begin() + closest, plan.runs.end(), 1);
    --plan.size;
  }
  plan.runs[plan.size++] = {extent, 1};
}

void TurnHistory::record(const TurnPlan* touched) {
  if (current_ == nullptr) return;
  if (touched != nullptr) {
    current_->touched = *touched;
    current_->brief_in_a_row = 0;
  } else if (++current_->brief_in_a_row >= 2) {
    current_->touched.size = 0;
  }
  const bool light = touched == nullptr || touched->extents() <= kMostExtentsWhenLight;
  if (!light) {
    light_in_a_row_ = 0;
  } else if (light_in_a_row_ < kLongestPattern) {
    ++light_in_a_row_;
  }
}

const TurnPlan& TurnHistory::begin(uint64_t site) {
  Phase* oldest = phases_.data();
  const Phase* same_site = nullptr;
  for (Phase& phase : phases_) {
    if (phase.last_seen != 0 && phase.site == site) {
      if (phase.light_before == light_in_a_row_) {
        phase.last_seen = ++clock_;
        current_ = &phase;
        return phase.touched;
      }
      if (same_site == nullptr || phase.last_seen > same_site->last_seen) same_site = &phase;
    }
    if (phase.last_seen < oldest->last_seen) oldest = &phase;
  }
  // A site that has only just begun a heavy phase is no guide to the light one that may follow it.
  const bool borrow = same_site != nullptr && same_site != current_;
  *oldest = {site, ++clock_, light_in_a_row_, 0, borrow ? same_site->touched : TurnPlan{}};
  current_ = oldest;
  return current_->touched;
}

}  // namespace bdmpi::heap
