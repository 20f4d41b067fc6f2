// Hands the large static arrays of the program, and of the libraries that it is linked to, to the paged heap.
#include <link.h>

#include <algorithm>
#include <span>

#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/library_bounds.hpp"

namespace bdmpi::heap {
namespace {

int adopt_object(dl_phdr_info* object, size_t, void*) {
  if (object->dlpi_addr == reinterpret_cast<uintptr_t>(kLibraryStart)) return 0;
  const std::span headers(object->dlpi_phdr, object->dlpi_phnum);
  uintptr_t read_only_end = 0;
  for (const auto& header : headers) {
    if (header.p_type == PT_GNU_RELRO) read_only_end = object->dlpi_addr + header.p_vaddr + header.p_memsz;
  }
  for (const auto& header : headers) {
    if (header.p_type != PT_LOAD || header.p_flags != (PF_R | PF_W)) continue;
    const uintptr_t start = object->dlpi_addr + header.p_vaddr;
    const uintptr_t first = round_up(std::max(start, read_only_end), kExtentBytes);
    const uintptr_t end = round_down(start + header.p_memsz, kExtentBytes);
    if (first < end) Space::get().adopt(first, end - first, excess(start + header.p_filesz, first));
  }
  return 0;
}

// Runs before the program's own constructors, since the program depends on this library.
__attribute__((constructor)) void adopt_static_arrays() {
  Space& space = Space::get();
  std::unique_lock lock(space.mutex);
  const uint64_t before = space.master.account().anonymous_mapped;
  dl_iterate_phdr(adopt_object, nullptr);
  if (space.master.account().anonymous_mapped == before) return;
  space.master.ask_for_room(0, lock);
  if (!space.master.covers(0)) convert(space, space.table.all(), {.release = 0, .mapped_limit = before});
}

}  // namespace
}  // namespace bdmpi::heap
