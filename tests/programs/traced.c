// traced SCENARIO [COUNT]: jobs whose trace is known. Beside each call, a rank prints what it must count for:
// "STEP KIND SOURCE TARGET BYTES", a line for each message.
#include <bdmpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { kMostRanks = 16, kLargeInts = 300000 };

static int rank;
static int size;
static int step;
static int out[kLargeInts];
static int in[kLargeInts];

static void expect(const char* kind, int source, int target, int ints) {
  printf("%d %s %d %d %d\n", step, kind, source, target, 4 * ints);
}

static void expect_to_others(int first, int ints) {
  for (int other = first; other < size; ++other) {
    if (other != rank) expect("collective", rank, other, ints);
  }
}

static void mark(const char* label) {
  BDMPI_Superstep(label);
  ++step;
}

static void start_send(int mode, int ints, int target, MPI_Comm comm, MPI_Request* request) {
  if (mode == 0) MPI_Isend(out, ints, MPI_INT, target, 0, comm, request);
  if (mode == 1) MPI_Issend(out, ints, MPI_INT, target, 0, comm, request);
  if (mode < 2) return;
  MPI_Send_init(out, ints, MPI_INT, target, 0, comm, request);
  MPI_Start(request);
}

// Uneven counts between all pairs, self included, in a communicator that numbers the ranks backwards.
static void send_to_all(MPI_Comm reversed) {
  MPI_Request requests[2 * kMostRanks];
  int started = 0;
  for (int target = 0; target < size; ++target) {
    for (int count = (rank + 2 * target + step) % 3; count > 0; --count) {
      const int ints = rank == 1 && count == 1 ? kLargeInts : 10 * rank + target * step;
      start_send(step % 3, ints, size - 1 - target, reversed, &requests[started++]);
      expect("p2p", rank, target, ints);
    }
  }
  for (int source = 0; source < size; ++source) {
    for (int count = (source + 2 * rank + step) % 3; count > 0; --count)
      MPI_Recv(in, kLargeInts, MPI_INT, size - 1 - source, 0, reversed, MPI_STATUS_IGNORE);
  }
  while (started-- > 0) MPI_Wait(&requests[started], MPI_STATUS_IGNORE);
}

