/* Asks whether a later MPI's call exists by a weak reference, as mpi4py does. */
int MPIX_Stream_progress(void) __attribute__((weak));

int finds_later_call(void) { return MPIX_Stream_progress != 0; }
