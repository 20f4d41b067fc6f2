#include "libbdmpi/trace/caller.hpp"

#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <span>

#include "common/units.hpp"
#include "libbdmpi/abi/interface.hpp"

namespace bdmpi::trace {
namespace {

constexpr auto kBindings = std::to_array<std::string_view>(
    {"/libmpichfort.", "/libmpifort.", "/libmpichcxx.", "/libmpicxx.", "/libmpi_usempi", "/libmpi_cxx."});

struct Module {
  uintptr_t address;  // One within it.
  uintptr_t base = 0;
  const char* path = nullptr;
  std::span<const ElfW(Phdr)> headers{};
};

Module module_at(uintptr_t address) {
  Module found{address};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* context) {
        Module& module = *static_cast<Module*>(context);
        const std::span headers(info->dlpi_phdr, info->dlpi_phnum);
        const auto holds = [&](const ElfW(Phdr) & header) {
          return header.p_type == PT_LOAD &&
                 module.address - info->dlpi_addr - header.p_vaddr < header.p_memsz;
        };
        if (!std::ranges::any_of(headers, holds)) return 0;
        module = {module.address, info->dlpi_addr, info->dlpi_name, headers};
        return 1;
      },
      &found);
  return found;
}

std::string build_id_of(const Module& module) {
  for (const ElfW(Phdr) & header : module.headers) {
    if (header.p_type != PT_NOTE || header.p_align > 4) continue;
    const auto* const notes = reinterpret_cast<const char*>(module.base + header.p_vaddr);
    for (uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= header.p_memsz;) {
      ElfW(Nhdr) note{};
      std::memcpy(&note, notes + at, sizeof note);
      const uint64_t body = at + sizeof note + round_up(note.n_namesz, 4);
      at = body + round_up(note.n_descsz, 4);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && at <= header.p_memsz)
        return {notes + body, note.n_descsz};
    }
  }
  return {};
}

// The program itself has an empty name.
std::string path_of(const Module& module) {
  std::array<char, PATH_MAX> path{};
  const char* name = *module.path == '\0' ? "/proc/self/exe" : module.path;
  return realpath(name, path.data()) != nullptr ? path.data() : name;
}

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* context) {
  static const uintptr_t own_base = module_at(reinterpret_cast<uintptr_t>(&visit_frame)).base;
  Caller& caller = *static_cast<Caller*>(context);
  const Module module = module_at(_Unwind_GetIP(frame));
  if (module.path == nullptr) return _URC_END_OF_STACK;
  if (module.base == own_base) return _URC_NO_REASON;
  const std::string_view path = module.path;
  if (path.starts_with(abi::stand_in_folder())) return _URC_NO_REASON;
  if (std::ranges::any_of(kBindings, [&](auto name) { return path.find(name) != std::string_view::npos; })) {
    caller.is_direct = false;
    return _URC_NO_REASON;
  }
  caller.name.module = path_of(module);
  caller.name.build_id = build_id_of(module);
  caller.name.offset = module.address - module.base;
  return _URC_END_OF_STACK;
}

}  // namespace

Caller find_caller() {
  Caller caller;
  _Unwind_Backtrace(visit_frame, &caller);
  if (caller.name.module.empty()) caller.name.region = "(unknown caller)";
  return caller;
}

}  // namespace bdmpi::trace
