// A preloaded library that starts its process afresh, with the stand-ins for Open MPI or the standard ABI, if
// the loader has brought in the real library. The master sees only what a program itself is linked to, and
// not what lies behind a script or another library. The stand-ins cannot be preloaded into every process,
// since their Fortran calls would hide MPICH's.
//
// This runs before any other constructor, so that none runs twice. That includes libc's: it cannot use
// `environ` or allocate.
#include <alloca.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "common/interfaces.hpp"
#include "common/preload.hpp"
#include "libbdmpi/abi/loaded_objects.hpp"

namespace bdmpi::abi {
namespace {

struct Loaded {
  std::string_view libbdmpi;  // Its path, as LD_PRELOAD has it.
  std::optional<Interface> foreign;
};

Loaded look() {
  Loaded loaded;
  for_each_object([&](const dl_phdr_info& object) {
    const std::string_view name = file_name(object.dlpi_name);
    if (name.starts_with("libbdmpi.so")) loaded.libbdmpi = object.dlpi_name;
    if (!loaded.foreign && interface_of(name) > Interface::kMpich) loaded.foreign = interface_of(name);
  });
  return loaded;
}

bool sets(std::string_view entry, std::string_view variable) {
  return entry.starts_with(variable) && entry.size() > variable.size() && entry[variable.size()] == '=';
}

char* append(char* to, std::string_view text) { return std::ranges::copy(text, to).out; }

[[gnu::constructor]] void restart_with_stand_ins(int /*count*/, char** arguments, char** environment) {
  const Loaded loaded = look();
  // With no base, the loader was run as a command, and has taken its own words out of the arguments.
  if (!loaded.foreign || loaded.libbdmpi.empty() || getauxval(AT_BASE) == 0) return;

  const std::span<const char* const> stand_ins = stand_ins_of(*loaded.foreign);
  std::string_view folder = loaded.libbdmpi;
  folder.remove_suffix(file_name(folder).size());
  size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto** const entries = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  std::copy_n(environment, count + 1, entries);

  int changed = 0;
  for (char*& entry : std::span(entries, count)) {
    const std::string_view text = entry;
    if (!sets(text, "LD_PRELOAD") && !sets(text, kPreloadVariable)) continue;
    const size_t at = text.find(loaded.libbdmpi);
    if (at == std::string_view::npos || text.find(stand_ins.front()) != std::string_view::npos) return;
    entry = static_cast<char*>(alloca(text.size() + 1 + stand_ins.size() * (folder.size() + NAME_MAX)));
    char* end = append(entry, {text.data(), at});
    for (const char* name : stand_ins) end = append(append(append(append(end, folder), "bdmpi/"), name), ":");
    *append(end, text.data() + at) = '\0';
    ++changed;
  }
  if (changed < 2) return;

  // By its own path, or the process would be called "exe". libbdmpi reports it if this fails.
  std::array<char, PATH_MAX> program{};
  if (readlink("/proc/self/exe", program.data(), program.size() - 1) > 0) {
    execve(program.data(), arguments, entries);
  }
}

}  // namespace
}  // namespace bdmpi::abi
