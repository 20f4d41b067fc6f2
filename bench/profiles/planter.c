/* A library to preload, which makes one rank of any program late at one place. A place is a stack that leads
 * to an MPI call, and a rank numbers its places as it first reaches them.
 *
 * PLANT="RANK PLACE NANOSECONDS SLEEPS" delays each visit, by spinning unless SLEEPS is 1. At the end that
 * rank prints "place VISITS CALL OFFSET..." for each place, with the return addresses that lie in the
 * program. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kMostFrames = 32, kMostPlaces = 1024 };
enum { kRank, kPlace, kDelay, kSleeps, kSettings };

static struct Place {
  const char* call;
  void* frames[kMostFrames];
  long visits;
} places[kMostPlaces];
static int place_count;
static long settings[kSettings];

__attribute__((constructor)) static void read_settings(void) {
  char* text = getenv("PLANT");
  for (int i = 0; i < kSettings; ++i) settings[i] = text != NULL ? strtol(text, &text, 10) : -1;
}

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void delay(void) {
  const long end = now() + settings[kDelay];
  const struct timespec until = {end / 1000000000, end % 1000000000};
  while (now() < end) {
    if (settings[kSleeps] == 1) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
  }
}

static void visit(const char* call) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != settings[kRank]) return;
  struct Place here = {call, {0}, 0};
  backtrace(here.frames, kMostFrames);
  int index = 0;
  while (index < place_count &&
         memcmp((void*)places[index].frames, (void*)here.frames, sizeof here.frames) != 0)
    ++index;
  if (index == kMostPlaces) return;
  if (index == place_count) places[place_count++] = here;
  ++places[index].visits;
  if (index == settings[kPlace]) delay();
}

int MPI_Finalize(void) {
  for (const struct Place* place = places; place < places + place_count; ++place) {
    printf("\nplace %ld %s", place->visits, place->call);
    for (int depth = 0; depth < kMostFrames; ++depth) {
      Dl_info info;
      struct link_map* module = NULL;
      if (dladdr1(place->frames[depth], &info, (void**)&module, RTLD_DL_LINKMAP) != 0 &&
          *module->l_name == '\0')
        printf(" %#lx", (unsigned long)place->frames[depth] - module->l_addr);
    }
    printf("\n");
  }
  return PMPI_Finalize();
}

/* The parameters have MPICH's names. */
#define WATCH(name, parameters, arguments) \
  int name parameters {                    \
    visit(#name);                          \
    return P##name arguments;              \
  }

// clang-format off
WATCH(MPI_Barrier, (MPI_Comm comm), (comm))
WATCH(MPI_Bcast, (void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm),
      (buffer, count, datatype, root, comm))
WATCH(MPI_Allreduce,
      (const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm),
      (sendbuf, recvbuf, count, datatype, op, comm))
WATCH(MPI_Reduce,
      (const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
       MPI_Comm comm),
      (sendbuf, recvbuf, count, datatype, op, root, comm))
WATCH(MPI_Allgather,
      (const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
       MPI_Datatype recvtype, MPI_Comm comm),
      (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm))
WATCH(MPI_Alltoall,
      (const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
       MPI_Datatype recvtype, MPI_Comm comm),
      (sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm))
WATCH(MPI_Send, (const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm),
      (buf, count, datatype, dest, tag, comm))
WATCH(MPI_Isend,
      (const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
       MPI_Request* request),
      (buf, count, datatype, dest, tag, comm, request))
WATCH(MPI_Sendrecv,
      (const void* sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag, void* recvbuf,
       int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm, MPI_Status* status),
      (sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source, recvtag, comm,
       status))
WATCH(MPI_Wait, (MPI_Request* request, MPI_Status* status), (request, status))
WATCH(MPI_Waitall, (int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[]),
      (count, array_of_requests, array_of_statuses))
// clang-format on
