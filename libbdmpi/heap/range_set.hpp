// A set of addresses, kept as ranges. Never allocates; all zeros is an empty set.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "common/turn_plan.hpp"

namespace bdmpi::heap {

// Half-open.
struct Range {
  uintptr_t first = 0;
  uintptr_t end = 0;

  // The pages that hold these bytes.
  static Range of(const void* address, size_t bytes) {
    const auto start = reinterpret_cast<uintptr_t>(address);
    const uintptr_t stop = start + std::min<uintptr_t>(bytes, excess(UINTPTR_MAX - kExtentBytes, start));
    return {round_down(start, kPageBytes), bytes == 0 ? 0 : round_up(stop, kPageBytes)};
  }

  void* address() const { return reinterpret_cast<void*>(first); }
  uint64_t bytes() const { return excess(end, first); }
  bool empty() const { return end <= first; }
  Range within(Range other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
  Range whole_extents() const { return {round_up(first, kExtentBytes), round_down(end, kExtentBytes)}; }
  bool operator==(const Range&) const = default;
};

// When it is full it leaves addresses out, and never keeps one that was removed.
template <size_t kCapacity>
class RangeSet {
 public:
  // Ascending, with gaps between them.
  std::span<const Range> ranges() const { return std::span(ranges_).first(size_); }

  void add(Range range) {
    if (range.empty()) return;
    const auto first = std::ranges::lower_bound(ranges(), range.first, {}, &Range::end);
    const auto end = std::ranges::upper_bound(ranges(), range.end, {}, &Range::first);
    if (first < end) range = {std::min(range.first, first->first), std::max(range.end, end[-1].end)};
    erase(first, end);
    insert(first, range);
  }

  void remove(Range range) {
    const std::span<const Range> met = overlapping(range);
    if (met.empty()) return;
    const Range below{met.front().first, range.first};
    const Range above{range.end, met.back().end};
    erase(met.begin(), met.end());
    if (!above.empty()) insert(met.begin(), above);
    if (!below.empty()) insert(met.begin(), below);
  }

  // The members that have addresses in the range. They may reach beyond it.
  std::span<const Range> overlapping(Range range) const {
    if (range.empty()) return {};
    return {std::ranges::upper_bound(ranges(), range.first, {}, &Range::end),
            std::ranges::lower_bound(ranges(), range.end, {}, &Range::first)};
  }

 private:
  using Place = std::span<const Range>::iterator;

  Range* at(Place place) { return ranges_.data() + (place - ranges().begin()); }

  void erase(Place first, Place end) {
    std::copy(at(end), at(ranges().end()), at(first));
    size_ -= static_cast<size_t>(end - first);
  }

  void insert(Place place, Range range) {
    if (size_ == kCapacity) return;
    std::copy_backward(at(place), at(ranges().end()), at(ranges().end()) + 1);
    *at(place) = range;
    ++size_;
  }

  std::array<Range, kCapacity> ranges_{};
  size_t size_ = 0;
};

}  // namespace bdmpi::heap
