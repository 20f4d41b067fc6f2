// arrays STEPS [old|new]: each rank has four arrays of 16 MiB, which it uses in different ways. Rank 0 prints
// "NAME LINE" for those that it allocates. With the last argument it sweeps those or new ones after its last
// MPI call, and aborts.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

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

static void sweep_and_abort(long* first, long* second, const long* third) {
  for (int pass = 0; pass < 200; ++pass) {
    for (long i = 0; i < kWords; i += 64) first[i] += second[i]++ + third[i];
  }
  abort();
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
  MPI_Barrier(MPI_COMM_WORLD);
  if (argc > 2 && argv[2][0] == 'o') sweep_and_abort(changed, forgotten, constant);
  if (argc > 2) sweep_and_abort(filled(NULL, 0, map()), filled(NULL, 0, map()), filled(NULL, 0, map()));
  free(forgotten);
  free(changed);
  return MPI_Finalize();
}
