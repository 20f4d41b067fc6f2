/* Stands for the Fortran library of a later MPICH, and for a program on it: it is bound at load, and makes
   its operations and error handlers as that does. */
#include <mpi.h>
#include <stdio.h>

extern int MPIR_fortran_true;
int PMPIX_Stream_progress(int stream);
int MPI_Abi_get_version(int* major, int* minor);
int MPI_Abi_get_info(MPI_Info* info);
int MPIX_Stream_progress(int stream);
int MPIX_Op_create_x(void (*function)(void*, void*, MPI_Count, MPI_Datatype, void*), void (*destroy)(void*),
                     int commutes, void* state, MPI_Op* op);
int MPIX_Comm_create_errhandler_x(void (*function)(MPI_Comm, int, void*), void (*destroy)(void*), void* state,
                                  MPI_Errhandler* handler);
int MPIX_File_create_errhandler_x(void (*function)(MPI_File, int, void*), void (*destroy)(void*), void* state,
                                  MPI_Errhandler* handler);

static void destroy(void* state) { *(int*)state = -1; }

static void append_digit(void* in, void* inout, MPI_Count count, MPI_Datatype type, void* base) {
  for (MPI_Count i = 0; type == MPI_INT && i < count; ++i) {
    int shift = 1;
    while (shift <= ((int*)inout)[i]) shift *= *(int*)base;
    ((int*)inout)[i] += ((int*)in)[i] * shift;
  }
}

static void on_comm_error(MPI_Comm comm, int code, void* error_class) {
  if (comm == MPI_COMM_WORLD) MPI_Error_class(code, error_class);
}

static void on_file_error(MPI_File file, int code, void* error_class) {
  if (file == MPI_FILE_NULL) MPI_Error_class(code, error_class);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int abi[2] = {0, 0};
  if (MPI_Abi_get_version(&abi[0], &abi[1]) != MPI_SUCCESS || abi[0] != -1 || abi[1] != -1) return 1;
  MPI_Info sizes;
  int keys = 0;
  if (MPI_Abi_get_info(&sizes) != MPI_SUCCESS || MPI_Info_get_nkeys(sizes, &keys) != MPI_SUCCESS || keys < 3)
    return 1;

  int base = 10;
  int digits = rank + MPIR_fortran_true;
  MPI_Op op;
  MPI_Request request;
  MPIX_Op_create_x(append_digit, destroy, 0, &base, &op);
  MPI_Iallreduce(MPI_IN_PLACE, &digits, 1, MPI_INT, op, MPI_COMM_WORLD, &request);
  MPI_Op_free(&op);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  int comm_error = 0;
  MPI_Errhandler handler;
  MPIX_Comm_create_errhandler_x(on_comm_error, destroy, &comm_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  PMPIX_Stream_progress(0);
  MPIX_Stream_progress(0);
  const int refused = comm_error == MPI_ERR_UNSUPPORTED_OPERATION;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);

  int file_error = 0;
  MPI_File file;
  MPIX_File_create_errhandler_x(on_file_error, NULL, &file_error, &handler);
  MPI_File_set_errhandler(MPI_FILE_NULL, handler);
  MPI_File_open(MPI_COMM_SELF, "no/such/file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);

  if (rank == 0) {
    printf("digits %d, refused %d, missing %d, destroyed %d\n", digits, refused,
           file_error == MPI_ERR_NO_SUCH_FILE, (base == -1) + (comm_error == -1));
  }
  return MPI_Finalize();
}
