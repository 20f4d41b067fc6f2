// Ways for a rank to start, speak and end: launch SCENARIO [RANK [NUMBER]], where RANK is the odd one out.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char* scenario;

static int is(const char* name) { return strcmp(scenario, name) == 0; }

// A child that has left the job's session and holds none of its descriptors.
static void start_daemon(void) {
  if (system("setsid -f sleep 300 </dev/null >/dev/null 2>&1") != 0) exit(99);
}

static void wait_for_ever(void) {
  int never = 0;
  MPI_Recv(&never, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void misbehave(int number) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  printf("last words");
  if (is("abort")) MPI_Abort(MPI_COMM_WORLD, number);
  if (is("signal")) raise(number);
  exit(number);
}

// Each line is one letter repeated, written in many pieces.
static void print_long_lines(int rank, int length) {
  char piece[100];
  memset(piece, 'a' + rank, sizeof(piece));
  for (int line = 0; line < 10; ++line) {
    for (int done = 0; done < length; done += (int)sizeof(piece)) fwrite(piece, 1, sizeof(piece), stdout);
    putchar('\n');
  }
}

static void print_malloc_owner(void) {
  Dl_info info;
  if (dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info) != 0) printf("malloc from %s\n", info.dli_fname);
}

static void print_program(int rank, int size) {
  int* number = NULL;
  int found = 0;
  char folder[4096];
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void*)&number, &found);
  printf("%d of %d: program %d in %s, %s\n", rank, size, found ? *number : -1, getcwd(folder, sizeof folder),
         getenv("WORD"));
}

int main(int argc, char** argv) {
  scenario = argc > 1 ? argv[1] : "hello";
  const int odd_one = argc > 2 ? atoi(argv[2]) : -1;
  const int number = argc > 3 ? atoi(argv[3]) : 0;
  const char* announced = getenv("BDMPI_RANK");
  if (is("no-init") && announced != NULL && atoi(announced) == odd_one) return 0;

  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int fails = is("abort") || is("signal") || is("exit");
  if (fails || is("hang")) start_daemon();
  MPI_Barrier(MPI_COMM_WORLD);

  if (is("hello")) printf("%d of %d\n", rank, size);
  if (is("program")) print_program(rank, size);
  if (is("command") && system(getenv("WORD")) != 0) return 1;
  if (is("malloc")) print_malloc_owner();
  if (is("lines")) print_long_lines(rank, number);
  if (fails && rank == odd_one) misbehave(number);
  if (fails) wait_for_ever();
  if (is("hang")) {
    printf("ready\n");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) sleep(300);
    wait_for_ever();
  }
  MPI_Finalize();

  if (is("late")) {
    if (rank == odd_one) return number;
    usleep(100000);
    printf("%d finished\n", rank);
  }
  return 0;
}