static void point_to_point(void) {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  for (; step < 3; mark("all to all")) send_to_all(reversed);

  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_vector(5, 2, 7, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Status status;
  int received = 0;
  MPI_Sendrecv(out, 3, strided, (rank + 1) % size, 0, in, 30, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
  expect("p2p", rank, (rank + 1) % size, 30);
  MPI_Get_count(&status, MPI_INT, &received);
  if (received != 30) abort();
  MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

// There are no marks, so each collective over all ranks ends a superstep.
static void collectives(void) {
  MPI_Bcast(out, 3, MPI_INT, 1, WORLD);
  if (rank == 1) expect_to_others(0, 3);
  ++step;
  MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, 2, WORLD);
  if (rank != 2) expect("collective", rank, 2, 5);
  ++step;
  MPI_Allreduce(MPI_IN_PLACE, in, 7, MPI_INT, MPI_SUM, WORLD);
  expect_to_others(0, 7);
  ++step;
  MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  expect_to_others(rank, 2);
  ++step;
  MPI_Barrier(WORLD);
  ++step;

  int sent[kMostRanks];
  int received[kMostRanks];
  int places[kMostRanks];
  for (int other = 0; other < size; ++other) {
    sent[other] = (rank + 3 * other) % 4;
    received[other] = (other + 3 * rank) % 4;
    places[other] = 4 * other;
    if (other != rank && sent[other] != 0) expect("collective", rank, other, sent[other]);
  }
  MPI_Alltoallv(out, sent, places, MPI_INT, in, received, places, MPI_INT, WORLD);
  ++step;

  MPI_Comm halves = MPI_COMM_NULL;
  MPI_Comm_split(WORLD, rank % 2, 0, &halves);
  ++step;
  MPI_Gather(out, 6, MPI_INT, in, 6, MPI_INT, 0, halves);
  if (rank > 1) expect("collective", rank, rank % 2, 6);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(out, 9, MPI_INT, in, 9, MPI_INT, WORLD, &request);
  expect_to_others(0, 9);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void one_sided(void) {
  MPI_Win window = MPI_WIN_NULL;
  const int next = (rank + 1) % size;
  const int far = (rank + size / 2) % size;
  int fetched[8];
  mark("start");
  MPI_Win_create(in, 400, 4, MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 3, MPI_INT, next, 0, 3, MPI_INT, window);
  expect("one-sided", rank, next, 3);
  MPI_Get(fetched, 8, MPI_INT, far, 10, 8, MPI_INT, window);
  expect("one-sided", far, rank, 8);
  MPI_Win_fence(0, window);
  mark("fenced");
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Fetch_and_op(out, fetched, MPI_INT, 0, 20, MPI_SUM, window);
  expect("one-sided", rank, 0, 1);
  expect("one-sided", 0, rank, 1);
  MPI_Win_unlock(0, window);
  BDMPI_Trace_messages(far, 1, 44);
  expect("vertex", rank, far, 11);
  MPI_Win_free(&window);
}

static void ask(int server) {
  MPI_Sendrecv_replace(in, 1, MPI_INT, server, 0, server, 1, WORLD, MPI_STATUS_IGNORE);
}

static void serve(const char* region, int requests, int next_server) {
  for (; requests > 0; --requests) {
    MPI_Status status;
    MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
    BDMPI_Region_begin(region);
    next_server >= 0 ? ask(next_server) : (void)usleep(2000);
    MPI_Send(in, 1, MPI_INT, status.MPI_SOURCE, 1, WORLD);
    BDMPI_Region_end();
  }
}

// Ranks 0 (A) and 1 (B) ask 2 (C), which asks 3 (D).
static void chain(void) {
  for (int count = rank == 0 ? 3 : 5; rank < 2 && count > 0; --count) {
    BDMPI_Region_begin(rank == 0 ? "A" : "B");
    ask(2);
    BDMPI_Region_end();
  }
  if (rank == 2) serve("C", 8, 3);
  if (rank == 3) serve("D", 8, -1);
}

static __attribute__((noinline)) void pass_token(void) {
  MPI_Send(out, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
  printf("sent on line %d\n", __LINE__ - 1);
  MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void heavy_pair(void) {
  if (rank == 0) MPI_Send(out, kLargeInts, MPI_INT, 2, 0, WORLD);
  if (rank == 2) MPI_Recv(in, kLargeInts, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

// Four passes over 96 MiB, with so many supersteps after each that touch none of it.
static void passes(long quiet_steps) {
  const size_t bytes = (size_t)96 << 20;
  volatile char* data = calloc(bytes, 1);
  for (int pass = 0; pass < 4; ++pass) {
    for (size_t at = 0; at < bytes; at += 512) data[at] = (char)(data[at] + 1);
    for (long i = 0; i < quiet_steps; ++i) MPI_Barrier(WORLD);
  }
  free((void*)data);
}

static void ring(const char* label, long steps) {
  for (; step < steps; mark(label)) {
    BDMPI_Region_begin(label);
    MPI_Sendrecv_replace(in, 2, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    BDMPI_Region_end();
    if (steps < 100) expect("p2p", rank, (rank + 1) % size, 2);
  }
  fflush(stdout);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  setvbuf(stdout, NULL, _IOLBF, 0);
  const char* scenario = argv[1];
  if (strcmp(scenario, "point_to_point") == 0) point_to_point();
  if (strcmp(scenario, "collectives") == 0) collectives();
  if (strcmp(scenario, "one_sided") == 0) one_sided();
  if (strcmp(scenario, "chain") == 0) chain();
  if (strcmp(scenario, "heavy_pair") == 0) heavy_pair();
  if (strcmp(scenario, "passes") == 0) passes(strtol(argv[2], NULL, 10));
  if (strcmp(scenario, "site") == 0) pass_token();
  if (strcmp(scenario, "label") == 0) ring(argv[2], 2);
  if (strcmp(scenario, "ring") == 0) ring("pass", strtol(argv[2], NULL, 10));
  if (strcmp(scenario, "then") == 0) {
    ring("pass", 3);
    MPI_Barrier(WORLD);
    if (rank == size - 1 && strcmp(argv[2], "crash") == 0) abort();
    if (rank == size - 1 && strcmp(argv[2], "sleep") == 0) pause();
    const int awaited = strcmp(argv[2], "cycle") != 0 ? MPI_ANY_SOURCE : rank == 3 ? 1 : 3;
    MPI_Recv(in, 1, MPI_INT, awaited, 9, WORLD, MPI_STATUS_IGNORE);
  }
  if (strcmp(scenario, "phases") == 0) {
    ring("load", 1);
    ring("solve 2", 2);
    ring("solve 11", 1 + strtol(argv[2], NULL, 10));
  }
  return MPI_Finalize();
}
