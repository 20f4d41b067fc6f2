// The interfaces other than MPICH's, which is called native here. Each is a library that translates its
// arguments and calls libbdmpi's skins. All the code in this folder is shared, but for one file a dialect.
// None of it uses the C++ runtime library, which a program may have in any version or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bdmpi::foreign {

// A handle as C sees it. Fortran's is an int.
enum class Handle : uintptr_t {};

// A function of the program's, of any type.
using Callback = void (*)();

// The beginning of an MPI_Status, which in Fortran is aligned like an int. The standard ABI leaves the rest
// to the library, so it gets Open MPI's.
struct [[gnu::packed, gnu::aligned(alignof(int))]] Status {
  int source;
  int tag;
  int error;
  int is_cancelled;
  uint64_t bytes;
};

// The sizes of the arrays into which calls write text.
struct Limits {
  size_t object_name;
  size_t error_string;
  size_t info_key;
};

struct Dialect {
  size_t column;                    // In the tables of constants.hpp and predefined.hpp.
  std::span<const Handle> handles;  // One for each row of predefined.hpp.
  size_t status_bytes;
  int last_error_code;
  uintptr_t unweighted;  // MPI_WEIGHTS_EMPTY is the next number.
  uintptr_t all_measures;
  int64_t current_displacement;
};

#pragma GCC visibility push(hidden)
extern const Dialect kDialect;
extern const Limits kLimits;
#pragma GCC visibility pop

// As all dialects have them.
inline constexpr uintptr_t kInPlace = 1;
inline constexpr uintptr_t kBufferAutomatic = 2;

}  // namespace bdmpi::foreign
