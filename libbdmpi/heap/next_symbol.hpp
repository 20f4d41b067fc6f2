// The function that one of libbdmpi's hooks stands in front of.
#pragma once

#include <dlfcn.h>

#include <atomic>

namespace bdmpi::heap {

// `hook` tells the functions apart. It is null when no library that the program is linked to has the name.
template <auto& kHook>
auto next_symbol(const char* name) {
  using Pointer = decltype(&kHook);
  static constinit std::atomic<Pointer> next = nullptr;
  if (next.load() == nullptr) next = reinterpret_cast<Pointer>(dlsym(RTLD_NEXT, name));
  return next.load();
}

}  // namespace bdmpi::heap
