#include "libbdmpi/heap/extent_table.hpp"

#include <bit>

namespace bdmpi::heap {
namespace {

// Calls `visit(extent, word, mask)` for each bitmap word that `pages` covers.
template <class Visit>
void for_each_word(std::span<Extent> extents, Pages pages, Visit visit) {
  for (uint64_t page = pages.first; page < pages.end;) {
    const uint64_t count = std::min(pages.end - page, 64 - page % 64);
    Extent& extent = extents[page / kExtentPages];
    visit(extent, extent.used[page % kExtentPages / 64], ~uint64_t{0} >> (64 - count) << page % 64);
    page += count;
  }
}

// The first page of the extent at which `pages` free ones begin.
std::optional<uint64_t> find_gap(const Extent& extent, uint64_t pages) {
  uint64_t start = 0;
  for (uint64_t page = 0; page < kExtentPages;) {
    const uint64_t rest = extent.used[page / 64] >> page % 64;
    if ((rest & 1) != 0) {
      page += static_cast<uint64_t>(std::countr_one(rest));
      start = page;
    } else {
      page += std::min(static_cast<uint64_t>(std::countr_zero(rest)), 64 - page % 64);
      if (page - start >= pages) return start;
    }
  }
  return std::nullopt;
}

}  // namespace

// Next fit. Moving on only to an extent with a quarter free keeps the search cheap however large the heap.
std::optional<Pages> ExtentTable::find_shared(uint64_t pages) {
  for (uint64_t step = 0; step < high_water_; ++step) {
    const uint64_t index = (current_shared_ + step) % high_water_;
    const Extent& extent = extents_[index];
    const uint64_t wanted = step == 0 ? pages : std::max(pages, kExtentPages / 4);
    if (!extent.shared || extent.traits.pinned || kExtentPages - extent.used_pages < wanted) continue;
    if (const auto gap = find_gap(extent, pages)) {
      current_shared_ = index;
      return Pages{index * kExtentPages + *gap, index * kExtentPages + *gap + pages};
    }
  }
  return std::nullopt;
}

std::optional<Pages> ExtentTable::find(uint64_t pages) {
  if (pages < kExtentPages) {
    if (const auto found = find_shared(pages)) return found;
  }
  while (lowest_unused_ < high_water_ && extents_[lowest_unused_].used_pages != 0) ++lowest_unused_;
  uint64_t start = lowest_unused_;
  for (uint64_t index = start; index < high_water_ && (index - start) * kExtentPages < pages; ++index) {
    if (extents_[index].used_pages != 0) start = index + 1;
  }
  if (pages > capacity_pages() - start * kExtentPages) return std::nullopt;
  if (pages < kExtentPages) current_shared_ = start;
  return Pages{start * kExtentPages, start * kExtentPages + pages};
}

uint64_t ExtentTable::count_used(Pages pages) const {
  uint64_t count = 0;
  for_each_word(extents_, pages, [&](Extent&, const uint64_t& word, uint64_t mask) {
    count += static_cast<uint64_t>(std::popcount(word & mask));
  });
  return count;
}

bool ExtentTable::is_free(Pages pages) const {
  return pages.end <= capacity_pages() && count_used(pages) == 0;
}

bool ExtentTable::is_used(Pages pages) const { return count_used(pages) == pages.count(); }

void ExtentTable::mark_used(Pages pages) {
  for_each_word(extents_, pages, [](Extent& extent, uint64_t& word, uint64_t mask) {
    extent.used_pages = static_cast<uint16_t>(extent.used_pages + std::popcount(~word & mask));
    word |= mask;
  });
  high_water_ = std::max(high_water_, pages.end_extent());
}

void ExtentTable::mark_free(Pages pages) {
  for_each_word(extents_, pages, [](Extent& extent, uint64_t& word, uint64_t mask) {
    extent.used_pages = static_cast<uint16_t>(extent.used_pages - std::popcount(word & mask));
    word &= ~mask;
    if (extent.used_pages == 0) extent.shared = extent.foreign = false;
  });
  lowest_unused_ = std::min(lowest_unused_, pages.first_extent());
}

}  // namespace bdmpi::heap
