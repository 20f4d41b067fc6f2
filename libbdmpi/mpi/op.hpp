// Reduction operations, bound to a datatype.
#pragma once

#include <cstddef>
#include <cstdint>

#include "libbdmpi/mpi/datatype.hpp"

namespace bdmpi::mpi {

struct Reduction {
  using Kernel = void (*)(const std::byte* left, std::byte* right, uint64_t count);

  MPI_Op op;
  const Datatype* type;
  Kernel kernel;
  bool commutative = true;

  bool is_user() const { return kernel == nullptr; }
  uint64_t unit() const { return type->size; }

  // right = left op right, on whole packed elements at any alignment. It runs no code of the program's, so
  // it needs no slot.
  void apply(const std::byte* left, std::byte* right, uint64_t bytes) const {
    kernel(left, right, bytes / type->size);
  }
};

// Null for a handle that names no operation.
const char* op_name(MPI_Op op);

// Null if the operation does not reduce that type.
Reduction::Kernel find_kernel(MPI_Op op, const Datatype& type);

}  // namespace bdmpi::mpi
