// Error handlers, classes and strings.
#include "libbdmpi/mpi/calls/errors.hpp"

namespace bdmpi::calls::core {

void comm_set_errhandler(Call& /*call*/, Comm& comm, const mpi::Errhandler& handler) {
  set_errhandler(comm.errhandler, mpi::kind_of(comm.handle), handler);
}

void comm_get_errhandler(Call& /*call*/, Comm& comm, MPI_Errhandler* handler) {
  *handler = comm.errhandler.hand_out();
}

void comm_call_errhandler(Call& call, Comm& /*comm*/, int code) { call.raise(code); }

void errhandler_free(Call& call, MPI_Errhandler* handler) {
  if (!check::errhandler(call, {*handler, "errhandler"}).take_back()) {
    mpi::fail(MPI_ERR_ARG, "errhandler has been freed before");
  }
  *handler = MPI_ERRHANDLER_NULL;
}

void add_error_class(Call& /*call*/, int* error_class) { *error_class = mpi::add_error_class(); }
void add_error_code(Call& /*call*/, int error_class, int* code) { *code = mpi::add_error_code(error_class); }
void add_error_string(Call& /*call*/, int code, const char* string) { mpi::set_error_string(code, string); }

// MPI 4.1's calls want the string removed first. Their forerunners in MPICH 4.0 remove it themselves.
static void expect_no_string(const Call& call, int code) {
  if (std::string_view(call.name).starts_with("MPI_") && code > MPI_ERR_LASTCODE &&
      mpi::class_of_code(code) >= 0 && !mpi::string_of_code(code).empty()) {
    mpi::fail(MPI_ERR_OTHER, "it still has a string; call MPI_Remove_error_string first");
  }
}

void delete_error_class(Call& call, int error_class) {
  expect_no_string(call, error_class);
  mpi::remove_error_class(error_class);
}

void delete_error_code(Call& call, int code) {
  expect_no_string(call, code);
  mpi::remove_error_code(code);
}

void delete_error_string(Call& /*call*/, int code) { mpi::set_error_string(code, ""); }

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

}  // namespace bdmpi::calls::core
