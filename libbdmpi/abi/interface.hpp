// Which MPI's binary interface this process speaks, and where its calls go if that is not MPICH's.
//
// libbdmpi is in every slave's global scope, so a library that is opened later binds its MPI_ calls
// to libbdmpi whichever MPI it was built for. Each exported call therefore passes its arguments on, as they
// are, to the stand-in of the interface that the process's libraries name.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "common/interfaces.hpp"

namespace bdmpi::abi {

// An argument or a result of any interface. MPI passes only integers and pointers.
enum class Word : uintptr_t {};

template <class T>
T from_word(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <class T>
Word to_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return Word{reinterpret_cast<uintptr_t>(value)};
  } else {
    return static_cast<Word>(value);
  }
}

// Set once the process is known to speak MPICH's interface.
inline std::atomic<bool> speaks_mpich;

// The stand-in's function of that name, which is also left in `cache`. Null for MPICH's interface.
[[gnu::cold]] void* find_foreign_call(const char* name, std::atomic<void*>& cache);

[[gnu::always_inline]] inline void* foreign_call(const char* name, std::atomic<void*>& cache) {
  if (speaks_mpich.load(std::memory_order_relaxed)) return nullptr;
  void* known = cache.load(std::memory_order_acquire);
  return known != nullptr ? known : find_foreign_call(name, cache);
}

// The MPI that the loaded libraries name, or else the one that the program has opened.
std::optional<Interface> interface_in_use();

// Returns the name by which to open the stand-in.
const char* note_opened(Interface interface);

// Loads the other interfaces' stand-ins, outside the global scope, if the process has no MPI yet. The loader
// then gives them to a library that needs one of their SONAMEs, and no other library can see them.
void offer_stand_ins();

// Why MPI cannot start in this process, to complete "this process ...". Empty if it can.
std::string interface_conflict();

// The folder of the stand-ins, with a slash at its end.
const std::string& stand_in_folder();

}  // namespace bdmpi::abi
