// What a master stores of the user's own program at the end of a job, so that its trace outlives a rebuild.
#include <map>
#include <set>

#include "common/trace/bindings.hpp"
#include "support/error.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/symbols.hpp"
#include "tools/bdprof/trace_file.hpp"

namespace bdprof {
namespace {

namespace trace = bdmpi::trace;

// Each module of a trace, with the return addresses in it.
std::map<ModuleFile, std::set<uint64_t>> addresses_in(const std::string& file) {
  std::map<ModuleFile, std::set<uint64_t>> addresses;
  std::map<std::pair<uint64_t, uint64_t>, std::set<uint64_t>*> by_number;  // Of the stream, and the module.
  const std::string damage = read_records(file, [&](uint64_t stream, uint64_t type, trace::Decoder fields) {
    if (type == trace::ModuleName::kType) {
      const auto name = decode<trace::ModuleName>(fields);
      by_number[{stream, name.number}] = &addresses[{name.path, name.build_id}];
    } else if (type == trace::PathName::kType) {
      const auto name = decode<trace::PathName>(fields);
      if (!name.module.empty()) addresses[{name.module, name.build_id}].insert(name.offset);
    } else if (type == trace::Site::kType) {
      for (const trace::Frame& frame : decode<trace::Site>(fields).frames) {
        if (const auto module = by_number.find({stream, frame.module}); module != by_number.end())
          module->second->insert(frame.offset);
      }
    }
    return true;
  });
  if (!damage.empty()) throw Error(file + ": " + damage);
  return addresses;
}

}  // namespace

void write_symbol_records(const std::string& file, Output& out) {
  const KeptSymbols none;
  Symbols symbols(none);
  for (const auto& [module, offsets] : addresses_in(file)) {
    if (trace::is_binding(module.path) || trace::is_python(module.path) || is_installed(module.path) ||
        !(is_library(module.path) ? symbols.has_lines(module) : symbols.is_unchanged(module)))
      continue;
    trace::ModuleSymbols record{module.path, module.build_id, {}, symbols.large_variables(module)};
    for (const uint64_t offset : offsets)
      record.returns.push_back({offset, symbols.lines_at(module, offset)});
    std::string bytes;
    trace::Encoder(bytes).record(record);
    out << bytes;
  }
}

}  // namespace bdprof
