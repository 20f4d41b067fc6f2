// The core functions of api/generator/table/errors.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

inline void set_errhandler(mpi::Errhandler& of_object, mpi::ObjectKind kind, const mpi::Errhandler& handler) {
  if (!handler.suits(kind)) mpi::fail(MPI_ERR_ARG, "errhandler is not a handler for ", name_of(kind));
  of_object = handler;
}

}  // namespace bdmpi::calls

namespace bdmpi::calls::core {

template <class Function>
void create_errhandler(Call& /*call*/, mpi::ObjectKind kind, Function* function, MPI_Errhandler* handler) {
  *handler =
      mpi::Errhandler::create(kind, {false, reinterpret_cast<mpi::Errhandler::Action::Function*>(function)});
}

// The own communicator of a window or a file has that object's handle, so these three serve all.
void comm_set_errhandler(Call& call, Comm& comm, const mpi::Errhandler& handler);
void comm_get_errhandler(Call& call, Comm& comm, MPI_Errhandler* handler);
void comm_call_errhandler(Call& call, Comm& comm, int code);

void errhandler_free(Call& call, MPI_Errhandler* handler);
void add_error_class(Call& call, int* error_class);
void add_error_code(Call& call, int error_class, int* code);
void add_error_string(Call& call, int code, const char* string);
void delete_error_class(Call& call, int error_class);
void delete_error_code(Call& call, int code);
void delete_error_string(Call& call, int code);
void error_class(Call& call, int code, int* result);
void error_string(Call& call, int code, char* string, int* length);

}  // namespace bdmpi::calls::core
