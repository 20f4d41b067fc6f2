// Which of this process's pages are mapped, from /proc/self/pagemap. Never allocates.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <bitset>

#include "common/sys.hpp"
#include "libbdmpi/heap/extent_table.hpp"

namespace bdmpi::heap {

using PageSet = std::bitset<kExtentPages>;

// When the kernel will not say, every page counts as present and private.
class PageMap {
 public:
  // The pages of an extent that are in memory or in swap.
  PageSet present(const std::byte* extent) const {
    PageSet pages;
    size_t page = 0;
    for (const uint64_t entry : entries(extent)) pages[page++] = (entry & kPresent) != 0;
    return pages;
  }

  // The same, with a bit for each granule.
  uint16_t granules_present(const std::byte* extent) const {
    static_assert(kExtentGranules == 16);
    unsigned granules = 0;
    size_t page = 0;
    for (const uint64_t entry : entries(extent))
      granules |= ((entry & kPresent) != 0 ? 1U : 0U) << (page++ / (kGranuleBytes / kPageBytes));
    return static_cast<uint16_t>(granules);
  }

  // In a private mapping of a file: whether the process has written to the extent.
  bool any_private(const std::byte* extent) const {
    return std::ranges::any_of(
        entries(extent), [](uint64_t entry) { return (entry & kPresent) != 0 && (entry & kOfFile) == 0; });
  }

 private:
  static constexpr uint64_t kPresent = uint64_t{3} << 62;
  static constexpr uint64_t kOfFile = uint64_t{1} << 61;

  std::array<uint64_t, kExtentPages> entries(const std::byte* extent) const {
    std::array<uint64_t, kExtentPages> found;
    const auto offset =
        static_cast<off_t>(reinterpret_cast<uintptr_t>(extent) / kPageBytes * sizeof(uint64_t));
    if (pread(file_.get(), found.data(), sizeof(found), offset) != sizeof(found)) found.fill(kPresent);
    return found;
  }

  sys::Fd file_{open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
};

}  // namespace bdmpi::heap
