#include "common/store/transit.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "common/linux.hpp"
#include "common/segment.hpp"
#include "common/store/layout.hpp"

namespace bdmpi {
namespace {

uint64_t units_for(uint64_t bytes) { return round_up(bytes, kTransitUnitBytes) / kTransitUnitBytes; }
uint64_t bytes_of(uint64_t bits) { return static_cast<uint64_t>(std::popcount(bits)) * kTransitUnitBytes; }

// Calls visit(word, bits) for each word's part of [first, end) until it is false. Returns how far it got.
template <class Visit>
uint64_t for_each_word(uint64_t first, uint64_t end, Visit visit) {
  while (first < end) {
    const uint64_t count = std::min(end - first, 64 - first % 64);
    if (!visit(first / 64, bit_run(first % 64, count))) break;
    first += count;
  }
  return first;
}

}  // namespace

Transit::Transit(Segment& segment) : state_(segment.node().store), paging_(segment.node().paging) {
  const StoreLayout layout(segment.config());
  base_ = segment.arenas().data() + layout.transit_at;
  units_ = layout.transit_units;
}

std::optional<uint64_t> Transit::allocate(uint64_t bytes) const {
  const uint64_t end = usable_units();
  if (end < units_) shrink();
  if (bytes > end * kTransitUnitBytes) return std::nullopt;
  const uint64_t count = units_for(bytes);
  for (uint64_t first = next_unit(0, end, false); first + count <= end;) {
    const Units run{first, first + count};
    if (const uint64_t obstacle = next_unit(first, run.end, true); obstacle < run.end) {
      first = next_unit(obstacle, end, false);
    } else if (claim(run)) {
      if (touch(run)) return first * kTransitUnitBytes;
      give_back(run);
      break;
    }
  }
  return std::nullopt;
}

void Transit::free(uint64_t offset, uint64_t bytes) const {
  const uint64_t first = offset / kTransitUnitBytes;
  give_back({first, first + units_for(bytes)});
  if (usable_units() < units_) shrink();
}

uint64_t Transit::usable_units() const {
  return paging_.load(std::memory_order_relaxed) ? units_ / 4 : units_;
}

// The first unit in [from, end) that is used, or that is free; else `end`.
uint64_t Transit::next_unit(uint64_t from, uint64_t end, bool used) const {
  uint64_t found = end;
  for_each_word(from, end, [&](uint64_t word, uint64_t bits) {
    const uint64_t seen = state_.transit_used[word].load();
    const uint64_t hits = bits & (used ? seen : ~seen);
    if (hits != 0) found = word * 64 + static_cast<uint64_t>(std::countr_zero(hits));
    return hits == 0;
  });
  return found;
}

bool Transit::claim(Units run) const {
  const uint64_t reached = for_each_word(run.first, run.end, [&](uint64_t word, uint64_t bits) {
    uint64_t seen = state_.transit_used[word].load();
    while ((seen & bits) == 0 && !state_.transit_used[word].compare_exchange_weak(seen, seen | bits)) {
    }
    return (seen & bits) == 0;
  });
  if (reached < run.end) give_back({run.first, reached});
  return reached == run.end;
}

void Transit::give_back(Units run) const {
  for_each_word(run.first, run.end, [&](uint64_t word, uint64_t bits) {
    state_.transit_used[word] &= ~bits;
    return true;
  });
}

// Accounts for a claimed run. The area grows only into room that the spill cache could have taken.
bool Transit::touch(Units run) const {
  uint64_t growth = 0;
  for_each_word(run.first, run.end, [&](uint64_t word, uint64_t bits) {
    growth += bytes_of(bits & ~state_.transit_touched[word].load());
    return true;
  });
  if (growth == 0) return true;
  if (growth > excess(state_.spill_cache_limit.load(), state_.spill_cached_bytes.load())) return false;
  state_.shared_bytes += growth;
  for_each_word(run.first, run.end, [&](uint64_t word, uint64_t bits) {
    state_.transit_touched[word] |= bits;
    return true;
  });
  // One call costs much less than a fault for each page. Without it, the copy takes those faults.
  sys::raw_madvise(address(run.first * kTransitUnitBytes), (run.end - run.first) * kTransitUnitBytes,
                   MADV_POPULATE_WRITE);
  return true;
}

// Punches out the idle units past the usable ones. They count as used meanwhile.
void Transit::shrink() const {
  for_each_word(usable_units(), units_, [&](uint64_t word, uint64_t bits) {
    uint64_t idle = bits & state_.transit_touched[word].load() & ~state_.transit_used[word].load();
    if (idle == 0) return true;
    idle &= ~state_.transit_used[word].fetch_or(idle);
    for (uint64_t left = idle; left != 0;) {
      const auto first = static_cast<uint64_t>(std::countr_zero(left));
      const auto count = static_cast<uint64_t>(std::countr_one(left >> first));
      const uint64_t run = bit_run(first, count);
      left &= ~run;
      std::byte* start = address((word * 64 + first) * kTransitUnitBytes);
      if (sys::raw_madvise(start, count * kTransitUnitBytes, MADV_REMOVE) != 0) continue;
      state_.shared_bytes -= bytes_of(state_.transit_touched[word].fetch_and(~run) & run);
    }
    state_.transit_used[word] &= ~idle;
    return true;
  });
}

}  // namespace bdmpi
