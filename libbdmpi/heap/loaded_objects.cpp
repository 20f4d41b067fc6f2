#include "libbdmpi/heap/loaded_objects.hpp"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstring>

#include "libbdmpi/heap/library_bounds.hpp"

namespace bdmpi::heap {
namespace {

using Headers = std::span<const ElfW(Phdr)>;

void add_object(LoadedData& data, uintptr_t base, Headers headers, const void* thread_local_data) {
  if (base == reinterpret_cast<uintptr_t>(kLibraryStart)) return;
  uintptr_t read_only_end = 0;
  for (const auto& header : headers) {
    if (header.p_type == PT_GNU_RELRO) read_only_end = base + header.p_vaddr + header.p_memsz;
  }
  for (const auto& header : headers) {
    if (const auto block = reinterpret_cast<uintptr_t>(thread_local_data);
        header.p_type == PT_TLS && block != 0)
      data.thread_local_data.add(Range{block, block + header.p_memsz}.whole_extents());
    if (header.p_type == PT_TLS) data.thread_local_bytes += header.p_memsz;
    if (header.p_type != PT_LOAD || header.p_flags != (PF_R | PF_W)) continue;
    const uintptr_t start = base + header.p_vaddr;
    const Range extents = Range{std::max(start, read_only_end), start + header.p_memsz}.whole_extents();
    data.statics.add(extents);
    data.initialized.add(extents.within({0, round_up(start + header.p_filesz, kExtentBytes)}));
  }
}

// A library is linked at address zero, so its ELF header is at its base.
Headers headers_of_library(uintptr_t base) {
  auto* file = reinterpret_cast<ElfW(Ehdr)*>(base);
  if (base == 0 || msync(file, kPageBytes, MS_ASYNC) != 0 ||
      std::memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 ||
      file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) > kPageBytes) {
    return {};
  }
  return {reinterpret_cast<const ElfW(Phdr)*>(base + file->e_phoff), file->e_phnum};
}

}  // namespace

LoadedData loaded_data() {
  LoadedData data;
  const auto visit = [](dl_phdr_info* object, size_t, void* into) {
    add_object(*static_cast<LoadedData*>(into), object->dlpi_addr, {object->dlpi_phdr, object->dlpi_phnum},
               object->dlpi_tls_data);
    return 0;
  };
  dl_iterate_phdr(visit, &data);
  return data;
}

// This is the list that the loader keeps for debuggers. The program comes first.
std::optional<LoadedData> loaded_data_of_held_process() {
  if (_r_debug.r_state != r_debug::RT_CONSISTENT || _r_debug.r_map == nullptr) return std::nullopt;
  LoadedData data;
  const Headers programs{reinterpret_cast<const ElfW(Phdr)*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)};
  for (const link_map* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
    add_object(data, object->l_addr, object == _r_debug.r_map ? programs : headers_of_library(object->l_addr),
               nullptr);
  }
  return data;
}

}  // namespace bdmpi::heap
