// The core functions of api/generator/table/datatypes.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

// The rest of a buffer of Pack or Unpack, and where the call reports how far it came.
struct Packed {
  std::byte* next;
  int64_t position;
  int64_t size;
  CountOut new_position;
};

namespace check {

Packed packed(Pointer buffer, Count size, Count position, CountOut new_position);

template <class T>
Packed packed(Call& call, Pointer buffer, Count size, Arg<T*> position) {
  return packed(buffer, size, {*pointer(call, position), position.name}, CountOut(position.value));
}

template <class Status>
Status* real_status(Call& call, Arg<Status*> status) {
  if (status.value == MPI_STATUS_IGNORE) mpi::fail(MPI_ERR_ARG, status.name, " is MPI_STATUS_IGNORE");
  return pointer(call, status);
}

struct External32 {};
External32 external32(Call& call, Arg<const char*> name);

}  // namespace check

namespace core {

void type_size(Call& call, const Datatype& type, CountOut size);
void type_get_extent(Call& call, const Datatype& type, CountOut lower_bound, CountOut extent);
void type_get_true_extent(Call& call, const Datatype& type, CountOut lower_bound, CountOut extent);
void type_extent(Call& call, const Datatype& type, MPI_Aint* extent);
void type_lb(Call& call, const Datatype& type, MPI_Aint* bound);
void type_ub(Call& call, const Datatype& type, MPI_Aint* bound);

void get_address(Call& call, const void* location, MPI_Aint* address);
MPI_Aint aint_add(MPI_Aint base, MPI_Aint displacement);
MPI_Aint aint_diff(MPI_Aint first, MPI_Aint second);

void get_count(Call& call, const MPI_Status* status, const Datatype& type, CountOut count);
void get_elements(Call& call, const MPI_Status* status, const Datatype& type, CountOut count);
void status_set_elements(Call& call, MPI_Status* status, const Datatype& type, int64_t count);
void status_get(Call& call, const MPI_Status* status, int MPI_Status::*field, int* value);
void status_set(Call& call, MPI_Status* status, int MPI_Status::*field, int value);
void type_get_value_index(Call& call, const Datatype& value, const Datatype& index, MPI_Datatype* pair);
void status_c2f(Call& call, const MPI_Status* from, MPI_Fint* to);
void status_f2c(Call& call, const MPI_Fint* from, MPI_Status* to);

void pack(Call& call, Comm& comm, const Buffer& from, const Packed& to);
void unpack(Call& call, Comm& comm, const Packed& from, const Buffer& to);
void pack_size(Call& call, Comm& comm, int64_t count, const Datatype& type, CountOut size);
void pack_external(Call& call, check::External32 form, const Buffer& from, const Packed& to);
void unpack_external(Call& call, check::External32 form, const Packed& from, const Buffer& to);
void pack_external_size(Call& call, check::External32 form, int64_t count, const Datatype& type,
                        CountOut size);

void op_create(Call& call, MPI_User_function* function, int commutes, MPI_Op* op);
void op_create(Call& call, MPI_User_function_c* function, int commutes, MPI_Op* op);
void op_free(Call& call, MPI_Op* op);
void op_commutative(Call& call, MPI_Op op, int* commutes);
void reduce_local(Call& call, const Buffer& in, const Buffer& inout, const Reduction& reduction);

}  // namespace core
}  // namespace bdmpi::calls
