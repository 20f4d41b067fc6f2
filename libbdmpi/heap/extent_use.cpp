#include "libbdmpi/heap/extent_use.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace bdmpi::heap {

using std::chrono::microseconds;

// A slow pass over an extent is over in fewer looks than this.
constexpr uint8_t kUsesToJudge = 12;

void ExtentUse::note_look(Sighting seen, Duration now) {
  seen_ = seen;
  const bool is_used = seen.referenced != 0;
  recent_ = static_cast<uint8_t>(recent_ << 1U | (is_used ? 1 : 0));
  was_in_use_ = std::exchange(is_in_use_, is_used);
  if (!is_used) return;
  if (std::exchange(was_used_, true) && !was_in_use_) {
    std::shift_right(pauses_.begin(), pauses_.end(), 1);
    pauses_[0] = static_cast<uint32_t>(std::min<int64_t>((now - last_) / microseconds(1), UINT32_MAX));
    std::ranges::replace(pauses_, 0U, uint32_t{pauses_[0]});  // The first stands for those that are to come.
  }
  last_ = now;
  // A slow pass over the extent takes several looks, and is still dense.
  volume_ = static_cast<uint16_t>(volume_ - volume_ / 8 + seen.referenced);
  peak_ = std::max<uint16_t>(static_cast<uint16_t>(peak_ - peak_ / 4), seen.referenced);
  if (uses_ < kUsesToJudge) ++uses_;
  pages_in_stint_ =
      static_cast<uint16_t>(std::min<uint64_t>(pages_in_stint_ + seen.referenced, kExtentPages));
}

void ExtentUse::note_resident(uint64_t pages, Duration now) {
  if (resident_ == 0 && pages != 0) arrived_ = now, uses_ = 0;
  resident_ = static_cast<uint16_t>(pages);
}

uint64_t ExtentUse::end_stint() {
  recent_ = 0;
  return std::exchange(pages_in_stint_, 0);
}

// A pass over an array is seen in an extent at two looks at most.
bool ExtentUse::is_reused() const { return std::popcount(recent_) > 2; }

bool ExtentUse::is_mostly_idle() const {
  return uses_ == kUsesToJudge && resident_ > 2 * peak_ + kExtentPages / 8;
}

// Only pauses that keep their length say when it will be used. Otherwise, the longer it has been idle, the
// longer it is likely to stay so. Both numbers were chosen by replaying other people's programs.
Duration ExtentUse::next_use(Duration now) const {
  constexpr int kStayPerIdle = 4;
  const Duration idle = now - last_;
  const auto [shortest, longest] = std::ranges::minmax(pauses_);
  const Duration limit = microseconds(shortest) * 3 / 2;
  const bool is_regular = shortest != 0 && microseconds(longest) <= limit && idle <= limit;
  const Duration guess =
      is_regular ? std::max(microseconds(shortest) - idle, Duration::zero()) : kStayPerIdle * idle;
  // What was read ahead is about to be used.
  return arrived_ > last_ ? std::min(guess, stay(now)) : guess;
}

}  // namespace bdmpi::heap
