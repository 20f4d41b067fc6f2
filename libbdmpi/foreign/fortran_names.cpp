// The procedures of Open MPI's Fortran that follow from no prototype in C.
#include "libbdmpi/foreign/fortran_names.hpp"

#include "libbdmpi/foreign/arguments.hpp"
#include "skins.hpp"

using namespace bdmpi;
using namespace bdmpi::foreign;

namespace {

template <class Value>
void duplicate(const Value* value, Value* copy, int* flag, int* code) {
  *copy = *value;
  *flag = 1;
  *code = MPI_SUCCESS;
}

void report(int* to, int code) {
  if (to != nullptr) *to = code;
}

}  // namespace

#define BDMPI_ALIAS(name, of) __attribute__((weak, alias(#of))) decltype(of) name

// A call has a name for programs, one for profilers, and one for the library of mpi_f08.
#define BDMPI_NAMES(name)           \
  BDMPI_ALIAS(name##_, p##name##_); \
  BDMPI_ALIAS(o##name##_f, p##name##_)

// NOLINTBEGIN(readability-identifier-naming): the names are Open MPI's.
#pragma GCC visibility push(default)
extern "C" {

void mpi_conversion_fn_null_() {}

void mpi_dup_fn_(int*, int*, int*, int* value, int* copy, int* flag, int* code) {
  duplicate(value, copy, flag, code);
}

void mpi_comm_dup_fn_(int*, int*, MPI_Aint*, MPI_Aint* value, MPI_Aint* copy, int* flag, int* code) {
  duplicate(value, copy, flag, code);
}
BDMPI_ALIAS(mpi_type_dup_fn_, mpi_comm_dup_fn_);
BDMPI_ALIAS(mpi_win_dup_fn_, mpi_comm_dup_fn_);

void mpi_null_copy_fn_(int*, int*, void*, void*, void*, int* flag, int* code) { *flag = *code = 0; }
BDMPI_ALIAS(mpi_comm_null_copy_fn_, mpi_null_copy_fn_);
BDMPI_ALIAS(mpi_type_null_copy_fn_, mpi_null_copy_fn_);
BDMPI_ALIAS(mpi_win_null_copy_fn_, mpi_null_copy_fn_);

void mpi_null_delete_fn_(int*, int*, void*, void*, int* code) { *code = 0; }
BDMPI_ALIAS(mpi_comm_null_delete_fn_, mpi_null_delete_fn_);
BDMPI_ALIAS(mpi_type_null_delete_fn_, mpi_null_delete_fn_);
BDMPI_ALIAS(mpi_win_null_delete_fn_, mpi_null_delete_fn_);

double pmpi_wtime_() { return MPII_Skin_MPI_Wtime(CallSite{}); }
BDMPI_NAMES(mpi_wtime);
double pmpi_wtick_() { return MPII_Skin_MPI_Wtick(CallSite{}); }
BDMPI_NAMES(mpi_wtick);
MPI_Aint pmpi_aint_add_(const MPI_Aint* base, const MPI_Aint* more) {
  return MPII_Skin_MPI_Aint_add(CallSite{}, *base, *more);
}
BDMPI_NAMES(mpi_aint_add);
MPI_Aint pmpi_aint_diff_(const MPI_Aint* one, const MPI_Aint* other) {
  return MPII_Skin_MPI_Aint_diff(CallSite{}, *one, *other);
}
BDMPI_NAMES(mpi_aint_diff);

// The call itself does all that these two must: the compiler cannot see through it.
void pmpi_pcontrol_(int* /*level*/) {}
BDMPI_NAMES(mpi_pcontrol);
void pmpi_f_sync_reg_(void* /*buffer*/) {}
BDMPI_NAMES(mpi_f_sync_reg);

void pmpi_status_f2f08_(const Status* from, Status* to, int* code) { report(code, copy_status(from, to)); }
BDMPI_NAMES(mpi_status_f2f08);
void pmpi_status_f082f_(const Status* from, Status* to, int* code) { report(code, copy_status(from, to)); }
BDMPI_NAMES(mpi_status_f082f);

// Open MPI 5's calls for fault tolerance that MPICH 4.0 has no prototype for, by the arguments before the
// code.
#define BDMPI_REFUSE_IN_FORTRAN(name, in_c, ...)                                                     \
  void p##name##_(__VA_ARGS__, int* code) { report(code, result_of(api::MPII_Refuse_call(#in_c))); } \
  BDMPI_NAMES(name)
#define BDMPI_REFUSE(name, in_c, ...)                               \
  BDMPI_REFUSE_IN_FORTRAN(name, in_c, __VA_ARGS__);                 \
  int P##in_c() { return result_of(api::MPII_Refuse_call(#in_c)); } \
  BDMPI_ALIAS(in_c, P##in_c)

BDMPI_REFUSE(mpix_comm_ack_failed, MPIX_Comm_ack_failed, int*, int*, int*);
#if MPICH_NUMVERSION < 40100000
BDMPI_REFUSE(mpix_comm_get_failed, MPIX_Comm_get_failed, int*, int*);
#else  // The header has another prototype for it, and abi/later_calls.c refuses it.
BDMPI_REFUSE_IN_FORTRAN(mpix_comm_get_failed, MPIX_Comm_get_failed, int*, int*);
#endif
BDMPI_REFUSE(mpix_comm_iagree, MPIX_Comm_iagree, int*, int*, int*);
BDMPI_REFUSE(mpix_comm_is_revoked, MPIX_Comm_is_revoked, int*, int*);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
