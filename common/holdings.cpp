#include "common/holdings.hpp"

#include <algorithm>
#include <bit>

namespace bdmpi {
namespace {

// A disk takes about twice as long to write as to read. A fault that reads one page takes as long as 30 to 50
// pages of a large read do.
constexpr std::array kWeights{1, 3, 32};

// Two for each doubling of the distance.
size_t step_of(Duration distance) {
  const auto halves = static_cast<uint64_t>(2 * (distance + Bin::kNearest) / Bin::kNearest);
  const auto doublings = static_cast<size_t>(std::bit_width(halves)) - 2;
  return std::min<size_t>(2 * doublings + (halves >> doublings & 1U), Bin::kDistances - 1);
}

}  // namespace

Bin::Bin(Cost cost, Duration distance) : index_(static_cast<size_t>(cost) * kDistances + step_of(distance)) {}

Duration Bin::score(Duration wait) const {
  const size_t step = index_ % kDistances;
  const Duration distance = kNearest / 2 * (static_cast<int64_t>(2 + step % 2) << step / 2);
  return (wait + distance) / kWeights[index_ / kDistances];
}

Holdings Holdings::furthest(uint64_t wanted, Duration wait) const {
  Holdings part{};
  while (wanted >= kPageBytes) {
    size_t best = Bin::kCount;
    for (size_t index = 0; index < Bin::kCount; ++index) {
      if (pages[index] == 0 || part.pages[index] != 0) continue;
      if (best == Bin::kCount || Bin(index).score(wait) > Bin(best).score(wait)) best = index;
    }
    if (best == Bin::kCount) break;
    part.add(Bin(best), std::min(wanted, bytes(Bin(best))));
    wanted -= part.bytes(Bin(best));
  }
  return part;
}

}  // namespace bdmpi
