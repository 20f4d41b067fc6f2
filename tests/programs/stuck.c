// stuck SCENARIO: jobs that cannot go on, and some that only look so.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static const char* scenario;
static int rank;
static int size;
static int value;
static int result;

static int is(const char* name) { return strcmp(scenario, name) == 0; }

static void receive(int source, int tag, MPI_Comm comm) {
  MPI_Recv(&value, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
}

static void in_messages(void) {
  const int next = (rank + 1) % size;
  if (is("ring")) receive(next, 5, WORLD);
  if (is("ssend")) MPI_Ssend(&value, 1, MPI_INT, rank ^ 1, 6, WORLD);
  if (is("probe")) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
  if (is("tag") && rank == 0) MPI_Send(&value, 1, MPI_INT, size - 1, 8, WORLD);
  if (is("tag") && rank == size - 1) receive(0, 7, WORLD);
  if (is("waitall")) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "back\nwards");
    for (int i = 0; i < 3; ++i) MPI_Irecv(&value, 1, MPI_INT, 0, i, reversed, &requests[i]);
    MPI_Waitall(3, requests, statuses);
  }
}

static void in_collectives(void) {
  const int is_last = rank == size - 1;
  if (is("barrier")) is_last ? receive(0, 0, WORLD) : (void)MPI_Barrier(WORLD);
  if (is("reduce_roots")) MPI_Reduce(&value, &result, 1, MPI_INT, MPI_SUM, rank, WORLD);
  if (is("bcast_no_root")) MPI_Bcast(&value, 1, MPI_INT, size - 1 - rank, WORLD);
  if (is("bcast_all_roots")) MPI_Bcast(&value, 1, MPI_INT, rank, WORLD);
  if (is("bcast_other_root")) MPI_Bcast(&value, 1, MPI_INT, is_last ? 1 : 0, WORLD);
  if (is("two_comms")) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Allreduce(&value, &result, 1, MPI_INT, MPI_SUM, is_last ? copy : WORLD);
  }
  if (is("fence")) {
    MPI_Win win = MPI_WIN_NULL;
    MPI_Win_create(&value, sizeof value, 1, MPI_INFO_NULL, WORLD, &win);
    is_last ? MPI_Barrier(WORLD) : MPI_Win_fence(0, win);
  }
}

// Rank 0 lets all go once it has read a line.
static void* release_all(void* unused) {
  if (getchar() == EOF) abort();
  for (int other = 0; other < size; ++other) MPI_Send(&value, 1, MPI_INT, other, 1, WORLD);
  return unused;
}

static void until_released(void) {
  pthread_t helper = 0;
  MPI_Barrier(WORLD);
  puts("ready");
  if (rank == 0)
    is("thread") ? (void)pthread_create(&helper, NULL, release_all, NULL) : (void)release_all(NULL);
  for (int found = !is("poll") || rank != 1; !found;) MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
  receive(0, 1, WORLD);
  if (helper != 0) pthread_join(helper, NULL);
}

int main(int argc, char** argv) {
  scenario = argv[1];
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  in_messages();
  in_collectives();
  if (is("slow") || is("thread") || is("poll")) until_released();
  for (int found = !is("endless_poll"); !found;) {
    rank == 0 ? (void)MPI_Iprobe(1, 2, WORLD, &found, MPI_STATUS_IGNORE) : receive(0, 3, WORLD);
  }
  return MPI_Finalize();
}
