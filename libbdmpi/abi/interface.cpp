#include "libbdmpi/abi/interface.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "libbdmpi/abi/loaded_objects.hpp"
#include "libbdmpi/abi/loader.hpp"

namespace bdmpi::abi {
namespace {

std::atomic<std::optional<Interface>> last_opened;

bool is_stand_in(const dl_phdr_info& object) {
  return std::string_view(object.dlpi_name).starts_with(stand_in_folder());
}

// Calls `visit(object, interface)` for each MPI library that an object of the program's needs.
template <class Visit>
void for_each_need(Visit visit) {
  stand_in_folder();  // Another thread's first call of it may be waiting for the loader's lock.
  for_each_object([&](const dl_phdr_info& object) {
    if (is_stand_in(object)) return;
    const DynamicSection section(object);
    section.for_each(DT_NEEDED, [&](uintptr_t offset) {
      if (const auto interface = interface_of(file_name(section.text(offset)))) visit(object, *interface);
    });
  });
}

// Never destroyed: a program may call MPI from its own exit handlers.
const char* stand_in_path(Interface interface) {
  static const auto* const paths =
      new std::array{stand_in_folder() + stand_ins_of(Interface::kOpenMpi).front(),
                     stand_in_folder() + stand_ins_of(Interface::kStandard).front()};
  return (*paths)[interface == Interface::kOpenMpi ? 0 : 1].c_str();
}

// Another maker's library that has been loaded although it has a stand-in, or has none.
std::string real_library() {
  std::string found;
  stand_in_folder();
  for_each_object([&](const dl_phdr_info& object) {
    const std::string_view name = file_name(object.dlpi_name);
    if (is_old_open_mpi(name) || (!is_stand_in(object) && interface_of(name) > Interface::kMpich)) {
      found = object.dlpi_name;
    }
  });
  return found;
}

}  // namespace

const std::string& stand_in_folder() {
  static const auto* const folder = [] {
    // dladdr would also search all of the library's symbols.
    std::string_view path;
    for_each_object([&](const dl_phdr_info& object) {
      if (segment_of(object, PT_LOAD, PF_X).holds(reinterpret_cast<uintptr_t>(&stand_in_folder)))
        path = object.dlpi_name;
    });
    return new std::string(std::string(path.substr(0, path.rfind('/') + 1)) + "bdmpi/");
  }();
  return *folder;
}

std::optional<Interface> interface_in_use() {
  std::optional<Interface> first;
  for_each_need([&](const dl_phdr_info&, Interface interface) { first = first.value_or(interface); });
  return first ? first : last_opened.load();
}

const char* note_opened(Interface interface) {
  last_opened = interface;
  return interface == Interface::kMpich ? "libbdmpi.so." BDMPI_SOVERSION : stand_in_path(interface);
}

void offer_stand_ins() {
  // Threads that come together all do this, since the loader may have to run a constructor that opens more.
  static std::atomic<bool> is_done;
  if (is_done) return;
  if (!interface_in_use()) {
    for (const Interface interface : {Interface::kOpenMpi, Interface::kStandard}) {
      for (const char* name : stand_ins_of(interface)) {
        real_dlopen()((stand_in_folder() + name).c_str(), RTLD_LAZY | RTLD_LOCAL);
      }
    }
  }
  is_done = true;
}

void* find_foreign_call(const char* name, std::atomic<void*>& cache) {
  const std::optional<Interface> interface = interface_in_use();
  if (interface.value_or(Interface::kMpich) == Interface::kMpich) {
    if (interface) speaks_mpich = true;
    return nullptr;
  }
  void* stand_in = real_dlopen()(stand_in_path(*interface), RTLD_LAZY | RTLD_NOLOAD);
  if (stand_in == nullptr) {
    std::fprintf(stderr, "libbdmpi: this process %s\n", interface_conflict().c_str());
    _exit(1);
  }
  return cache = dlsym(stand_in, name);
}

std::string interface_conflict() {
  const std::optional<Interface> in_use = interface_in_use();
  if (!in_use) speaks_mpich = true;
  std::string conflict;
  for_each_need([&](const dl_phdr_info& object, Interface other) {
    if (other == in_use || !conflict.empty()) return;
    conflict = std::string("has two MPIs: it uses ") + name_of(*in_use) + ", but " +
               (*object.dlpi_name != '\0' ? object.dlpi_name : "its program") + " is linked to " +
               name_of(other);
  });
  const std::string real = real_library();
  if (!conflict.empty() || real.empty()) return conflict;
  if (is_old_open_mpi(file_name(real))) return kOldOpenMpiAdvice;
  return "has loaded " + real + " in place of BDMPI's stand-in; give the program itself to bdmpiexec";
}

}  // namespace bdmpi::abi
