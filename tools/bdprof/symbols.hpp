// Turns an address in a module into functions, files and lines, or into a variable.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/trace/records.hpp"

namespace bdprof {

struct ModuleFile {
  std::string path;
  std::string build_id;

  auto operator<=>(const ModuleFile&) const = default;
};

using bdmpi::trace::SourceLine;
using bdmpi::trace::Variable;

// What a trace holds of its modules' names.
class KeptSymbols {
 public:
  void add(bdmpi::trace::ModuleSymbols symbols);

 private:
  friend class Symbols;

  std::map<ModuleFile, std::map<uint64_t, std::vector<SourceLine>>> lines_;
  std::map<ModuleFile, std::vector<Variable>> variables_;
};

// Of a module that is gone or has been rebuilt, only what was kept is known.
class Symbols {
 public:
  explicit Symbols(const KeptSymbols& kept) : kept_(kept) {}

  // Of a return address: its line, and then the calls by which that was inlined. Never empty.
  std::vector<SourceLine> lines_at(const ModuleFile& file, uint64_t offset);

  // "main (ring.c:12)", or as much of that as the module tells.
  std::string describe(const bdmpi::trace::PathName& site);

  std::optional<Variable> variable_at(const ModuleFile& file, uint64_t offset);

  bool is_unchanged(const ModuleFile& file) { return module_of(file) != nullptr; }
  bool has_lines(const ModuleFile& file);
  std::vector<Variable> large_variables(const ModuleFile& file);

 private:
  class Module;
  Module* module_of(const ModuleFile& file);

  const KeptSymbols& kept_;
  std::map<std::string, std::shared_ptr<Module>> modules_;
};

// Whether it is a header of the compiler's, or of an installed library.
bool is_system_header(const std::string& file);

bool is_library(const std::string& module);
bool is_installed(const std::string& module);

}  // namespace bdprof
