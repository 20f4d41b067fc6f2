/* growth communicators|requests|tags|megabytes COUNT: holds that many at once between two ranks, and prints
 * "seconds VALUE". */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;

static void require(int holds) {
  if (!holds) MPI_Abort(MPI_COMM_WORLD, 1);
}

static void* allocate(size_t count, size_t size) {
  void* memory = calloc(count, size);
  if (memory == NULL) abort();
  return memory;
}

static void communicators(int count) {
  MPI_Comm* all = allocate((size_t)count, sizeof *all);
  for (int i = 0; i < count; ++i) MPI_Comm_dup(MPI_COMM_WORLD, &all[i]);
  for (int i = 0; i < count; ++i) {
    int sum = 0;
    MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, all[i]);
    require(sum == 2 * i);
  }
  for (int i = 0; i < count; ++i) MPI_Comm_free(&all[i]);
  free(all);
}

/* The receives are posted first, and the messages come in the opposite order. */
static void requests(int count) {
  int* values = allocate((size_t)count, sizeof *values);
  MPI_Request* all = allocate((size_t)count, sizeof *all);
  for (int i = 0; rank == 1 && i < count; ++i)
    MPI_Irecv(&values[i], 1, MPI_INT, 0, i, MPI_COMM_WORLD, &all[i]);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = count - 1; rank == 0 && i >= 0; --i) MPI_Send(&i, 1, MPI_INT, 1, i, MPI_COMM_WORLD);
  MPI_Status* volatile ignored =
      MPI_STATUSES_IGNORE; /* GCC takes the constant for an array that is too short. */
  if (rank == 1) MPI_Waitall(count, all, ignored);
  for (int i = 0; rank == 1 && i < count; ++i) require(values[i] == i);
  free(all);
  free(values);
}

/* The messages come first, and are received in the opposite order. */
static void tags(int count) {
  for (int i = 0; rank == 0 && i < count; ++i) MPI_Send(&i, 1, MPI_INT, 1, i, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = count - 1, value = -1; rank == 1 && i >= 0; --i) {
    MPI_Recv(&value, 1, MPI_INT, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    require(value == i);
  }
}

static void megabytes(int count) {
  const MPI_Count bytes = count * (MPI_Count)1000000;
  char* buffer = allocate((size_t)bytes, 1);
  if (rank == 0) MPI_Send_c(memset(buffer, 1, (size_t)bytes), bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv_c(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  require(buffer[bytes - 1] == 1);
  free(buffer);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* const names[] = {"communicators", "requests", "tags", "megabytes"};
  void (*const modes[])(int) = {communicators, requests, tags, megabytes};
  for (int mode = 0; argc == 3 && mode < 4; ++mode) {
    if (strcmp(argv[1], names[mode]) != 0 || atoi(argv[2]) < 1) continue;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    modes[mode](atoi(argv[2]));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) printf("seconds %.6f\n", MPI_Wtime() - start);
    return MPI_Finalize();
  }
  fputs("usage: growth communicators|requests|tags|megabytes COUNT\n", stderr);
  return 2;
}
