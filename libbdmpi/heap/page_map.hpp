// Which of this process's pages are mapped, from /proc/self/pagemap. Never allocates.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>

#include <array>
#include <bitset>
#include <cstring>

#include "common/sys.hpp"
#include "libbdmpi/heap/extent_table.hpp"

namespace bdmpi::heap {

using PageSet = std::bitset<kExtentPages>;

inline bool is_zeros(const std::byte* data, uint64_t bytes) {
  return data[0] == std::byte{0} && std::memcmp(data, data + 1, bytes - 1) == 0;
}

// Into pages that read as zeros, of which it touches only those that must change.
inline void copy_pages(std::byte* to, const std::byte* from, uint64_t bytes) {
  for (uint64_t at = 0; at < bytes; at += kPageBytes) {
    if (!is_zeros(from + at, kPageBytes)) std::memcpy(to + at, from + at, kPageBytes);
  }
}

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

  // Of those, the ones that no other process maps, which leaves out the page of zeros. Nothing when the
  // kernel will not say.
  std::optional<PageSet> unshared(const std::byte* extent) const {
    Entries found;
    if (!read(extent, found)) return std::nullopt;
    PageSet pages;
    size_t page = 0;
    for (const uint64_t entry : found) pages[page++] = (entry & (kUnshared | kInSwap)) != 0;
    return pages;
  }

  // In a private mapping of a file: whether the process has written to the extent.
  bool any_private(const std::byte* extent) const {
    return std::ranges::any_of(
        entries(extent), [](uint64_t entry) { return (entry & kPresent) != 0 && (entry & kOfFile) == 0; });
  }

 private:
  static constexpr uint64_t kPresent = uint64_t{3} << 62;
  static constexpr uint64_t kInSwap = uint64_t{1} << 62;
  static constexpr uint64_t kUnshared = uint64_t{1} << 56;
  static constexpr uint64_t kOfFile = uint64_t{1} << 61;

  using Entries = std::array<uint64_t, kExtentPages>;

  bool read(const std::byte* extent, Entries& found) const {
    const auto offset =
        static_cast<off_t>(reinterpret_cast<uintptr_t>(extent) / kPageBytes * sizeof(uint64_t));
    // Past any wrapper of libc, because the test for pins comes here while an extent is empty.
    return sys::raw_call(SYS_pread64, file_.get(), reinterpret_cast<long>(found.data()), sizeof(found),
                         offset) == sizeof(found);
  }

  Entries entries(const std::byte* extent) const {
    Entries found;
    if (!read(extent, found)) found.fill(kPresent);
    return found;
  }

  sys::Fd file_{open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
};

}  // namespace bdmpi::heap
