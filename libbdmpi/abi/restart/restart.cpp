// A preloaded library that starts its process afresh if LD_PRELOAD turns out to lack something. The master
// sees only what a program itself is linked to, and not what lies behind a script or another library.
// - The stand-ins for Open MPI or the standard ABI, if the loader has brought in the real library. They
// cannot
//   be preloaded into every process, since their Fortran calls would hide MPICH's.
// - The profilers that the program is linked to, which libbdmpi would hide.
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

// Entries for LD_PRELOAD, each with a colon after it.
class Additions {
 public:
  void add(std::initializer_list<std::string_view> pieces) {
    size_t bytes = 1;
    for (const std::string_view piece : pieces) bytes += piece.size();
    if (bytes > text_.size() - size_) return;
    for (const std::string_view piece : pieces) size_ += piece.copy(&text_[size_], piece.size());
    text_[size_++] = ':';
  }

  std::string_view text() const { return {text_.data(), size_}; }

 private:
  std::array<char, size_t{4} * PATH_MAX> text_;
  size_t size_ = 0;
};

// It defines a call of MPI's, and leaves that call's name with a P to another library.
bool is_profiler(const dl_phdr_info& object) {
  const DynamicSection section(object);
  const auto symbols = section.symbols();
  const auto defines = [&](std::string_view name) {
    return std::ranges::any_of(symbols.first, [&](const Elf64_Sym& each) {
      return each.st_shndx != SHN_UNDEF && section.text(each.st_name) == name;
    });
  };
  return std::ranges::any_of(symbols.first.first(symbols.second), [&](const Elf64_Sym& each) {
    std::string_view name = section.text(each.st_name);
    if (each.st_shndx != SHN_UNDEF || !(name.starts_with("PMPI_") || name.starts_with("pmpi_"))) return false;
    name.remove_prefix(1);
    return defines(name);
  });
}

// Whether a search for a symbol would reach the library before the real MPI. Searches go breadth first.
bool comes_before_mpi(const DynamicSection& program, std::string_view library) {
  std::optional<bool> is_first;
  program.for_each(DT_NEEDED, [&](uintptr_t offset) {
    const std::string_view name = file_name(program.text(offset));
    if (!is_first && (name == library || interface_of(name))) is_first = name == library;
  });
  return is_first.value_or(true);
}

// Returns the path of libbdmpi, as LD_PRELOAD has it.
std::string_view find_missing(Additions& additions) {
  std::string_view libbdmpi;
  std::string_view folder;
  std::optional<DynamicSection> program;
  std::optional<Interface> foreign;
  bool has_stand_ins = false;
  for_each_object([&](const dl_phdr_info& object) {
    const std::string_view path = object.dlpi_name;
    const std::string_view name = file_name(path);
    if (!program) {
      program.emplace(object);
    } else if (name.starts_with("libbdmpi.so")) {
      libbdmpi = folder = path;
      folder.remove_suffix(name.size());
    } else if (interface_of(name) > Interface::kMpich) {
      foreign = foreign ? foreign : interface_of(name);
      has_stand_ins = has_stand_ins || libbdmpi.empty();
    } else if (!libbdmpi.empty() && !interface_of(name) && is_profiler(object) &&
               comes_before_mpi(*program, name)) {
      additions.add({path.find_first_of(" :$") == std::string_view::npos ? path : name});
    }
  });
  if (foreign && !has_stand_ins) {
    for (const char* name : stand_ins_of(*foreign)) additions.add({folder, "bdmpi/", name});
  }
  return libbdmpi;
}

bool sets(std::string_view entry, std::string_view variable) {
  return entry.starts_with(variable) && entry.size() > variable.size() && entry[variable.size()] == '=';
}

char* append(char* to, std::string_view text) { return std::ranges::copy(text, to).out; }

// Where the entries in our folder begin: a stand-in may come before libbdmpi.
size_t first_of_ours(std::string_view text, std::string_view libbdmpi) {
  Additions stand_ins;
  stand_ins.add({{libbdmpi.data(), libbdmpi.size() - file_name(libbdmpi).size()}, "bdmpi/"});
  return std::min(text.find(libbdmpi), text.find({stand_ins.text().data(), stand_ins.text().size() - 1}));
}

[[gnu::constructor]] void restart_with_additions(int /*count*/, char** arguments, char** environment) {
  Additions additions;
  const std::string_view libbdmpi = find_missing(additions);
  // With no base, the loader was run as a command, and has taken its own words out of the arguments.
  if (additions.text().empty() || libbdmpi.empty() || getauxval(AT_BASE) == 0) return;

  size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto** const entries = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  std::copy_n(environment, count + 1, entries);

  int changed = 0;
  for (char*& entry : std::span(entries, count)) {
    const std::string_view text = entry;
    if (!sets(text, "LD_PRELOAD") && !sets(text, kPreloadVariable)) continue;
    const size_t at = first_of_ours(text, libbdmpi);
    if (at == std::string_view::npos || text.find(additions.text()) != std::string_view::npos) return;
    entry = static_cast<char*>(alloca(text.size() + 1 + additions.text().size()));
    std::string_view rest = text;
    rest.remove_prefix(at);
    *append(append(append(entry, {text.begin(), text.begin() + at}), additions.text()), rest) = '\0';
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
