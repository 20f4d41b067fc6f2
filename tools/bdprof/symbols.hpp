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

struct SourceLine {
  std::string function;  // Empty if it is not known.
  std::string file;      // Likewise.
  std::string place;     // "ring.c:12" or, without a file, "ring+0x11d4".

  std::string text() const { return function.empty() ? place : function + " (" + place + ')'; }
};

struct Variable {
  std::string name;
  uint64_t size;
};

// A module that is gone or has been rebuilt tells nothing.
class Symbols {
 public:
  // Of a return address: its line, and then the calls by which that was inlined. Never empty.
  std::vector<SourceLine> lines_at(const ModuleFile& file, uint64_t offset);

  // "main (ring.c:12)", or as much of that as the module tells.
  std::string describe(const bdmpi::trace::PathName& site);

  std::optional<Variable> variable_at(const ModuleFile& file, uint64_t offset);

 private:
  class Module;
  const Module* module_of(const ModuleFile& file);

  std::map<std::string, std::shared_ptr<Module>> modules_;
};

// Whether it is a header of the compiler's, or of an installed library.
bool is_system_header(const std::string& file);

}  // namespace bdprof
