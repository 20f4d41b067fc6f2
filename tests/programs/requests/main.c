/* requests MIB SCENARIO...: runs the scenarios while each rank holds MIB of data, and names those that pass.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "requests.h"

int rank;
int last;

void expect(int holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d: %s:%d: expected %s\n", rank, file, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int* pattern(int count, int salt) {
  int* data = malloc(((size_t)count + 1) * sizeof(int));
  for (int i = 0; i < count; ++i) data[i] = i * 7 + salt;
  return data;
}

int has_pattern(const int* data, int count, int salt) {
  for (int i = 0; i < count; ++i) {
    if (data[i] != i * 7 + salt) return 0;
  }
  return 1;
}

int class_of(int code) {
  int result = -1;
  MPI_Error_class(code, &result);
  return result;
}

int count_of(const MPI_Status* status) {
  int count = -1;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

int was_cancelled(const MPI_Status* status) {
  int flag = -1;
  MPI_Test_cancelled(status, &flag);
  return flag;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"send_modes", send_modes},
                   {"synchronous", synchronous},
                   {"persistent", persistent},
                   {"get_status", get_status},
                   {"cancelled_receives", cancelled_receives},
                   {"cancelled_sends", cancelled_sends},
                   {"matched_probes", matched_probes},
                   {"generalized", generalized},
                   {"partitions", partitions},
                   {"partition_details", partition_details},
                   {"misuse", misuse},
                   {"threads", threads}};
  const int level = strcmp(argv[argc - 1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  int provided = -1;
  MPI_Init_thread(&argc, &argv, level, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &last);
  --last;
  EXPECT(argc > 2 && last > 0 && provided == level);
  const int held = (int)strtol(argv[1], NULL, 10) << 18;
  int* ballast = pattern(held, rank);
  for (int given = 2; given < argc; ++given) {
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; ++i) {
      if (strcmp(argv[given], scenarios[i].name) != 0) continue;
      scenarios[i].run();
      MPI_Barrier(MPI_COMM_WORLD);
      if (rank == 0) puts(scenarios[i].name);
    }
  }
  EXPECT(has_pattern(ballast, held, rank));
  free(ballast);
  MPI_Finalize();
  return 0;
}
