#include "libbdmpi/heap/grain.hpp"

#include <sys/resource.h>

#include "common/page_cache.hpp"
#include "libbdmpi/heap/page_map.hpp"
#include "libbdmpi/heap/thrash_alarm.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// A trial costs several reads of a whole extent, so they grow rarer while they find dense use. Small
// allocations are the likelier to be sparse, and are counted apart.
class Trials {
 public:
  constexpr explicit Trials(unsigned shortest_interval)
      : shortest_(shortest_interval), interval_(shortest_) {}

  bool is_due() {
    if (++evictions_ < interval_) return false;
    evictions_ = 0;
    interval_ = std::min(2 * interval_, kLongestInterval);
    return true;
  }
  void note_sparse() { interval_ = shortest_; }

 private:
  static constexpr unsigned kLongestInterval = 1024;
  unsigned shortest_;
  unsigned interval_;
  unsigned evictions_ = 0;
};
constinit Trials trials_if_shared(4);
constinit Trials trials_if_large(32);

// So many faults on single pages take far longer than reading the whole extent.
constexpr uint64_t kDensePages = kExtentPages / 4;

// What one extent shows is believed of so many after it.
constexpr uint64_t kNeighbours = 16;

// The kernel's raw count. What getrusage reports is scaled, and can stand still for long.
constexpr clockid_t kUserTimeClock = -7;

Duration own_user_time;

void change_grain(Space& space, Pages pages, Grain from, Grain to) {
  space.for_each_backed(pages, Backing::kFile, [&](Pages run, Traits traits) {
    if (traits.grain == from) space.set_grain(run, to);
  });
}

Pages neighbours_of(Space& space, uint64_t index) {
  return {index * kExtentPages, std::min((index + kNeighbours) * kExtentPages, space.table().all().end)};
}

Grain next_grain(Space& space, uint64_t index) {
  Extent& extent = space.table()[index];
  const ExtentUse& use = extent.use;
  const uint64_t mapped = use.seen().mapped;
  if (use.is_mostly_idle()) return Grain::kPage;
  if (extent.traits.backing != Backing::kFile) {
    if (!extent.shared) return mapped == kExtentPages ? Grain::kExtent : extent.traits.grain;
    if (mapped == 0) return Grain::kCluster;
    if (use.is_sparse()) return Grain::kPage;
    return extent.is_stored ? Grain::kExtent : Grain::kCluster;
  }
  if (mapped == 0) return extent.traits.grain;
  Trials& trials = extent.shared ? trials_if_shared : trials_if_large;
  if (extent.traits.grain == Grain::kExtent) return trials.is_due() ? Grain::kCluster : Grain::kExtent;
  if (mapped >= kExtentPages / 2) return use.is_sparse() ? extent.traits.grain : Grain::kExtent;
  if (extent.traits.grain == Grain::kPage || mapped >= kDensePages) return extent.traits.grain;
  trials.note_sparse();
  change_grain(space, neighbours_of(space, index), Grain::kExtent, Grain::kCluster);
  return Grain::kPage;
}

// Small allocations are used again much as before. Faulted in one by one, each of their pages would wait for
// the disk behind what is being read ahead for other ranks.
uint16_t granules_worth_reading(Space& space, uint64_t index) {
  constexpr uint64_t kGranulePages = kGranuleBytes / kPageBytes;
  constexpr uint64_t kLeastPagesAGranule = 4;  // So many faults take as long as reading it.
  const PageSet present = PageMap().present(space.address_of(index * kExtentPages));
  std::bitset<kExtentGranules> granules;
  for (uint64_t page = 0; page < kExtentPages; ++page) {
    if (present[page]) granules.set(page / kGranulePages);
  }
  return present.count() < kLeastPagesAGranule * granules.count()
             ? 0
             : static_cast<uint16_t>(granules.to_ulong());
}

}  // namespace

Grain grain_after_eviction(Space& space, uint64_t index) {
  Grain grain = next_grain(space, index);
  Extent& extent = space.table()[index];
  // An extent that is evicted soon after each use looks sparse every time, though its pages are all wanted in
  // the end. One that has shown this is not fetched page by page again.
  if (extent.traits.grain != Grain::kPage) {
    if (grain == Grain::kPage && extent.filled_by_pages) grain = Grain::kCluster;
  } else if (extent.traits.backing == Backing::kFile && extent.use.seen().mapped >= kDensePages) {
    extent.filled_by_pages = true;
  }
  if (grain != Grain::kPage || !extent.shared) {
    extent.used_granules = 0;
  } else if (extent.use.seen().mapped != 0) {
    extent.used_granules = granules_worth_reading(space, index);
  }
  return grain;
}

// Random access fills extents too, but all of them alike.
void coarsen_dense_extents(Space& space) {
  const auto gained_by = [](const Extent& extent) -> uint64_t {
    return extent.traits.backing == Backing::kFile && extent.traits.grain == Grain::kPage ? extent.gained : 0;
  };
  uint64_t total = 0;
  for (const Extent& extent : space.table().around(space.table().all())) total += gained_by(extent);
  for (uint64_t index = 0; total != 0 && index < space.table().all().end_extent(); ++index) {
    const uint64_t gained = gained_by(space.table()[index]);
    if (gained < kDensePages || 8 * gained < total) continue;
    const Pages neighbours = neighbours_of(space, index);
    for (Extent& extent : space.table().around(neighbours)) extent.filled_by_pages = true;
    change_grain(space, neighbours, Grain::kPage, Grain::kCluster);
  }
}

OwnWork::OwnWork() : began_(sys::cpu_time(kUserTimeClock)) {}
OwnWork::~OwnWork() { own_user_time += sys::cpu_time(kUserTimeClock) - began_; }

void watch_for_thrashing(Space& space) {
  using enum ThrashAlarm::Verdict;
  static constinit ThrashAlarm alarm;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto verdict =
      alarm.check({.bytes_read = excess(bytes_read_from_disk(usage), space.scratch().bytes_read()),
                   .major_faults = static_cast<uint64_t>(usage.ru_majflt),
                   .computed = sys::cpu_time(kUserTimeClock) - own_user_time});
  if (verdict == kConfirmed) {
    change_grain(space, space.table().all(), Grain::kCluster, Grain::kPage);
    // Huge pages made them all look full.
    for (Extent& extent : space.table().around(space.table().all())) {
      if (extent.traits.backing != Backing::kNone) extent.use.forget_density();
    }
  }
  if (verdict != kNone) change_grain(space, space.table().all(), Grain::kExtent, Grain::kCluster);
}

}  // namespace bdmpi::heap
