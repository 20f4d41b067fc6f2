// The dialect of Open MPI 3 to 5, and what its library exports for C besides MPI's calls.
#include <cstdio>

#include "libbdmpi/foreign/arguments.hpp"
#include "libbdmpi/foreign/fortran_names.hpp"
#include "libbdmpi/foreign/predefined.hpp"

namespace bdmpi::foreign {

// A predefined handle is the address of an object. A program may have its own copy, which the loader then
// makes the one for all, and complains if it is smaller than ours. Nothing is ever stored in one.
using Object = std::array<uint64_t, 32>;

#pragma GCC visibility push(default)
extern "C" {
#define BDMPI_ROW(kind, native, object, fortran, standard) Object object;
BDMPI_PREDEFINED(BDMPI_ROW)
#undef BDMPI_ROW
}
#pragma GCC visibility pop

namespace {

#define BDMPI_ROW(kind, native, object, fortran, standard) &(object),
constexpr std::array kObjects{BDMPI_PREDEFINED(BDMPI_ROW)};

std::array<Handle, kObjects.size()> handles;

[[gnu::constructor(101)]] void find_objects() {
  std::ranges::transform(kObjects, handles.begin(),
                         [](Object* each) { return Handle{reinterpret_cast<uintptr_t>(each)}; });
}

}  // namespace

constinit const Dialect kDialect{.column = 0,
                                 .handles = handles,
                                 .status_bytes = sizeof(Status),
                                 .last_error_code = 92,
                                 .unweighted = 2,
                                 .all_measures = UINTPTR_MAX,
                                 .current_displacement = -54278278};
constinit const Limits kLimits{.object_name = 64, .error_string = 256, .info_key = 36};

}  // namespace bdmpi::foreign

using bdmpi::foreign::copy_status;

#define BDMPI_ALIAS(name, of) __attribute__((weak, alias(#of))) decltype(of) own_##name asm(#name)

// NOLINTBEGIN(readability-identifier-naming): the names are Open MPI's.
#pragma GCC visibility push(default)
extern "C" {

// The labels keep these from clashing with what MPICH's header declares.
int* status_ignore asm("MPI_F_STATUS_IGNORE") = &mpi_fortran_status_ignore_;
int* statuses_ignore asm("MPI_F_STATUSES_IGNORE") = &mpi_fortran_statuses_ignore_;
int* f08_status_ignore asm("MPI_F08_STATUS_IGNORE") = &mpi_fortran_status_ignore_;
int* f08_statuses_ignore asm("MPI_F08_STATUSES_IGNORE") = &mpi_fortran_statuses_ignore_;

int OMPI_C_MPI_DUP_FN(void* /*object*/, int /*key*/, void* /*state*/, void* value, void** copy, int* flag) {
  *copy = value;
  *flag = 1;
  return MPI_SUCCESS;
}
BDMPI_ALIAS(OMPI_C_MPI_COMM_DUP_FN, OMPI_C_MPI_DUP_FN);
BDMPI_ALIAS(OMPI_C_MPI_TYPE_DUP_FN, OMPI_C_MPI_DUP_FN);
BDMPI_ALIAS(OMPI_C_MPI_WIN_DUP_FN, OMPI_C_MPI_DUP_FN);

int OMPI_C_MPI_NULL_COPY_FN(void* /*object*/, int /*key*/, void* /*state*/, void* /*value*/, void** /*copy*/,
                            int* flag) {
  *flag = 0;
  return MPI_SUCCESS;
}
BDMPI_ALIAS(OMPI_C_MPI_COMM_NULL_COPY_FN, OMPI_C_MPI_NULL_COPY_FN);
BDMPI_ALIAS(OMPI_C_MPI_TYPE_NULL_COPY_FN, OMPI_C_MPI_NULL_COPY_FN);
BDMPI_ALIAS(OMPI_C_MPI_WIN_NULL_COPY_FN, OMPI_C_MPI_NULL_COPY_FN);

int OMPI_C_MPI_NULL_DELETE_FN() { return MPI_SUCCESS; }
BDMPI_ALIAS(OMPI_C_MPI_COMM_NULL_DELETE_FN, OMPI_C_MPI_NULL_DELETE_FN);
BDMPI_ALIAS(OMPI_C_MPI_TYPE_NULL_DELETE_FN, OMPI_C_MPI_NULL_DELETE_FN);
BDMPI_ALIAS(OMPI_C_MPI_WIN_NULL_DELETE_FN, OMPI_C_MPI_NULL_DELETE_FN);

// A status is the same in all languages.
static int copy_any_status(const void* from, void* to) { return copy_status(from, to); }
BDMPI_ALIAS(MPI_Status_c2f08, copy_any_status);
BDMPI_ALIAS(MPI_Status_f082c, copy_any_status);
BDMPI_ALIAS(MPI_Status_f082f, copy_any_status);
BDMPI_ALIAS(MPI_Status_f2f08, copy_any_status);
BDMPI_ALIAS(PMPI_Status_c2f08, copy_any_status);
BDMPI_ALIAS(PMPI_Status_f082c, copy_any_status);
BDMPI_ALIAS(PMPI_Status_f082f, copy_any_status);
BDMPI_ALIAS(PMPI_Status_f2f08, copy_any_status);

int MPIX_Query_rocm_support() { return 0; }

// Each text has room for 1,024 characters.
int OMPI_Affinity_str(int /*format*/, char* by_launcher, char* now, char* available) {
  std::sprintf(by_launcher, "BDMPI did not bind this process");
  *now = *available = '\0';
  return MPI_SUCCESS;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
