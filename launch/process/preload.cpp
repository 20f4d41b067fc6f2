#include "launch/process/preload.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <stdexcept>

#include "common/interfaces.hpp"
#include "common/preload.hpp"
#include "launch/process/environment.hpp"
#include "launch/process/linkage.hpp"

namespace bdmpi {
namespace {

// Below the folder of libraries. The stand-ins of another interface than MPICH's come first, if the program
// itself names one; libbdmpi_restart.so adds them where it does not.
std::vector<std::string> libraries_for(const std::vector<std::string>& linked) {
  std::vector<std::string> libraries;
  const auto add_stand_ins = [&](Interface interface) {
    for (const char* name : stand_ins_of(interface)) libraries.push_back(std::string("bdmpi/") + name);
  };
  std::optional<Interface> named;
  for (const std::string& name : linked) named = named ? named : interface_of(name);
  if (named > Interface::kMpich) add_stand_ins(*named);
  libraries.emplace_back("libbdmpi.so." BDMPI_SOVERSION);
  add_stand_ins(Interface::kMpich);
  libraries.insert(libraries.end(), {kLaterCalls, "bdmpi/libbdmpi_exec.so", "bdmpi/libbdmpi_restart.so"});
  return libraries;
}

}  // namespace

std::string library_folder() {
  std::string path(PATH_MAX, '\0');
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  if (length < 0) sys::throw_errno("cannot read /proc/self/exe");
  path.resize(length);
  return path.substr(0, path.rfind('/', path.rfind('/') - 1)) + "/lib";
}

sys::Fd preload_libbdmpi(const std::string& program, std::vector<std::string>& environment) {
  const std::vector<std::string> linked = libraries_of(find_program(program));
  if (std::ranges::any_of(linked, is_old_open_mpi))
    throw std::runtime_error("'" + program + "' " + kOldOpenMpiAdvice);
  const std::vector<std::string> libraries = libraries_for(linked);

  std::string folder = library_folder();
  for (const std::string& library : libraries) {
    const std::string path = folder + '/' + library;
    if (access(path.c_str(), R_OK) != 0) sys::throw_errno("cannot read " + path + ", which is part of BDMPI");
  }
  // LD_PRELOAD has no way to quote these.
  sys::Fd alias;
  if (folder.find_first_of(" :$") != std::string::npos) {
    alias = sys::Fd(open(folder.c_str(), O_PATH | O_CLOEXEC));
    if (!alias) sys::throw_errno("cannot open " + folder);
    folder = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(alias.get());
  }

  std::string added;
  for (const std::string& library : linked) {
    // A sanitizer must come first, and keeps its own malloc.
    if (library.starts_with("libasan.") || library.starts_with("libtsan.") ||
        library.starts_with("liblsan.")) {
      added += library + ':';
    }
  }
  for (const std::string& library : libraries) added += folder + '/' + library + ':';
  added.pop_back();

  // The user's own come first, so that a PMPI profiler sees the calls.
  const std::string users = value_of_variable(environment, "LD_PRELOAD");
  set_variable(environment, "LD_PRELOAD", users.empty() ? added : users + ':' + added);
  set_variable(environment, kPreloadVariable, added);
  return alias;
}

}  // namespace bdmpi
