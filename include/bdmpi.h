/* BDMPI's interface: all of <mpi.h>, a BDMPI_ twin of each call, constant and type, and the extensions.
 * The BDMPI_ calls count in size_t. Each has a page in section 3 of the manual. */
#ifndef BDMPI_H_INCLUDED
#define BDMPI_H_INCLUDED

/* MPICH's C++ classes live in a library of their own, which would bring MPICH into the program. */
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif

#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h> /* MCL_CURRENT and MCL_FUTURE, for BDMPI_mlockall */
#include <sys/types.h>

/* The slaves of one master. */
#define BDMPI_COMM_NODE ((MPI_Comm)0x44000010)

/* All ranks, ordered by local rank and then by node. */
#define BDMPI_COMM_CWORLD ((MPI_Comm)0x44000011)

#define BDMPI_SIZE_T MPI_UNSIGNED_LONG
#define BDMPI_SSIZE_T MPI_LONG

#ifdef __cplusplus
extern "C" {
#endif

#include "bdmpi_api.h"

#ifdef __cplusplus
}
#endif

#endif
