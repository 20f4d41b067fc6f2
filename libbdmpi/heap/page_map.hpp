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

class PageMap {
 public:
  // The pages of an extent that are in memory or in swap. All of them when the kernel will not say.
  PageSet present(const std::byte* extent) const {
    std::array<uint64_t, kExtentPages> entries;
    const auto offset =
        static_cast<off_t>(reinterpret_cast<uintptr_t>(extent) / kPageBytes * sizeof(uint64_t));
    PageSet pages;
    if (pread(file_.get(), entries.data(), sizeof(entries), offset) != sizeof(entries)) return pages.set();
    for (size_t page = 0; page < kExtentPages; ++page) pages[page] = entries[page] >> 62 != 0;
    return pages;
  }

 private:
  sys::Fd file_{open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
};

}  // namespace bdmpi::heap
