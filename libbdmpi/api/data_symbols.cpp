// What MPICH's library exports besides its calls, which a program built against its header may refer to.
#define HAVE_VISIBILITY  // Makes the header mark these as exported.
#include <mpi.h>

namespace {

// Only their addresses matter.
int unweighted;
int weights_empty;
char all_handles;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are MPICH's.
extern "C" {

int* const MPI_UNWEIGHTED = &unweighted;
int* const MPI_WEIGHTS_EMPTY = &weights_empty;
MPIR_T_pvar_handle_s* const MPI_T_PVAR_ALL_HANDLES = reinterpret_cast<MPI_T_pvar_handle>(&all_handles);

// MPICH's Fortran library sets these.
MPI_Fint* MPI_F_STATUS_IGNORE = nullptr;
MPI_Fint* MPI_F_STATUSES_IGNORE = nullptr;
MPICH_API_PUBLIC int* MPIR_C_MPI_UNWEIGHTED = &unweighted;
MPICH_API_PUBLIC int* MPIR_C_MPI_WEIGHTS_EMPTY = &weights_empty;

MPI_F08_status MPIR_F08_MPI_STATUS_IGNORE_OBJ;
MPI_F08_status MPIR_F08_MPI_STATUSES_IGNORE_OBJ[1];
int MPIR_F08_MPI_IN_PLACE;
int MPIR_F08_MPI_BOTTOM;
MPICH_API_PUBLIC int MPIR_fortran_true = 1;
MPICH_API_PUBLIC int MPIR_fortran_false = 0;
MPI_F08_status* MPI_F08_STATUS_IGNORE = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
MPI_F08_status* MPI_F08_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;

// MPI_DUP_FN: the callback that copies an attribute as it is.
int MPIR_Dup_fn(MPI_Comm /*comm*/, int /*key*/, void* /*state*/, void* value, void* copy, int* flag) {
  *static_cast<void**>(copy) = value;
  *flag = 1;
  return MPI_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
