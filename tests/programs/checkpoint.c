// checkpoint WAY SIGNAL [MIB]: each rank says "ready", and sweeps its memory until all have had the signal.
// It then waits a little for copies, and says how many it saw. The ways are:
//   handler, sigwait, signalfd  how the signal is taken
//   first     only rank 0 handles it
//   early     rank 0 makes no MPI call until it has come, so the others have not started
//   deferred  as in an interpreter, the handler runs only between MPI calls; it saves and exits with 0
//   exit      the handler saves and exits with 0
//   reraise   the handler saves and dies of the signal
//   stubborn  the ranks handle it and go on for ever
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char* way;
static sigset_t wanted;
static atomic_int seen;

static int is(const char* name) { return strcmp(way, name) == 0; }

static void say(const char* line) {
  if (write(STDOUT_FILENO, line, strlen(line)) < 0) _exit(9);
}

static void count(int number) {
  ++seen;
  if (is("stubborn")) say("heard\n");
  if (!is("exit") && !is("reraise")) return;
  signal(number, SIG_DFL);
  say("saved 1\n");
  if (is("exit")) _exit(0);
  raise(number);
}

static void* await_signals(void* unused) {
  for (int number = 0; sigwait(&wanted, &number) == 0;) ++seen;
  return unused;
}

static void work_until_signalled(void) {
  for (;; MPI_Barrier(MPI_COMM_WORLD)) {
    for (const double until = MPI_Wtime() + 0.5; MPI_Wtime() < until;) {
      if (seen == 0) continue;
      say("saved 1\n");
      _exit(0);
    }
  }
}

// Returns a signalfd, or -1.
static int prepare(int number, int rank) {
  sigemptyset(&wanted);
  sigaddset(&wanted, number);
  if (!is("sigwait") && !is("signalfd")) {
    if (rank == 0 || !is("first")) signal(number, count);
    return -1;
  }
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  if (is("signalfd")) return signalfd(-1, &wanted, SFD_NONBLOCK);
  pthread_t waiter;
  pthread_create(&waiter, NULL, await_signals, NULL);
  return -1;
}

int main(int argc, char** argv) {
  way = argv[1];
  const size_t words = (argc > 3 ? strtoul(argv[3], NULL, 10) << 20 : 8) / sizeof(long);
  int rank = 0;
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int fd = prepare(atoi(argv[2]), rank);
  long* data = calloc(words, sizeof(long));
  // Without the library's timer signal, a rank that spins keeps its slot.
  const unsigned long tick = 1UL << (32 - 1);
  if (is("early") && rank == 0) syscall(SYS_rt_sigprocmask, SIG_BLOCK, &tick, NULL, sizeof tick);
  say("ready\n");
  while (is("early") && rank == 0 && seen == 0) {
  }

  if (is("deferred")) work_until_signalled();

  long sweeps = 0;
  for (int done = 0; !done; ++sweeps) {
    for (size_t i = 0; i < words; ++i) ++data[i];
    usleep(2000);
    struct signalfd_siginfo info;
    while (fd >= 0 && read(fd, &info, sizeof info) > 0) ++seen;
    done = !is("stubborn") && (seen > 0 || (is("first") && rank != 0));
    MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
  if (rank == 0) usleep(400000);
  MPI_Barrier(MPI_COMM_WORLD);
  struct signalfd_siginfo info;
  while (fd >= 0 && read(fd, &info, sizeof info) > 0) ++seen;

  int wrong = 0;
  for (size_t i = 0; i < words; ++i) wrong |= data[i] != sweeps;
  free(data);
  printf("saved %d\n", seen);
  return MPI_Finalize() + wrong;
}
