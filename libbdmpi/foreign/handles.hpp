// Handles between a dialect and the native interface. Nothing is stored for an object that the program makes:
// its handle holds the native one. No handle is dereferenced, so one that is invalid, or is left unset where
// MPI ignores it, does no harm.
#pragma once

#include <mpi.h>

#include <array>

#include "libbdmpi/foreign/dialect.hpp"
#include "libbdmpi/mpi/errhandler.hpp"

namespace bdmpi::foreign {

enum class Kind : uint8_t {
  kComm,
  kType,
  kErrhandler,
  kFile,
  kGroup,
  kInfo,
  kMessage,
  kOp,
  kRequest,
  kSession,
  kWin
};

// A native handle that names nothing.
inline constexpr int kInvalidHandle = 1;

// Objects are aligned and the standard ABI's constants are small, so neither looks like an encoded handle.
// In Fortran, an object has this number plus its place in its table.
inline constexpr uint32_t kFirstMade = 4096;

// The place in its table of an object that the program made, or else at least kMostMade.
inline constexpr uint32_t kMostMade = 1U << 26U;
constexpr uint32_t first_made(Kind kind) {
  constexpr std::array kNulls{MPI_COMM_NULL,    0x4c000000,       MPI_ERRHANDLER_NULL, mpi::kNoFile,
                              MPI_GROUP_NULL,   MPI_INFO_NULL,    MPI_MESSAGE_NULL,    MPI_OP_NULL,
                              MPI_REQUEST_NULL, MPI_SESSION_NULL, MPI_WIN_NULL};
  return 0x80000000U | static_cast<uint32_t>(kNulls[static_cast<size_t>(kind)]);
}
constexpr uint32_t place_of(Kind kind, int native) {
  return static_cast<uint32_t>(native) - first_made(kind);
}

int find_predefined(Handle handle);
int find_predefined(Kind kind, int number);
Handle predefined_handle(Kind kind, int native);
int predefined_number(Kind kind, int native);

constexpr Handle encoded(int native) { return Handle{uintptr_t{static_cast<uint32_t>(native)} << 1U | 1U}; }

inline int to_native(Kind /*kind*/, Handle handle) {
  const auto bits = static_cast<uintptr_t>(handle);
  return bits % 2 == 1 && bits >= kFirstMade ? static_cast<int>(bits >> 1U) : find_predefined(handle);
}

inline int to_native(Kind kind, int number) {
  const uint32_t place = static_cast<uint32_t>(number) - kFirstMade;
  return place < kMostMade ? static_cast<int>(first_made(kind) + place) : find_predefined(kind, number);
}

// `Foreign` is Handle or int.
template <class Foreign>
Foreign from_native(Kind kind, int native) {
  const uint32_t place = place_of(kind, native);
  if constexpr (std::is_same_v<Foreign, Handle>) {
    return place < kMostMade ? encoded(native) : predefined_handle(kind, native);
  } else {
    return place < kMostMade ? static_cast<int>(kFirstMade + place) : predefined_number(kind, native);
  }
}

}  // namespace bdmpi::foreign
