/* Threads that block in MPI at once, and that end each other's waits. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "requests.h"

enum { kThreads = 3, kRounds = 12 };

static atomic_int received;

/* Any thread may get any message, so its length says what it holds. An empty one ends the thread. */
static void* serve(void* unused) {
  for (int count = -1; count != 0;) {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Mprobe(0, 0, MPI_COMM_WORLD, &message, &status);
    count = count_of(&status);
    int* data = pattern(count, -1);
    MPI_Mrecv(data, count, MPI_INT, &message, MPI_STATUS_IGNORE);
    EXPECT(has_pattern(data, count, count));
    free(data);
    ++received;
  }
  return unused;
}

static void* feed(void* unused) {
  for (int round = kRounds - 1; round >= 0; --round) {
    const int count = round * round * 100;
    int* data = pattern(count, count);
    MPI_Ssend(data, count, MPI_INT, last, 0, MPI_COMM_WORLD);
    free(data);
  }
  return unused;
}

static int on_query(void* state, MPI_Status* status) {
  (void)state;
  return MPI_Status_set_cancelled(status, 0);
}

static int on_free(void* state) { return MPI_Comm_rank(MPI_COMM_SELF, state); }

static int on_cancel(void* state, int complete) {
  return state != NULL && complete >= 0 ? MPI_SUCCESS : MPI_ERR_ARG;
}

/* The barrier gives the first thread time to block. */
static void* end_requests(void* pair) {
  MPI_Request* requests = pair;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Grequest_complete(requests[0]);
  MPI_Cancel(&requests[1]);
  return NULL;
}

void threads(void) {
  partitions_from_a_thread();
  pthread_t workers[kThreads];
  if (rank == 0 || rank == last) {
    for (int i = 0; i < kThreads; ++i) pthread_create(&workers[i], NULL, rank == 0 ? feed : serve, NULL);
    for (int i = 0; i < kThreads; ++i) pthread_join(workers[i], NULL);
  }
  EXPECT(rank != last || received == kThreads * kRounds);

  int freed = -1;
  int value = 0;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Grequest_start(on_query, on_free, on_cancel, &freed, &requests[0]);
  MPI_Irecv(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Request copies[] = {requests[0], requests[1]};
  pthread_create(&workers[0], NULL, end_requests, copies);
  MPI_Waitall(2, requests, statuses);
  pthread_join(workers[0], NULL);
  EXPECT(freed == 0 && !was_cancelled(&statuses[0]) && was_cancelled(&statuses[1]));
}
