/* Times messages in plain MPI, so that one object file measures both BDMPI and MPICH. Each mode checks the
 * data that it moves, and rank 0 prints lines of the form "NAME VALUE".
 *
 *   messages pingpong BYTES ROUNDS    one_way_us: between the first rank and the last
 *   messages stream BYTES COUNT       mb_per_s: from the first rank to the last, in 10^6 bytes a second
 *   messages allreduce ROUNDS         allreduce_us: of one double
 *   messages startup                  private_kib, proportional_kib, page_tables_kib: the mean of a rank
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A time is the median of this many batches, after one more that warms up. */
enum { kBatches = 5 };

static int rank;
static int last;
static char* buffer;
static int bytes;
static long stamp;

static void require(int holds, const char* fault) {
  if (holds) return;
  fprintf(stderr, "messages: rank %d: %s\n", rank, fault);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static int positive(const char* text) {
  char* end = NULL;
  const long value = strtol(text, &end, 10);
  require(*end == '\0' && value > 0 && value <= 1L << 30, "a number must be from 1 to 2^30");
  return (int)value;
}

static void send_stamped(int to) {
  buffer[0] = buffer[bytes / 2] = buffer[bytes - 1] = (char)++stamp;
  MPI_Send(buffer, bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

static void receive_stamped(int from) {
  MPI_Recv(buffer, bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const char expected = (char)++stamp;
  require(buffer[0] == expected && buffer[bytes / 2] == expected && buffer[bytes - 1] == expected,
          "a message arrived damaged");
}

static void pingpong(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    if (rank == 0) {
      send_stamped(last);
      receive_stamped(last);
    } else if (rank == last) {
      receive_stamped(0);
      send_stamped(0);
    }
  }
}

/* The reply makes the time include delivery, since a send may return as soon as it has buffered its data. */
static void stream(int count) {
  if (rank == 0) {
    for (int i = 0; i < count; ++i) send_stamped(last);
    MPI_Recv(NULL, 0, MPI_BYTE, last, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (rank == last) {
    for (int i = 0; i < count; ++i) receive_stamped(0);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
  }
}

static void allreduce(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const double own = rank + round;
    double sum = 0;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    require(sum == (last + 1.0) * (last / 2.0 + round), "a sum is wrong");
  }
}

static int ascending(const void* left, const void* right) {
  const double difference = *(const double*)left - *(const double*)right;
  return (difference > 0) - (difference < 0);
}

static double seconds_each(void (*batch)(int), int repeats) {
  double times[kBatches];
  batch(repeats);
  for (int i = 0; i < kBatches; ++i) {
    const double start = MPI_Wtime();
    batch(repeats);
    times[i] = MPI_Wtime() - start;
  }
  qsort(times, kBatches, sizeof *times, ascending);
  return times[kBatches / 2] / repeats;
}

static double kib_in(const char* path, const char* field) {
  FILE* file = fopen(path, "r");
  double kib = -1;
  for (char line[256]; file != NULL && fgets(line, sizeof line, file) != NULL;) {
    if (strncmp(line, field, strlen(field)) == 0) kib = strtod(line + strlen(field), NULL);
  }
  if (file != NULL) fclose(file);
  require(kib >= 0, "cannot read its memory use from /proc");
  return kib;
}

/* All ranks are alive between the two reductions, so the proportional figures add up to the whole. */
static void startup(void) {
  allreduce(1);
  const double own[] = {kib_in("/proc/self/status", "RssAnon:"), kib_in("/proc/self/smaps_rollup", "Pss:"),
                        kib_in("/proc/self/status", "VmPTE:")};
  double sums[3];
  MPI_Allreduce(own, sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank != 0) return;
  printf("private_kib %.0f\nproportional_kib %.0f\npage_tables_kib %.0f\n", sums[0] / (last + 1),
         sums[1] / (last + 1), sums[2] / (last + 1));
}

static double time_pair(void (*batch)(int), char** arguments) {
  require(last > 0, "this mode needs two ranks");
  bytes = positive(arguments[0]);
  buffer = malloc((size_t)bytes);
  require(buffer != NULL, "out of memory");
  memset(buffer, 1, (size_t)bytes);
  return seconds_each(batch, positive(arguments[1]));
}

static void report(const char* name, double value) {
  if (rank == 0) printf("%s %.3f\n", name, value);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &last);
  --last;
  if (argc == 4 && strcmp(argv[1], "pingpong") == 0) {
    report("one_way_us", time_pair(pingpong, argv + 2) / 2 * 1e6);
  } else if (argc == 4 && strcmp(argv[1], "stream") == 0) {
    const double seconds = time_pair(stream, argv + 2);
    report("mb_per_s", bytes / seconds / 1e6);
  } else if (argc == 3 && strcmp(argv[1], "allreduce") == 0) {
    report("allreduce_us", seconds_each(allreduce, positive(argv[2])) * 1e6);
  } else {
    require(argc == 2 && strcmp(argv[1], "startup") == 0,
            "usage: messages pingpong BYTES ROUNDS | stream BYTES COUNT | allreduce ROUNDS | startup");
    startup();
  }
  free(buffer);
  MPI_Finalize();
  return 0;
}
