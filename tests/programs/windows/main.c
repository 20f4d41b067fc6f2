/* usage: windows SCENARIO [WORD...]. Rank 0 prints "ok" if every check held. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

int rank;
int size;

void check(int holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d: %s:%d: not %s\n", rank, file, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 9);
}

Longs make_longs(const char* flavor, size_t count) {
  Longs made = {MPI_WIN_NULL, NULL, calloc(size, sizeof(MPI_Aint)), 1, 0};
  const MPI_Aint bytes = (MPI_Aint)(count * sizeof(long));
  if (strcmp(flavor, "allocate") == 0) {
    MPI_Win_allocate(bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &made.memory, &made.win);
  } else if (strcmp(flavor, "shared") == 0) {
    MPI_Win_allocate_shared(bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &made.memory, &made.win);
  } else if (strcmp(flavor, "create") == 0) {
    made.memory = malloc(bytes);
    MPI_Win_create(made.memory, bytes, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &made.win);
  } else {
    MPI_Aint start = 0;
    made.memory = malloc(bytes);
    made.step = sizeof(long);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &made.win);
    MPI_Win_attach(made.win, made.memory, bytes);
    MPI_Get_address(made.memory, &start);
    MPI_Allgather(&start, 1, MPI_AINT, made.starts, 1, MPI_AINT, MPI_COMM_WORLD);
  }
  int* attribute = NULL;
  int found = 0;
  MPI_Win_get_attr(made.win, MPI_WIN_CREATE_FLAVOR, &attribute, &found);
  made.flavor = found ? *attribute : 0;
  return made;
}

void free_longs(Longs* longs) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (longs->flavor == MPI_WIN_FLAVOR_DYNAMIC) MPI_Win_detach(longs->win, longs->memory);
  MPI_Win_free(&longs->win);
  CHECK(longs->win == MPI_WIN_NULL);
  if (longs->flavor == MPI_WIN_FLAVOR_DYNAMIC || longs->flavor == MPI_WIN_FLAVOR_CREATE) free(longs->memory);
  free(longs->starts);
}

MPI_Aint place_of(const Longs* longs, int target, size_t index) {
  return longs->starts[target] + (MPI_Aint)index * longs->step;
}

static const struct {
  const char* name;
  void (*run)(char** words);
} kScenarios[] = {{"random", random_epochs},
                  {"contention", contention},
                  {"busy_targets", busy_targets},
                  {"many", many_accesses},
                  {"threads", threads},
                  {"fill_others", fill_others},
                  {"mistakes", mistakes},
                  {"shared_table", shared_table},
                  {"unattached", unattached},
                  {"long_epochs", long_epochs},
                  {"empty_parts", empty_parts},
                  {"relay", relay},
                  {"flags", flags},
                  {"waiting_origins", waiting_origins},
                  {"many_windows", many_windows}};

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int ran = 0;
  for (size_t i = 0; i < sizeof kScenarios / sizeof *kScenarios; ++i) {
    if (strcmp(argv[1], kScenarios[i].name) != 0) continue;
    kScenarios[i].run(argv + 2);
    ran = 1;
  }
  CHECK(ran);
  MPI_Finalize();
  if (rank == 0) puts("ok");
  return 0;
}
