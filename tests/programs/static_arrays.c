/* Sweeps 48 MiB of zero-initialised and 6 MiB of initialised static data. Prints "ok" when it stayed whole.
 */
#include <mpi.h>
#include <stdio.h>

enum { kZeroWords = 6 << 20, kGivenWords = 6 << 17 };

static volatile long zeroed[kZeroWords];
static volatile long given[kGivenWords] = {[0] = 1, [kGivenWords / 2] = 2, [kGivenWords - 1] = 3};

int main(int argc, char** argv) {
  long wrong = 0;
  for (long i = 0; i < kZeroWords; ++i) {
    wrong += zeroed[i] != 0;
    zeroed[i] = i;
  }
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (long sweep = 0; sweep < 2; ++sweep) {
    MPI_Barrier(MPI_COMM_WORLD);
    for (long i = 0; i < kZeroWords; ++i) wrong += zeroed[i] != i + sweep * rank;
    for (long i = 0; sweep == 0 && i < kZeroWords; ++i) zeroed[i] += rank;
  }
  wrong += given[0] != 1 || given[kGivenWords / 2] != 2 || given[kGivenWords - 1] != 3;
  MPI_Finalize();
  if (rank == 0 && wrong == 0) puts("ok");
  return wrong != 0;
}
