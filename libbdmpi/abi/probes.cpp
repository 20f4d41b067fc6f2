#include "libbdmpi/abi/probes.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "common/preload.hpp"
#include "common/sys.hpp"
#include "libbdmpi/abi/loaded_objects.hpp"

namespace bdmpi::abi {
namespace {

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
  const DynamicSection section(object);
  const auto* symbols = at<const Elf64_Sym>(section.address(DT_SYMTAB));
  const std::span all(at<const Elf64_Rela>(section.address(DT_RELA)),
                      section.value(DT_RELASZ) / sizeof(Elf64_Rela));
  for (const Elf64_Rela& each : all.subspan(std::min<size_t>(section.value(DT_RELACOUNT), all.size()))) {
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
