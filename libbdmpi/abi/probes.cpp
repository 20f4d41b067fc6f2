#include "libbdmpi/abi/probes.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "common/preload.hpp"
#include "common/sys.hpp"

namespace bdmpi::abi {
namespace {

struct Range {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool holds(uintptr_t address) const { return address >= begin && address < end; }
};

template <class T>
T* at(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class Visit>
void for_each_object(Visit visit) {
  const auto call = [](dl_phdr_info* object, size_t, void* data) {
    (*static_cast<Visit*>(data))(*object);
    return 0;
  };
  dl_iterate_phdr(call, &visit);
}

Range segment_of(const dl_phdr_info& object, uint32_t type, uint32_t flags = 0) {
  for (const Elf64_Phdr& each : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    const uintptr_t begin = object.dlpi_addr + each.p_vaddr;
    if (each.p_type == type && (each.p_flags & flags) == flags) return {begin, begin + each.p_memsz};
  }
  return {};
}

// The code of the refusals. Empty in a program that runs without them.
Range find_refusals() {
  Range found;
  for_each_object([&](const dl_phdr_info& object) {
    if (std::string_view(object.dlpi_name).ends_with(kLaterCalls)) found = segment_of(object, PT_LOAD, PF_X);
  });
  return found;
}

void clear(const dl_phdr_info& object, uintptr_t slot) {
  // The loader protects only the whole pages of this segment.
  const Range relro = segment_of(object, PT_GNU_RELRO);
  const bool is_protected = relro.holds(slot) && slot < round_down(relro.end, kPageBytes);
  void* page = at<void>(round_down(slot, kPageBytes));
  if (is_protected && sys::raw_mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) != 0) return;
  *at<uintptr_t>(slot) = 0;
  if (is_protected) sys::raw_mprotect(page, kPageBytes, PROT_READ);
}

void hide(const dl_phdr_info& object, Range refusals) {
  const Range dynamic = segment_of(object, PT_DYNAMIC);
  if (dynamic.begin == 0) return;
  const auto value_of = [&](int64_t tag) -> uintptr_t {
    for (const auto* entry = at<const Elf64_Dyn>(dynamic.begin); entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  };
  // The loader makes these addresses absolute only where the table is writable.
  const auto address_of = [&](int64_t tag) {
    const uintptr_t value = value_of(tag);
    return value < object.dlpi_addr ? value + object.dlpi_addr : value;
  };
  const auto* symbols = at<const Elf64_Sym>(address_of(DT_SYMTAB));
  const std::span all(at<const Elf64_Rela>(address_of(DT_RELA)), value_of(DT_RELASZ) / sizeof(Elf64_Rela));
  for (const Elf64_Rela& each : all.subspan(std::min<size_t>(value_of(DT_RELACOUNT), all.size()))) {
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(each.r_info)];
    if (ELF64_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF) continue;
    const uintptr_t slot = object.dlpi_addr + each.r_offset;
    if (slot % sizeof slot == 0 && refusals.holds(*at<uintptr_t>(slot))) clear(object, slot);
  }
}

[[gnu::constructor]] void hide_at_start() { hide_refusals(); }

}  // namespace

void hide_refusals() {
  const Range refusals = find_refusals();
  if (refusals.begin != 0) for_each_object([&](const dl_phdr_info& object) { hide(object, refusals); });
}

void hide_refusals_from(void* handle) {
  const Range refusals = find_refusals();
  const link_map* opened = nullptr;
  if (refusals.begin == 0 || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&opened)) != 0) return;
  for_each_object([&](const dl_phdr_info& object) {
    if (object.dlpi_name == opened->l_name) hide(object, refusals);
  });
}

}  // namespace bdmpi::abi
