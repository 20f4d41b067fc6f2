// The names in Open MPI's Fortran whose addresses have a meaning.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): the names are Open MPI's.
#pragma GCC visibility push(default)
extern "C" {

// Common blocks, which api/data_symbols.cpp defines.
extern int mpi_fortran_bottom_;
extern int mpi_fortran_in_place_;
extern int mpi_fortran_status_ignore_;
extern int mpi_fortran_statuses_ignore_;
extern int mpi_fortran_unweighted_;
extern int mpi_fortran_weights_empty_;

void mpi_conversion_fn_null_();
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
