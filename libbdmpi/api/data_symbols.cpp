// What an MPI library exports besides its calls, which a program built against its header may refer to.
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

// The common blocks that are MPI_IN_PLACE and the like in Open MPI's Fortran. Every Fortran library defines
// them too, so they must be where all libraries look first.
alignas(16) MPICH_API_PUBLIC int mpi_fortran_bottom_;
alignas(16) MPICH_API_PUBLIC int mpi_fortran_in_place_;
alignas(16) MPICH_API_PUBLIC char mpi_fortran_argv_null_;
alignas(16) MPICH_API_PUBLIC char mpi_fortran_argvs_null_;
alignas(16) MPICH_API_PUBLIC int mpi_fortran_errcodes_ignore_;
alignas(16) MPICH_API_PUBLIC int mpi_fortran_status_ignore_[2];
alignas(16) MPICH_API_PUBLIC int mpi_fortran_statuses_ignore_[2];
alignas(16) MPICH_API_PUBLIC int mpi_fortran_unweighted_;
alignas(16) MPICH_API_PUBLIC int mpi_fortran_weights_empty_;

// MPI_DUP_FN: the callback that copies an attribute as it is.
int MPIR_Dup_fn(MPI_Comm /*comm*/, int /*key*/, void* /*state*/, void* value, void* copy, int* flag) {
  *static_cast<void**>(copy) = value;
  *flag = 1;
  return MPI_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
