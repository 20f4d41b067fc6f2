// The core functions of api/generator/table/type_constructors.py.
#pragma once

#include <optional>
#include <vector>

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

using Values = std::vector<int64_t>;

// An array that a call fills.
template <class T>
struct Room {
  T* values;
  int64_t capacity;
  const char* name;
};

namespace check {

Values integers(Call& call, Array array, Count count);
Values sizes(Call& call, Array array, Count count);  // None is negative.

template <class T>
Room<T> room(Call& /*call*/, Arg<T*> array, Count capacity) {
  return {array.value, array.value == nullptr ? 0 : capacity.value, array.name};
}

}  // namespace check

namespace core {

void type_contiguous(Call& call, int64_t count, const Datatype& old, MPI_Datatype* made);
void type_vector(Call& call, int combiner, int64_t count, int64_t length, int64_t stride, const Datatype& old,
                 MPI_Datatype* made);
void type_indexed(Call& call, int combiner, int64_t count, const Values& lengths, const Values& places,
                  const Datatype& old, MPI_Datatype* made);
void type_create_indexed_block(Call& call, int combiner, int64_t count, int64_t length, const Values& places,
                               const Datatype& old, MPI_Datatype* made);
void type_create_struct(Call& call, int64_t count, const Values& lengths, const Values& places,
                        const MPI_Datatype* types, MPI_Datatype* made);
void type_create_subarray(Call& call, int64_t dimensions, const Values& sizes, const Values& subsizes,
                          const Values& starts, int order, const Datatype& old, MPI_Datatype* made);
void type_create_darray(Call& call, int size, int rank, int64_t dimensions, const Values& sizes,
                        const Values& distributions, const Values& arguments, const Values& grid, int order,
                        const Datatype& old, MPI_Datatype* made);
void type_create_resized(Call& call, int64_t lower_bound, int64_t extent, const Datatype& old,
                         MPI_Datatype* made);
void type_dup(Call& call, const Datatype& old, MPI_Datatype* made);

void type_create_f90_integer(Call& call, int range, MPI_Datatype* made);
void type_create_f90_real(Call& call, int combiner, int precision, int range, MPI_Datatype* made);
void type_match_size(Call& call, int type_class, int size, MPI_Datatype* found);

void type_commit(Call& call, const MPI_Datatype* handle);
void type_free(Call& call, MPI_Datatype* handle);

// Only the _c bindings have `large_counts`.
void type_get_envelope(Call& call, const Datatype& type, CountOut integers, CountOut addresses,
                       MPI_Count* large_counts, CountOut types, int* combiner);
void type_get_contents(Call& call, const Datatype& type, Room<int> integers, Room<MPI_Aint> addresses,
                       std::optional<Room<MPI_Count>> large_counts, Room<MPI_Datatype> types);

}  // namespace core
}  // namespace bdmpi::calls
