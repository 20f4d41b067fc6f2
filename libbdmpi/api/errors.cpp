// Error handlers, classes and strings.
#include "libbdmpi/api/errors.hpp"

namespace bdmpi::api::core {

void comm_create_errhandler(Call& call, MPI_Comm_errhandler_function* function, MPI_Errhandler* handler) {
  *handler = call.runtime().communicators.add_errhandler(function);
}

void comm_set_errhandler(Call& call, Comm& comm, MPI_Errhandler handler) {
  call.runtime().communicators.set_errhandler(comm, handler);
}

void comm_get_errhandler(Call& call, Comm& comm, MPI_Errhandler* handler) {
  call.runtime().communicators.retain_errhandler(comm.errhandler);
  *handler = comm.errhandler;
}

void comm_call_errhandler(Call& call, Comm& /*comm*/, int code) { call.raise(code); }

void errhandler_free(Call& call, MPI_Errhandler* handler) {
  call.runtime().communicators.release_errhandler(check::errhandler(call, {*handler, "errhandler"}));
  *handler = MPI_ERRHANDLER_NULL;
}

void error_class(Call& /*call*/, int code, int* result) {
  if (mpi::class_of_code(code) < 0)
    mpi::fail(MPI_ERR_ARG, "errorcode is ", code, ", which is not an error code");
  *result = mpi::class_of_code(code);
}

void error_string(Call& /*call*/, int code, char* string, int* length) {
  const size_t copied = mpi::string_of_code(code).copy(string, MPI_MAX_ERROR_STRING - 1);
  string[copied] = '\0';
  *length = static_cast<int>(copied);
}

}  // namespace bdmpi::api::core
