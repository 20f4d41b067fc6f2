#include "libbdmpi/heap/huge_pages.hpp"

#include <sys/mman.h>

#include "common/linux.hpp"
#include "common/sys.hpp"
#include "common/turn_plan.hpp"
#include "libbdmpi/heap/page_map.hpp"
#include "libbdmpi/heap/scratch_file.hpp"

namespace bdmpi::heap {

// One fault maps a whole extent only if that is a huge page.
bool gives_huge_pages(const char* folder) {
  const sys::Fd file = sys::open_nameless(folder);
  if (!file || extend_file(file.get(), kExtentBytes) != 0) return false;
  void* room = sys::raw_mmap(nullptr, 2 * kExtentBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
  if (room == MAP_FAILED) return false;
  const auto start = reinterpret_cast<uintptr_t>(room);
  std::byte* extent = static_cast<std::byte*>(room) + (round_up(start, kExtentBytes) - start);
  const bool is_huge =
      sys::raw_mmap(extent, kExtentBytes, PROT_READ, MAP_SHARED | MAP_FIXED, file.get()) != MAP_FAILED &&
      sys::raw_madvise(extent, kExtentBytes, MADV_HUGEPAGE) == 0 &&
      sys::raw_madvise(extent, kExtentBytes, MADV_RANDOM) == 0 &&
      sys::raw_madvise(extent, kPageBytes, MADV_POPULATE_READ) == 0 && PageMap().present(extent).all();
  sys::raw_munmap(room, 2 * kExtentBytes);
  return is_huge;
}

}  // namespace bdmpi::heap
