// The paged heap's bookkeeping: which pages are in use, and what backs each extent. No system calls.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "libbdmpi/heap/extent_use.hpp"

namespace bdmpi::heap {

enum class Backing : uint8_t {
  kNone,       // Reserved address space. Outside the heap's own range: memory that is not adopted.
  kAnonymous,  // Ordinary memory, which the kernel cannot reclaim.
  kFile,       // A shared mapping of the scratch file, at the extent's own index.
  kSnapshot,   // In a forked child: a private mapping of the parent's scratch file.
};

// What a page fault brings in. Anonymous memory knows only huge and small pages.
enum class Grain : uint8_t {
  kCluster,  // Small pages, as many around the fault as the kernel sees fit.
  kExtent,   // All of it, as a huge page if the file system has those. The kernel then reads the next too.
  kPage,
};

// What decides how an extent is mapped. Neighbours that agree on it are handled with one system call.
struct Traits {
  Backing backing;
  uint8_t protection;
  uint16_t region;  // Zero in the heap's own range; otherwise which region of adopted memory, from 1.
  Grain grain;
  bool chosen;       // For the eviction under way.
  bool pinned;       // Must stay anonymous: it holds mappings or protections of the program's.
  bool in_use;       // The conversion under way must leave it: a thread or the kernel is using it.
  bool initialized;  // Static or borrowed data: a page that was never touched may still hold something.
  bool spared;       // Converting it would free no memory: it is about to be overwritten, or is borrowed.
  uint8_t loan;      // If not zero, it is a private mapping of that loan.

  bool operator==(const Traits&) const = default;
};

// All zeros is an unused extent. A page that is not in use reads as zeros.
struct Extent {
  std::array<uint64_t, kExtentPages / 64> used;
  uint16_t used_pages;
  Traits traits;
  bool shared;  // Holds mappings smaller than an extent.
  bool begins_mapping;
  bool is_ahead;        // A pass is about to reach it.
  uint8_t pass_length;  // The extents up to this one that the last pass over it had gone through.
  bool foreign;         // Holds a mapping that the program put there, or asked something special for.
  bool locked;          // To be read in before every turn.
  bool planned;         // The current stint of the program is expected to use it.
  bool wished_for;      // It is planned, and was on disk.
  bool is_stored;       // It is anonymous, and the file still has what it held when it was fetched.
  bool was_evicted;
  bool rewritten;           // The program stores to it after it has been evicted.
  uint8_t times_unchanged;  // In a row, between being fetched and evicted.
  bool may_be_cached;       // The page cache may hold some of its place in the file.
  bool filled_by_pages;     // It once came back in single pages, and many of them were used.
  uint8_t births;           // How often it has been put to use, as far as a byte counts.
  uint16_t gained;          // Pages that were mapped between the last two looks.
  uint16_t used_granules;   // If it comes back in single pages: a bit for each that is worth reading ahead.
  Sighting sighting;        // Of the look under way.
  ExtentUse use;
};

// Half-open ranges, of pages and of extents, counted from the start of the table.
struct Pages {
  uint64_t first = 0;
  uint64_t end = 0;

  uint64_t count() const { return end - first; }
  uint64_t bytes() const { return count() * kPageBytes; }
  uint64_t offset() const { return first * kPageBytes; }
  uint64_t first_extent() const { return first / kExtentPages; }
  uint64_t end_extent() const { return (end + kExtentPages - 1) / kExtentPages; }
  bool empty() const { return end <= first; }
  Pages whole_extents_within() const {
    return {round_up(first, kExtentPages), round_down(end, kExtentPages)};
  }
  Pages extents_around() const { return {first_extent() * kExtentPages, end_extent() * kExtentPages}; }
  static Pages of_extent(uint64_t index) { return {index * kExtentPages, (index + 1) * kExtentPages}; }
};

class ExtentTable {
 public:
  constexpr ExtentTable() = default;
  explicit ExtentTable(std::span<Extent> zeroed) : extents_(zeroed) {}

  Extent& operator[](uint64_t index) const { return extents_[index]; }
  std::span<Extent> around(Pages pages) const {
    return extents_.subspan(pages.first_extent(), pages.end_extent() - pages.first_extent());
  }
  uint64_t capacity_pages() const { return extents_.size() * kExtentPages; }

  // Everything that has ever been in use.
  Pages all() const { return {0, high_water_ * kExtentPages}; }

  // Free pages for a new mapping, as low as is cheap to find, so that the scratch file stays short. A mapping
  // of an extent or more starts on an extent and has its extents to itself.
  std::optional<Pages> find(uint64_t pages);

  bool is_free(Pages pages) const;
  bool is_used(Pages pages) const;
  void mark_used(Pages pages);
  void mark_free(Pages pages);

  // Calls `visit(part, traits)` for each longest part of `pages` whose extents have the same traits. It may
  // change the extents of the part that it is given.
  template <class Visit>
  void for_each_run(Pages pages, Visit visit) const {
    while (!pages.empty()) {
      const Traits traits = extents_[pages.first_extent()].traits;
      uint64_t next = pages.first_extent() + 1;
      while (next < pages.end_extent() && extents_[next].traits == traits) ++next;
      const Pages part{pages.first, std::min(pages.end, next * kExtentPages)};
      visit(part, traits);
      pages.first = part.end;
    }
  }

 private:
  std::optional<Pages> find_shared(uint64_t pages);
  uint64_t count_used(Pages pages) const;

  std::span<Extent> extents_;
  uint64_t high_water_ = 0;
  uint64_t lowest_unused_ = 0;  // No extent below it is unused.
  uint64_t current_shared_ = 0;
};

}  // namespace bdmpi::heap
