// late SCENARIO: rank 1 is late, in a way that the scenario chooses. The ranks print "cause LINE" for the
// call that ends its delay, and "waits LINE" for those at which the others lose time.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { kLate = 1, kMostRanks = 16 };

static int rank;
static int size;
static int out[kMostRanks];
static int in[kMostRanks];

static void before(int line) {
  printf("%s %d\n", rank == kLate ? "cause" : "waits", line);
  fflush(stdout);
  if (rank == kLate) usleep(400000);
}
#define HERE(call) (before(__LINE__), call)

static void compute(long milliseconds) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  const long end = time.tv_sec * 1000 + time.tv_nsec / 1000000 + milliseconds;
  while (time.tv_sec * 1000 + time.tv_nsec / 1000000 < end) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
}

static __attribute__((noinline)) void wrapper(void) {
  MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
  ++out[0];
}

static int is(const char* scenario, const char* name) { return strcmp(scenario, name) == 0; }

static void collectives(const char* scenario) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Comm_split(WORLD, rank % 2, 0, &half);
  MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, WORLD, &window);
  wrapper();
  if (is(scenario, "wrapper")) HERE(wrapper());
  if (is(scenario, "barrier")) HERE(MPI_Barrier(WORLD));
  if (is(scenario, "bcast")) HERE(MPI_Bcast(out, 1, MPI_INT, kLate, WORLD));
  if (is(scenario, "reduce")) HERE(MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 0, WORLD));
  if (is(scenario, "alltoall")) HERE(MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, WORLD));
  if (is(scenario, "half")) HERE(MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, half));
  if (is(scenario, "fence")) HERE(MPI_Win_fence(0, window));
  if (is(scenario, "ibarrier")) HERE((MPI_Ibarrier(WORLD, &request), MPI_Wait(&request, MPI_STATUS_IGNORE)));
  MPI_Win_free(&window);
  MPI_Comm_free(&half);
}

static void from_the_late_rank(const char* scenario) {
  MPI_Request request = MPI_REQUEST_NULL;
  int done = 0;
  if (is(scenario, "recv")) HERE(MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE));
  if (is(scenario, "probe")) {
    HERE(MPI_Probe(kLate, 0, WORLD, MPI_STATUS_IGNORE));
    MPI_Recv(in, 1, MPI_INT, kLate, 0, WORLD, MPI_STATUS_IGNORE);
  }
  if (is(scenario, "naps")) {
    before(__LINE__ + 1);
    while (MPI_Iprobe(kLate, 0, WORLD, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) usleep(1000);
    MPI_Recv(in, 1, MPI_INT, kLate, 0, WORLD, MPI_STATUS_IGNORE);
  }
  if (is(scenario, "wait") || is(scenario, "test")) MPI_Irecv(in, 1, MPI_INT, kLate, 0, WORLD, &request);
  if (is(scenario, "wait")) HERE(MPI_Wait(&request, MPI_STATUS_IGNORE));
  if (!is(scenario, "test")) return;
  before(__LINE__ + 1);
  while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void messages(const char* scenario) {
  if (is(scenario, "naps") || is(scenario, "recv") || is(scenario, "probe") || is(scenario, "wait") ||
      is(scenario, "test")) {
    if (rank == kLate) HERE(MPI_Send(out, 1, MPI_INT, size - 1, 0, WORLD));
    if (rank == size - 1) from_the_late_rank(scenario);
  }
  if (is(scenario, "ssend")) {
    if (rank == size - 1) HERE(MPI_Ssend(out, 1, MPI_INT, kLate, 0, WORLD));
    if (rank == kLate) HERE(MPI_Recv(in, 1, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE));
  }
  // Each waits for the one before, which is not to blame.
  if (is(scenario, "chain")) {
    if (rank == kLate) HERE(MPI_Send(out, 1, MPI_INT, rank + 1, 0, WORLD));
    if (rank > kLate) HERE(MPI_Recv(in, 1, MPI_INT, rank - 1, 0, WORLD, MPI_STATUS_IGNORE));
    if (rank > kLate && rank + 1 < size) MPI_Send(out, 1, MPI_INT, rank + 1, 0, WORLD);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  const char* scenario = argv[1];
  collectives(scenario);
  messages(scenario);
  for (int step = 0; is(scenario, "even") && step < 5; ++step) {
    compute(20);
    MPI_Barrier(WORLD);
  }
  for (int step = 0; is(scenario, "scans") && step < 20; ++step) {
    if (rank == kLate) compute(20);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
  }
  if (is(scenario, "never")) {
    if (rank == kLate) {
      compute(300);
      puts("stuck");
      fflush(stdout);
    }
    while (rank == kLate) compute(1);
    HERE(MPI_Barrier(WORLD));
  }
  return MPI_Finalize();
}
