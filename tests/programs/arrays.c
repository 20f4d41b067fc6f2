// arrays STEPS [abort]: each rank has four arrays of 16 MiB, which it uses in different ways. Rank 0 prints
// "NAME LINE" for those that it allocates.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kBytes = 16 << 20, kWords = kBytes / sizeof(long) };

static int rank;
static long table[kWords];

static long* filled(const char* name, int line, long* words) {
  if (words == NULL || words == MAP_FAILED) abort();
  if (rank == 0 && name != NULL) printf("%s %d\n", name, line);
  for (long i = 0; i < kWords; ++i) words[i] = i + 1;
  return words;
}

static void* map(void) {
  return mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long* forgotten = filled("forgotten", __LINE__, calloc(kWords, sizeof(long)));
  long* changed = filled("changed", __LINE__, malloc(kBytes));
  const long* constant = filled("constant", __LINE__, map());
  filled(NULL, 0, table);
  long sum = forgotten[rank];
  for (long step = strtol(argv[1], NULL, 10); step > 0; --step) {
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_BXOR, MPI_COMM_WORLD);
    for (long i = 0; i < kWords; ++i) sum ^= changed[i] += constant[i] + table[i];
  }
  if (argc > 2) sleep(2);  // So that a trace gets its first report.
  MPI_Barrier(MPI_COMM_WORLD);
  for (int pass = 0; argc > 2 && pass < 40; ++pass) {
    for (long i = 0; i < kWords; i += 64) changed[i] += constant[i] + table[i] + forgotten[i]++;
  }
  if (argc > 2) abort();
  free(forgotten);
  free(changed);
  return MPI_Finalize();
}
