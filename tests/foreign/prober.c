/* Asks whether a later MPI's call exists by a weak reference, as mpi4py does. */
int MPI_Buffer_flush(void) __attribute__((weak));

int finds_later_call(void) { return MPI_Buffer_flush != 0; }
