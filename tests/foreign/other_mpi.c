/* An MPI library that must never be called. It has what static_arrays.c needs in order to link. */
#include <stdlib.h>

void MPI_Init(void) { abort(); }
void MPI_Comm_rank(void) { abort(); }
void MPI_Barrier(void) { abort(); }
void MPI_Finalize(void) { abort(); }
