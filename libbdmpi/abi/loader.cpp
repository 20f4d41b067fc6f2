#include "libbdmpi/abi/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "common/preload.hpp"
#include "libbdmpi/abi/interface.hpp"
#include "libbdmpi/abi/loaded_objects.hpp"
#include "libbdmpi/abi/probes.hpp"

namespace bdmpi::abi {
namespace {

std::atomic<bool> is_preloading = true;

// The interface of the library that a name with no version is a link to.
std::optional<Interface> interface_behind(const std::string& path) {
  std::array<char, PATH_MAX> target{};
  return realpath(path.c_str(), target.data()) != nullptr ? interface_of(file_name(target.data()))
                                                          : std::nullopt;
}

// As the loader would search for the program, apart from its cache, which holds no such links as a rule.
std::optional<Interface> search_for(const char* name) {
  void* program = real_dlopen()(nullptr, RTLD_LAZY);
  Dl_serinfo sizes{};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return {};
  for (const Dl_serpath& folder : std::span(&room[0].dls_serpath[0], sizes.dls_cnt)) {
    if (const auto found = interface_behind(std::string(folder.dls_name) + '/' + name)) return found;
  }
  return {};
}

std::optional<Interface> interface_asked_for(const char* path) {
  const std::string_view name = file_name(path);
  if (name == "libmpich.so") return Interface::kMpich;
  if (name == "libmpi_abi.so") return Interface::kStandard;
  if (name != "libmpi.so") return interface_of(name);
  std::optional<Interface> found = name == path ? interface_in_use() : interface_behind(path);
  if (!found && name == path) found = search_for(path);
  return found.value_or(Interface::kMpich);
}

[[gnu::noinline]] const char* redirected(const char* path, int flags) noexcept {
  if (path == nullptr) return path;
  offer_stand_ins();
  const std::optional<Interface> wanted = interface_asked_for(path);
  if (!wanted) return path;
  // All stand-ins may be loaded, but a program that asks which MPI it has must find no more than one.
  if ((flags & RTLD_NOLOAD) != 0 && wanted != interface_in_use()) return "an MPI that is not in use";
  return note_opened(*wanted);
}

// glibc has no use for the caller of dlopen when it is given a path with no $ORIGIN or the like.
[[gnu::noinline]] bool is_plain_path(const char* path) noexcept {
  return path != nullptr && std::strchr(path, '/') != nullptr && std::strchr(path, '$') == nullptr;
}

[[gnu::noinline]] void* open_plain_path(const char* path, int flags) noexcept {
  void* handle = real_dlopen()(path, flags);
  if (handle != nullptr) hide_refusals_from(handle);
  return handle;
}

}  // namespace

[[gnu::noinline]] Dlopen real_dlopen() noexcept {
  static std::atomic<Dlopen> next;
  if (next.load() == nullptr) next = reinterpret_cast<Dlopen>(dlsym(RTLD_NEXT, "dlopen"));
  return next.load();
}

void end_preloading() {
  hide_refusals();  // From the libraries that were opened by name, or came with others.
  is_preloading = false;
  const char* all = std::getenv("LD_PRELOAD");
  const char* added = std::getenv(kPreloadVariable);
  if (all == nullptr || added == nullptr) return;
  std::string rest = all;
  const size_t at = rest.find(added);
  if (at == std::string::npos) return;
  at > 0 ? rest.erase(at - 1, std::strlen(added) + 1) : rest.erase(0, std::strlen(added) + 1);
  rest.empty() ? unsetenv("LD_PRELOAD") : setenv("LD_PRELOAD", rest.c_str(), 1);
  unsetenv(kPreloadVariable);
}

}  // namespace bdmpi::abi

// For exec/hooks.cpp.
extern "C" __attribute__((visibility("default"))) int MPII_Is_preloading() {
  return bdmpi::abi::is_preloading ? 1 : 0;
}

// A program that opens its MPI by its path would get the real one, and each rank would be a world of one.
// glibc finds the caller's run path and $ORIGIN from the return address, so this must end in a tail call: the
// build always optimises this file.
extern "C" __attribute__((visibility("default"))) void* dlopen(const char* path, int flags) noexcept {
  using namespace bdmpi::abi;
  path = redirected(path, flags);
  return (is_plain_path(path) ? open_plain_path : real_dlopen())(path, flags);
}
