#include "tools/bdprof/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>
#include <utility>

#include "support/file_name.hpp"

namespace bdprof {
namespace {

constexpr Dwfl_Callbacks kCallbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo, nullptr, nullptr};

// A smaller one is seldom hit by the samples that `bdprof memory` takes.
constexpr uint64_t kSmallestVariableKept = 32768;

std::string_view build_id_of(Dwfl_Module* module) {
  GElf_Addr ignored = 0;
  const unsigned char* bytes = nullptr;
  const int length = dwfl_module_build_id(module, &bytes, &ignored);
  return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(std::max(length, 0))};
}

std::string demangled(const char* symbol) {
  // GNU Fortran's names are __MODULE_MOD_NAME.
  if (const char* infix = std::strstr(symbol, "_MOD_");
      infix != nullptr && std::strncmp(symbol, "__", 2) == 0)
    return infix + std::strlen("_MOD_");
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : symbol;
}

// Without its parameters, the arguments of templates, and the return type that comes with those.
std::string function_name(std::string name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '(' && depth == 0) break;
    const bool is_operator = plain.find("operator") != std::string::npos;
    depth += letter == '<' && !is_operator ? 1 : 0;
    if (depth == 0 && letter == ' ' && !is_operator) plain.clear();
    if (depth == 0 && (letter != ' ' || is_operator)) plain += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  return plain.ends_with("operator") ? plain + "()" : plain;
}

SourceLine line_in(const char* file, uint64_t line) {
  return {"", file, fmt::format("{}:{}", bdmpi::file_name(file), line)};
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
    if (path != nullptr && name != nullptr)
      calls.emplace_back(line_in(path, line)).function = function_name(name);
  }
  return calls;
}

}  // namespace

bool is_system_header(const std::string& file) {
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
         file.find("/include/c++/") != std::string::npos || file.find("/include/boost/") != std::string::npos;
}

bool is_library(const std::string& module) {
  return bdmpi::file_name(module).find(".so") != std::string::npos;
}

bool is_installed(const std::string& module) {
  return module.starts_with("/usr/lib") || module.starts_with("/lib") ||
         module.find("/lib/python") != std::string::npos;
}

// libdw's own search goes through all symbols for each address.
class Symbols::Module {
 public:
  struct Symbol {
    uint64_t address;
    uint64_t size;
    bool is_weak;
    const char* name;

    // A function's static variable has a number after its name, or the function before it.
    Variable as_variable() const {
      const std::string text = demangled(name);
      return {text.substr(0, text.find('.')), address, size};
    }
  };

  explicit Module(const std::string& path) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) return;
    session_.reset(dwfl_begin(&kCallbacks));
    handle = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  const std::vector<Symbol>& symbols() {
    if (std::exchange(has_read_symbols_, true)) return symbols_;
    for (int index = dwfl_module_getsymtab(handle) - 1; index > 0; --index) {
      GElf_Sym symbol{};
      GElf_Addr address = 0;
      const char* name = dwfl_module_getsym_info(handle, index, &symbol, &address, nullptr, nullptr, nullptr);
      if (name != nullptr && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF &&
          GELF_ST_TYPE(symbol.st_info) != STT_TLS)
        symbols_.push_back({address, symbol.st_size, GELF_ST_BIND(symbol.st_info) != STB_GLOBAL, name});
    }
    std::ranges::stable_sort(symbols_, {},
                             [](const Symbol& symbol) { return std::pair(symbol.address, !symbol.is_weak); });
    return symbols_;
  }

  const Symbol* symbol_at(uint64_t address) {
    auto symbol = std::ranges::upper_bound(symbols(), address, {}, &Symbol::address);
    if (symbol == symbols_.begin()) return nullptr;
    --symbol;
    return address - symbol->address < symbol->size ? &*symbol : nullptr;
  }

  Dwfl_Module* handle = nullptr;

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{nullptr, dwfl_end};
  std::vector<Symbol> symbols_;
  bool has_read_symbols_ = false;
};

Symbols::Module* Symbols::module_of(const ModuleFile& file) {
  std::shared_ptr<Module>& module = modules_[file.path];
  if (!module) module = std::make_shared<Module>(file.path);
  return module->handle != nullptr && build_id_of(module->handle) == file.build_id ? module.get() : nullptr;
}

std::vector<SourceLine> Symbols::lines_at(const ModuleFile& file, uint64_t offset) {
  if (const auto kept = kept_.lines_.find(file); kept != kept_.lines_.end() && kept->second.contains(offset))
    return kept->second.at(offset);
  std::vector<SourceLine> lines{{"", "", fmt::format("{}+{:#x}", bdmpi::file_name(file.path), offset)}};
  const Dwarf_Addr call = offset - 1;
  Module* module = module_of(file);
  if (module == nullptr) return lines;

  int line = 0;
  Dwfl_Line* source = dwfl_module_getsrc(module->handle, call);
  if (const char* path =
          source != nullptr ? dwfl_lineinfo(source, nullptr, &line, nullptr, nullptr, nullptr) : nullptr) {
    lines.front() = line_in(path, static_cast<uint64_t>(line));
    for (SourceLine& caller : inlined_calls(module->handle, call)) {
      lines.back().function = std::exchange(caller.function, "");
      lines.push_back(std::move(caller));
    }
  }
  if (const auto* symbol = module->symbol_at(call))
    lines.back().function = function_name(demangled(symbol->name));
  return lines;
}

std::string Symbols::describe(const bdmpi::trace::PathName& site) {
  const std::vector<SourceLine> lines = lines_at({site.module, site.build_id}, site.offset);
  return std::find_if(lines.begin(), lines.end() - 1,
                      [](const SourceLine& line) { return !is_system_header(line.file); })
      ->text();
}

std::optional<Variable> Symbols::variable_at(const ModuleFile& file, uint64_t offset) {
  // Without a build id, as from conda's linker, nothing shows that the file is still the one that ran.
  const auto kept = kept_.variables_.find(file);
  const bool has_kept = kept != kept_.variables_.end();
  if (Module* module = has_kept && file.build_id.empty() ? nullptr : module_of(file)) {
    const Module::Symbol* symbol = module->symbol_at(offset);
    return symbol != nullptr ? std::optional(symbol->as_variable()) : std::nullopt;
  }
  if (has_kept) {
    for (const Variable& variable : kept->second) {
      if (offset - variable.offset < variable.size) return variable;
    }
  }
  return std::nullopt;
}

bool Symbols::has_lines(const ModuleFile& file) {
  Dwarf_Addr bias = 0;
  const Module* module = module_of(file);
  return module != nullptr && dwfl_module_getdwarf(module->handle, &bias) != nullptr;
}

std::vector<Variable> Symbols::large_variables(const ModuleFile& file) {
  std::vector<Variable> variables;
  if (Module* module = module_of(file)) {
    for (const Module::Symbol& symbol : module->symbols()) {
      if (symbol.size >= kSmallestVariableKept) variables.push_back(symbol.as_variable());
    }
  }
  return variables;
}

void KeptSymbols::add(bdmpi::trace::ModuleSymbols symbols) {
  const ModuleFile file{std::move(symbols.path), std::move(symbols.build_id)};
  for (auto& [offset, lines] : symbols.returns) {
    if (!lines.empty()) lines_[file].try_emplace(offset, std::move(lines));
  }
  variables_[file] = std::move(symbols.variables);
}

}  // namespace bdprof
