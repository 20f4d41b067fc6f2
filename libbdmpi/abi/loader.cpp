#include "libbdmpi/abi/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include "common/preload.hpp"
#include "libbdmpi/abi/probes.hpp"

namespace bdmpi::abi {
namespace {

using Dlopen = void* (*)(const char*, int) noexcept;

std::atomic<bool> is_preloading = true;

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_mpich(std::string_view name) {
  return name == "libmpich.so" || name == "libmpi.so" || name.starts_with("libmpich.so.12") ||
         name.starts_with("libmpi.so.12");
}

[[gnu::noinline]] const char* redirected(const char* path) noexcept {
  return path != nullptr && is_mpich(file_name(path)) ? "libbdmpi.so." BDMPI_SOVERSION : path;
}

[[gnu::noinline]] Dlopen next_dlopen() noexcept {
  static std::atomic<Dlopen> next;
  if (next.load() == nullptr) next = reinterpret_cast<Dlopen>(dlsym(RTLD_NEXT, "dlopen"));
  return next.load();
}

// glibc has no use for the caller of dlopen when it is given a path with no $ORIGIN or the like.
[[gnu::noinline]] bool is_plain_path(const char* path) noexcept {
  return path != nullptr && std::strchr(path, '/') != nullptr && std::strchr(path, '$') == nullptr;
}

[[gnu::noinline]] void* open_plain_path(const char* path, int flags) noexcept {
  void* handle = next_dlopen()(path, flags);
  if (handle != nullptr) hide_refusals_from(handle);
  return handle;
}

}  // namespace

bool open_mpi_is_loaded() {
  const auto visit = [](dl_phdr_info* object, size_t, void*) {
    return is_open_mpi(file_name(object->dlpi_name)) ? 1 : 0;
  };
  return dl_iterate_phdr(visit, nullptr) != 0;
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

// A program that opens MPICH by its path would get the real one, and each rank would be a world of one.
// glibc finds the caller's run path and $ORIGIN from the return address, so this must end in a tail call: the
// build always optimises this file.
extern "C" __attribute__((visibility("default"))) void* dlopen(const char* path, int flags) noexcept {
  using namespace bdmpi::abi;
  path = redirected(path);
  return (is_plain_path(path) ? open_plain_path : next_dlopen())(path, flags);
}
