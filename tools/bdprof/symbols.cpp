#include "tools/bdprof/symbols.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <spdlog/fmt/fmt.h>

#include <cstdlib>
#include <filesystem>

namespace bdprof {
namespace {

constexpr Dwfl_Callbacks kCallbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo, nullptr, nullptr};

std::shared_ptr<Dwfl> open_module(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return nullptr;
  std::shared_ptr<Dwfl> session(dwfl_begin(&kCallbacks), dwfl_end);
  dwfl_report_elf(session.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  return session;
}

std::string_view build_id_of(Dwfl_Module* module) {
  GElf_Addr ignored = 0;
  const unsigned char* bytes = nullptr;
  const int length = dwfl_module_build_id(module, &bytes, &ignored);
  return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(std::max(length, 0))};
}

// Without its parameters.
std::string demangled(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                     std::free);
  if (!plain || !std::string_view(symbol).starts_with("_Z")) return symbol;
  std::string name = plain.get();
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  return name.substr(0, name.find('('));
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

std::string Symbols::describe(const bdmpi::trace::PathName& site) {
  const auto [entry, is_new] = modules_.try_emplace(site.module);
  if (is_new) entry->second = open_module(site.module);
  std::string place = fmt::format("{}+{:#x}", last_part(site.module), site.offset);
  const Dwarf_Addr call = site.offset - 1;
  Dwfl_Module* module = entry->second ? dwfl_addrmodule(entry->second.get(), call) : nullptr;
  if (module == nullptr || build_id_of(module) != site.build_id) return place;

  int line = 0;
  Dwfl_Line* source = dwfl_module_getsrc(module, call);
  const char* file =
      source != nullptr ? dwfl_lineinfo(source, nullptr, &line, nullptr, nullptr, nullptr) : nullptr;
  if (file != nullptr) place = fmt::format("{}:{}", last_part(file), line);
  const char* function = dwfl_module_addrname(module, call);
  return function == nullptr ? place : fmt::format("{} ({})", demangled(function), place);
}

}  // namespace bdprof
