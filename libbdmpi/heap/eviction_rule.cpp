#include "libbdmpi/heap/eviction_rule.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// What a rank has finished with for now is at least a tick away.
constexpr Duration kShortestPause = 4ms;

// Whether a pass over an array has just gone through the extent, and on to the next.
bool is_passed(const ExtentTable& table, uint64_t index) {
  const auto is_new = [](const ExtentUse& use) { return use.is_used_in_last(1) && !use.is_used_in_last(2); };
  const ExtentUse& use = table[index].use;
  return index + 1 < table.all().end_extent() && is_new(use) && is_new(table[index + 1].use) &&
         !use.is_reused() && use.seen().referenced == kExtentPages;
}

Duration distance_of(const ExtentTable& table, uint64_t index, Standpoint at) {
  const Extent& extent = table[index];
  const Duration guess = extent.use.next_use(at.last_look);
  if (at.is_running && extent.use.is_used_in_last(1))
    return is_passed(table, index) ? std::max(guess, kShortestPause) : Duration::zero();
  // The longer a stint goes on without the extent, the less its plan is believed.
  if (extent.planned && !extent.use.is_used_in_stint())
    return std::clamp(at.last_look - at.stint_began, Duration::zero(), guess);
  return at.is_running ? guess : std::max(guess, kShortestPause);
}

// This foresees grain_after_eviction, which takes more to give up single pages than to begin with them.
bool comes_back_in_pages(const Extent& extent) {
  const uint64_t mapped = extent.use.seen().mapped;
  const bool is_little = mapped < kExtentPages / 2;
  const bool is_sparse = extent.use.is_sparse();
  return mapped != 0 &&
         (extent.traits.grain == Grain::kPage ? is_little || is_sparse : is_little && is_sparse);
}

Bin bin_of(const ExtentTable& table, uint64_t index, Standpoint at) {
  const Extent& extent = table[index];
  const ExtentUse& use = extent.use;
  const Duration distance = distance_of(table, index, at);
  const bool is_clean = extent.traits.backing == Backing::kFile
                            ? use.seen().dirty == 0
                            : use.resident_bytes() == 0 ||
                                  (extent.is_stored && (!extent.rewritten || extent.times_unchanged != 0));
  const Cost cost = is_clean ? Cost::kRead : Cost::kWrite;
  // Evicting it frees the many idle pages for good, and only the few others come back.
  if (use.is_mostly_idle()) return {cost, std::max(distance, use.stay(at.last_look))};
  return {comes_back_in_pages(extent) ? Cost::kScattered : cost, distance};
}

}  // namespace

uint64_t bytes_to_gain(const Extent& extent, Standpoint at) {
  const Traits& traits = extent.traits;
  if (traits.backing == Backing::kFile) return extent.use.resident_bytes();
  if (traits.backing != Backing::kAnonymous || traits.pinned || traits.in_use || traits.spared) return 0;
  return at.is_running ? kExtentBytes : extent.use.resident_bytes();
}

Holdings holdings_of(const ExtentTable& table, Standpoint at) {
  Holdings holdings{};
  for (uint64_t index = 0; index < table.all().end_extent(); ++index) {
    if (const uint64_t bytes = bytes_to_gain(table[index], at)) holdings.add(bin_of(table, index, at), bytes);
  }
  return holdings;
}

uint64_t working_set_of(const ExtentTable& table) {
  uint64_t bytes = 0;
  for (const Extent& extent : table.around(table.all())) {
    if (extent.traits.backing != Backing::kNone && extent.use.is_reused())
      bytes += extent.use.is_sparse() ? extent.use.resident_bytes() : kExtentBytes;
  }
  return bytes;
}

// Among equals the highest go first, since a pass over an array begins at its start.
void choose(ExtentTable& table, Standpoint at, Holdings wanted) {
  for (uint64_t index = table.all().end_extent(); index-- > 0;) {
    const uint64_t bytes = bytes_to_gain(table[index], at);
    if (bytes == 0) continue;
    uint32_t& left = wanted.pages[bin_of(table, index, at).index()];
    table[index].traits.chosen = left != 0;
    left = static_cast<uint32_t>(excess(left, bytes / kPageBytes));
  }
}

}  // namespace bdmpi::heap
