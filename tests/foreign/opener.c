/* Loads MPI with dlopen, as an interpreter does, and then sweeps 24 MiB that it allocated beforehand.
 * usage: opener LIBRARY. Prints "ok" and the number of ranks. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...) ((__typeof__(name)*)dlsym(library, #name))(__VA_ARGS__)

enum { kWords = 3 << 20 };

int main(int argc, char** argv) {
  volatile long* data = malloc(kWords * sizeof(long));
  for (long i = 0; i < kWords; ++i) data[i] = i;
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    exit(3);
  }
  int rank = 0;
  int size = 0;
  long wrong = 0;
  CALL(MPI_Init, &argc, &argv);
  CALL(MPI_Comm_rank, MPI_COMM_WORLD, &rank);
  CALL(MPI_Comm_size, MPI_COMM_WORLD, &size);
  CALL(MPI_Barrier, MPI_COMM_WORLD);
  for (long i = 0; i < kWords; ++i) wrong += data[i] != i;
  ((int (*)(void))dlsym(library, "MPI_Finalize"))();
  if (rank == 0 && wrong == 0) printf("ok %d\n", size);
  free((void*)data);
  return wrong != 0;
}
