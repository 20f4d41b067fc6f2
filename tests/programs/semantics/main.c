/* Runs the scenario that argv[1] names. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scenarios.h"

int rank;
int size;

void say(const char* format, ...) {
  char line[1024];
  int length = snprintf(line, sizeof line, "%d: ", rank);
  va_list arguments;
  va_start(arguments, format);
  length += vsnprintf(line + length, sizeof line - (size_t)length - 1, format, arguments);
  va_end(arguments);
  line[length++] = '\n';
  /* A single write, so that the lines of different ranks do not mix. */
  if (write(STDOUT_FILENO, line, (size_t)length) != length) abort();
}

unsigned digest(const void* data, size_t bytes) {
  unsigned hash = 2166136261U;
  for (size_t i = 0; i < bytes; ++i) hash = (hash ^ ((const unsigned char*)data)[i]) * 16777619U;
  return hash;
}

int class_of(int code) {
  int result = -1;
  MPI_Error_class(code, &result);
  return result;
}

int* numbers(size_t count, int salt) {
  int* result = malloc((count + 1) * sizeof(int));
  for (size_t i = 0; i < count; ++i) result[i] = (int)((i * 31 + (size_t)(rank * 1009 + salt * 77)) % 10007);
  return result;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"point_to_point", point_to_point},
                   {"completion", completion},
                   {"truncation", truncation},
                   {"threads", threads},
                   {"collectives", collectives},
                   {"communicators", communicators},
                   {"reductions", reductions},
                   {"datatypes", datatypes},
                   {"user_ops", user_ops},
                   {"attributes", attributes},
                   {"files", files},
                   {"objects", objects},
                   {"invalid_arguments", invalid_arguments},
                   {"error_handlers", error_handlers},
                   {"leniency", leniency},
                   {"groups", groups},
                   {"topologies", topologies}};
  for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(argv[1], scenarios[i].name) != 0) continue;
    int provided = -1;
    int before[2];
    int after[2];
    MPI_Initialized(&before[0]);
    MPI_Init_thread(&argc, &argv, scenarios[i].run == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    scenarios[i].run();
    MPI_Finalized(&before[1]);
    MPI_Finalize();
    MPI_Initialized(&after[0]);
    MPI_Finalized(&after[1]);
    say("level %d, initialized %d %d, finalized %d %d", provided, before[0], after[0], before[1], after[1]);
    return 0;
  }
  fputs("usage: semantics SCENARIO\n", stderr);
  return 2;
}
