/* Every rank pins itself to the first CPU, and then works with OpenMP between turns. Rank 0 prints how many
 * ranks were pinned at once, how many of their threads still are after some turns, and whether the sums were
 * right. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWords = 3 << 20, kThreads = 3 };

static int cpus(void) {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  return CPU_COUNT(&set);
}

static void pin(void) {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  int first = 0;
  while (!CPU_ISSET(first, &set)) ++first;
  CPU_ZERO(&set);
  CPU_SET(first, &set);
  sched_setaffinity(0, sizeof set, &set);
}

/* Takes a token round the ring twice, so that every rank has to wait for it. */
static void pass_token(int rank, int size) {
  for (int round = 0; round < 2; ++round) {
    if (rank != 0) MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int all_cpus = cpus();
  pin();
  int mine[3] = {cpus() == 1, 0, 0};
  long* data = calloc(kWords, sizeof(long));
  for (long sweep = 1; sweep <= 3; ++sweep) {
    long sum = 0;
#pragma omp parallel for num_threads(kThreads) reduction(+ : sum)
    for (long i = 0; i < kWords; ++i) sum += data[i] += i;
    mine[2] += sum != sweep * kWords * (kWords - 1L) / 2;
    pass_token(rank, size);
  }
#pragma omp parallel num_threads(kThreads) reduction(+ : mine[1])
  mine[1] += cpus() != all_cpus;
  int all[3] = {0, 0, 0};
  MPI_Reduce(mine, all, 3, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d pinned, %d threads still are, %d wrong\n", all[0], all[1], all[2]);
  free(data);
  return MPI_Finalize();
}
