/* Two processes wake each other through a futex and do nothing else: the least that passing a turn can cost.
 *
 *   handoff ROUNDS    prints "one_way_us VALUE", the median of five batches
 */
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kBatches = 5 };

static atomic_int* whose_turn;

static void pass_to(int other) {
  *whose_turn = other;
  syscall(SYS_futex, whose_turn, FUTEX_WAKE, 1);
}

static void await_turn(int self) {
  while (*whose_turn != self) syscall(SYS_futex, whose_turn, FUTEX_WAIT, 1 - self, NULL);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int ascending(const void* left, const void* right) {
  const double difference = *(const double*)left - *(const double*)right;
  return (difference > 0) - (difference < 0);
}

int main(int argc, char** argv) {
  const long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
  if (rounds <= 0) {
    fputs("usage: handoff ROUNDS\n", stderr);
    return 2;
  }
  whose_turn = mmap(NULL, sizeof *whose_turn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = whose_turn == MAP_FAILED ? -1 : fork();
  if (child < 0) {
    perror("handoff");
    return 1;
  }
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (long round = 0; round < (kBatches + 1) * rounds; ++round) {
      await_turn(1);
      pass_to(0);
    }
    return 0;
  }

  double times[kBatches + 1]; /* The first batch warms up. */
  for (int batch = 0; batch <= kBatches; ++batch) {
    const double start = microseconds();
    for (long round = 0; round < rounds; ++round) {
      pass_to(1);
      await_turn(0);
    }
    times[batch] = microseconds() - start;
  }
  waitpid(child, NULL, 0);
  qsort(times + 1, kBatches, sizeof *times, ascending);
  printf("one_way_us %.3f\n", times[1 + kBatches / 2] / (double)rounds / 2);
  return 0;
}
