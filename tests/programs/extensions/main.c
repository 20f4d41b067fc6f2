/* Runs the scenarios that argv[1] names; argv[2] is a folder or a detail. Rank 0 prints "passed" at the end.
 */
#include <bdmpi.h>
#include <stdio.h>
#include <string.h>

#include "scenarios.h"

int rank;
int size;

void check(int holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: rank %d: %s is false\n", file, line, rank, condition);
  BDMPI_Abort(BDMPI_COMM_WORLD, 99);
}

int is_error(int code, int error_class, const char* words) {
  char string[BDMPI_MAX_ERROR_STRING];
  int length = 0;
  int actual = -1;
  BDMPI_Error_class(code, &actual);
  BDMPI_Error_string(code, string, &length);
  return actual == error_class && strstr(string, words) != NULL;
}

/* Replaces the library's weak symbol, as a profiler does. */
static int barriers;
int MPI_Barrier(MPI_Comm comm) {
  ++barriers;
  return PMPI_Barrier(comm);
}

static void misuse(const char* what) {
  char port[MPI_MAX_PORT_NAME];
  if (strcmp(what, "bad_rank") == 0) MPI_Send(&rank, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
  if (strcmp(what, "unsupported") == 0) MPI_Open_port(MPI_INFO_NULL, port);
  if (strcmp(what, "second_init") == 0) MPI_Init(NULL, NULL);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  if (strcmp(argv[2], "before_init") == 0) MPI_Comm_size(MPI_COMM_WORLD, &size);
  BDMPI_Init(&argc, &argv);
  BDMPI_Comm_rank(BDMPI_COMM_WORLD, &rank);
  BDMPI_Comm_size(BDMPI_COMM_WORLD, &size);
  if (strcmp(argv[1], "names") == 0) {
    size_t_calls();
    placement();
    split_reduce();
    merge();
    known_answers();
    constructors();
    polls_among_stale_calls();
    request_passed_twice();
    memory();
    critical_section(argv[2]);
    running_ahead();
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(barriers == 1);
  } else if (strcmp(argv[1], "same_bits") == 0) {
    same_bits();
  } else if (strcmp(argv[1], "churn") == 0) {
    churn();
    churn_constructors();
  } else if (strcmp(argv[1], "mismatch") == 0) {
    mismatch(argv[2]);
  } else if (rank == size - 1) {
    misuse(argv[2]);
  }
  BDMPI_Finalize();
  if (strcmp(argv[2], "after_finalize") == 0) MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) puts("passed");
  return 0;
}
