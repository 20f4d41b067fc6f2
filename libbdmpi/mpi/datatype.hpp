// Datatypes: how elements lie in the program's memory. In the store they are always packed.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

namespace bdmpi::mpi {

// What a reduction takes an element for.
enum class Element : uint8_t {
  kOpaque,
  kByte,
  kLogical,
  kSigned,
  kUnsigned,
  kReal,
  kLongDouble,
  kComplex,
  kLongDoubleComplex,
  kIntegerAndInt,
  kRealAndInt,
  kLongDoubleAndInt,
  kTwoReals,
};

struct Datatype {
  MPI_Datatype handle;
  const char* name;
  Element element;
  uint64_t size;    // Packed.
  uint64_t extent;  // In memory.
  uint64_t gap_at;  // An element's packed bytes from this offset on lie `gap` bytes later in memory.
  uint64_t gap;

  bool contiguous() const { return size == extent; }

  // Copy the bytes [offset, offset + bytes) of the packed form of the elements that begin at `base`.
  void pack(const std::byte* base, uint64_t offset, std::byte* packed, uint64_t bytes) const;
  void unpack(std::byte* base, uint64_t offset, const std::byte* packed, uint64_t bytes) const;
};

// Null for a handle that names no datatype.
const Datatype* find_datatype(MPI_Datatype handle);

}  // namespace bdmpi::mpi
