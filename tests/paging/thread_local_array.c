/* The main thread and another each have a thread-local array of 16 MiB, which the loader fills. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWords = 2 << 20 };
static _Thread_local volatile long array[kWords];

static void* sweep(void* result) {
  for (long round = 0; round < 3; ++round) {
    for (long index = 0; index < kWords; ++index) {
      if (array[index] != round * index) abort();
      array[index] += index;
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return result;
}

int main(int argc, char** argv) {
  int rank = 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  sweep(NULL);
  pthread_t thread;
  if (pthread_create(&thread, NULL, sweep, NULL) != 0 || pthread_join(thread, NULL) != 0) abort();
  if (array[kWords - 1] != 3L * (kWords - 1)) abort();
  if (rank == 0) puts("ok");
  return MPI_Finalize();
}
