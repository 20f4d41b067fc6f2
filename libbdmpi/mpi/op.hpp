// Reduction operations, bound to a datatype.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "libbdmpi/mpi/datatype.hpp"

namespace bdmpi::mpi {

// Stand for the program's operations, whose handles may differ between ranks.
inline constexpr MPI_Op kUserOp = MPI_NO_OP + 0x100;
inline constexpr MPI_Op kOrderedUserOp = kUserOp + 1;

// Set while this thread runs an operation of the program's, which may call MPI although the lock is held.
[[gnu::tls_model("initial-exec")]] inline thread_local bool in_user_op = false;

struct UserOp {
  // How MPICH's C++ library has its functions called.
  using Proxy = void(const void* in, void* inout, int count, MPI_Datatype type, MPI_User_function* function);
  // How its Fortran library has, in later releases.
  using WithState = void(void* in, void* inout, MPI_Count count, MPI_Datatype type, void* state);

  MPI_User_function* narrow = nullptr;
  MPI_User_function_c* wide = nullptr;
  Proxy* proxy = nullptr;
  WithState* with_state = nullptr;
  std::shared_ptr<void> state{};
  bool commutative = true;

  // On elements as they lie in memory.
  void call(const std::byte* in, std::byte* inout, uint64_t count, const Datatype& type) const;
};

struct Reduction {
  using Kernel = void (*)(const std::byte* left, std::byte* right, uint64_t count);

  MPI_Op op;
  TypeRef type;
  Kernel kernel;  // On elements of type->basic. Null for an operation of the program's.
  bool commutative = true;
  UserOp user{};

  // If so, `apply` runs code of the program's and needs a slot.
  bool is_user() const { return kernel == nullptr; }

  // The packed bytes that cannot be reduced apart.
  uint64_t unit() const { return type->size == 0 ? 1 : is_user() ? type->size : type->basic->size; }

  // right = left op right, on whole packed units at any alignment.
  void apply(const std::byte* left, std::byte* right, uint64_t bytes) const {
    if (is_user()) return apply_user(left, right, bytes);
    kernel(left, right, bytes / unit());
  }

  void apply_user(const std::byte* left, std::byte* right, uint64_t bytes) const;
};

// Null for a handle that names no predefined operation.
const char* op_name(MPI_Op op);

// Null if the operation does not reduce that predefined type. The second also knows MPI_REPLACE and
// MPI_NO_OP.
Reduction::Kernel find_kernel(MPI_Op op, const Datatype& type);
Reduction::Kernel find_accumulate_kernel(MPI_Op op, const Datatype& type);

// The program's operations by handle. These need the library's lock.
MPI_Op add_user_op(const UserOp& op);
UserOp* find_user_op(MPI_Op handle);  // Null if it names none.
void remove_user_op(MPI_Op handle);

}  // namespace bdmpi::mpi
