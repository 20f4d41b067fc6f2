// Derived datatypes. Each is built from its constructor's arguments and keeps them, which serves
// Type_get_contents, the type's signature, and building it again on another rank.
#pragma once

#include <span>
#include <vector>

#include "libbdmpi/mpi/datatype.hpp"
#include "libbdmpi/mpi/layout.hpp"

namespace bdmpi::mpi {

struct Recipe {
  int combiner;
  std::vector<int64_t> values;  // The integer arguments, in the constructor's order.
  std::vector<TypeRef> types;   // An F90 type has its predefined twin here.
  bool is_large = false;        // It came through a _c binding.

  bool is_f90() const { return combiner >= MPI_COMBINER_F90_REAL && combiner <= MPI_COMBINER_F90_INTEGER; }
};

struct DerivedType : Datatype {
  Recipe recipe;
  Layout layout;
  uint64_t references = 0;
  uint64_t handles = 0;  // How often the program must free it.
  TypeRef for_program;   // Set while `handles` is not 0.
};

// The type must be derived.
inline DerivedType& derived(const Datatype& type) {
  return static_cast<DerivedType&>(const_cast<Datatype&>(type));
}

const Layout& layout_of(const Datatype& type);

// The values must have been checked. Throws Error if the size or a bound overflows.
TypeRef build(Recipe recipe);

// Each handle that the program gets to a derived type is taken back once.
MPI_Datatype hand_out(const Datatype& type);
void take_back(const Datatype& type);

// A form that means the same on every rank. The rebuilt type is committed and has no handle.
std::vector<int64_t> describe(const Datatype& type);
TypeRef rebuild(std::span<const int64_t> description);

// The type as it lies in a file whose predefined types take size_of(type) bytes each.
TypeRef with_basic_sizes(const Datatype& type, FunctionRef<uint64_t(const Datatype&)> size_of);

// The signature of `count` elements, as calls of use(predefined type, how many).
void for_each_basic(const Datatype& type, uint64_t count, FunctionRef<void(const Datatype&, uint64_t)> use);

// Between packed bytes and basic elements. The first gives -1 if the bytes end inside an element.
int64_t elements_in(const Datatype& type, uint64_t bytes);
uint64_t bytes_in(const Datatype& type, uint64_t elements);

}  // namespace bdmpi::mpi
