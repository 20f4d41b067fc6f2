#include "tools/bdprof/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <utility>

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
  // Arguments of templates go, too, and the return type that comes with them.
  std::string plain_name;
  int depth = 0;
  for (const char letter :
       name.substr(0, name.find("operator") == std::string::npos ? name.size() : name.find('('))) {
    if (letter == '(' && depth == 0) break;
    const bool is_operator = plain_name.find("operator") != std::string::npos;
    depth += letter == '<' && !is_operator ? 1 : 0;
    if (depth == 0 && letter == ' ' && !is_operator) plain_name.clear();
    if (depth == 0 && (letter != ' ' || is_operator)) plain_name += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  return plain_name;
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

SourceLine line_in(const char* file, uint64_t line) {
  return {"", file, fmt::format("{}:{}", last_part(file), line)};
}

// The calls by which the code at an address was inlined, from the innermost, each with the function that it
// called.
std::vector<SourceLine> inlined_calls(Dwfl_Module* module, Dwarf_Addr address) {
  using Scopes = std::unique_ptr<Dwarf_Die, void (*)(void*)>;
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  Dwarf_Files* files = nullptr;
  Dwarf_Die* found = nullptr;
  if (unit == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0 ||
      dwarf_getscopes(unit, address - bias, &found) <= 0)
    return {};
  const Scopes innermost(found, std::free);
  const int count = dwarf_getscopes_die(innermost.get(), &found);
  if (count <= 0) return {};
  const Scopes scopes(found, std::free);

  std::vector<SourceLine> calls;
  for (Dwarf_Die& scope : std::span(scopes.get(), static_cast<size_t>(count))) {
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine ||
        dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line) != 0)
      continue;
    const char* path = dwarf_filesrc(files, file, nullptr, nullptr);
    const char* name = dwarf_diename(&scope);
    if (path != nullptr && name != nullptr) calls.emplace_back(line_in(path, line)).function = name;
  }
  return calls;
}

}  // namespace

bool is_system_header(const std::string& file) {
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
         file.find("/include/c++/") != std::string::npos || file.find("/include/boost/") != std::string::npos;
}

Dwfl_Module* Symbols::module_at(const ModuleFile& file, uint64_t offset) {
  const auto [entry, is_new] = modules_.try_emplace(file.path);
  if (is_new) entry->second = open_module(file.path);
  Dwfl_Module* module = entry->second ? dwfl_addrmodule(entry->second.get(), offset) : nullptr;
  return module != nullptr && build_id_of(module) == file.build_id ? module : nullptr;
}

std::vector<SourceLine> Symbols::lines_at(const ModuleFile& file, uint64_t offset) {
  std::vector<SourceLine> lines{{"", "", fmt::format("{}+{:#x}", last_part(file.path), offset)}};
  const Dwarf_Addr call = offset - 1;
  Dwfl_Module* module = module_at(file, call);
  if (module == nullptr) return lines;

  int line = 0;
  Dwfl_Line* source = dwfl_module_getsrc(module, call);
  if (const char* path =
          source != nullptr ? dwfl_lineinfo(source, nullptr, &line, nullptr, nullptr, nullptr) : nullptr) {
    lines.front() = line_in(path, static_cast<uint64_t>(line));
    for (SourceLine& caller : inlined_calls(module, call)) {
      lines.back().function = std::exchange(caller.function, "");
      lines.push_back(std::move(caller));
    }
  }
  if (const char* function = dwfl_module_addrname(module, call)) lines.back().function = demangled(function);
  return lines;
}

std::string Symbols::describe(const bdmpi::trace::PathName& site) {
  const std::vector<SourceLine> lines = lines_at({site.module, site.build_id}, site.offset);
  return std::find_if(lines.begin(), lines.end() - 1,
                      [](const SourceLine& line) { return !is_system_header(line.file); })
      ->text();
}

std::optional<Variable> Symbols::variable_at(const ModuleFile& file, uint64_t offset) {
  Dwfl_Module* module = module_at(file, offset);
  GElf_Off within = 0;
  GElf_Sym symbol{};
  const char* name = module != nullptr
                         ? dwfl_module_addrinfo(module, offset, &within, &symbol, nullptr, nullptr, nullptr)
                         : nullptr;
  if (name == nullptr || within >= symbol.st_size) return std::nullopt;
  // A function's static variable has a number after its name, or the function before it.
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name, nullptr, nullptr, nullptr),
                                                     std::free);
  const std::string text = plain && std::string_view(name).starts_with("_Z") ? plain.get() : name;
  return Variable{text.substr(0, text.find('.')), symbol.st_size};
}

}  // namespace bdprof
