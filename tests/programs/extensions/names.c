/* The BDMPI_ twins, the queries about nodes, the memory calls and the critical section. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scenarios.h"

enum { kMaxRanks = 64 };

static void size_t_point_to_point(void) {
  const int previous = (rank + size - 1) % size;
  const size_t out[3] = {SIZE_MAX - (size_t)rank, 2, 3};
  size_t in[4] = {0};
  size_t count = SIZE_MAX;
  BDMPI_Request request;
  BDMPI_Status status;
  BDMPI_Irecv(in, 4, BDMPI_SIZE_T, BDMPI_ANY_SOURCE, BDMPI_ANY_TAG, BDMPI_COMM_WORLD, &request);
  BDMPI_Send(out, 3, BDMPI_SIZE_T, (rank + 1) % size, 8, BDMPI_COMM_WORLD);
  BDMPI_Wait(&request, &status);
  BDMPI_Get_count(&status, BDMPI_SIZE_T, &count);
  CHECK(count == 3 && status.BDMPI_SOURCE == previous && status.BDMPI_TAG == 8);
  CHECK(in[0] == SIZE_MAX - (size_t)previous && in[3] == 0);

  /* A count whose low half is zero must not be taken for zero. The buffer is never reached. */
  BDMPI_Sendrecv(out, 1, BDMPI_BYTE, 0, 0, in, (size_t)1 << 32, BDMPI_BYTE, 0, 0, BDMPI_COMM_SELF, &status);
  BDMPI_Get_count(&status, BDMPI_BYTE, &count);
  CHECK(count == 1);

  int narrow = 0;
  status.count_lo = 8;
  status.count_hi_and_cancelled = 2; /* 4 GiB more, in MPICH's layout. */
  BDMPI_Get_count(&status, BDMPI_BYTE, &count);
  MPI_Get_count(&status, MPI_BYTE, &narrow);
  CHECK(count == ((size_t)1 << 32) + 8 && narrow == MPI_UNDEFINED);
}

void size_t_calls(void) {
  CHECK(size <= kMaxRanks);
  size_t_point_to_point();

  size_t ones[kMaxRanks];
  size_t reversed[kMaxRanks];
  int out[kMaxRanks];
  int in[kMaxRanks];
  for (int peer = 0; peer < size; ++peer) {
    ones[peer] = 1;
    reversed[peer] = (size_t)(size - 1 - peer);
    out[size - 1 - peer] = rank * 100 + peer;
  }
  BDMPI_Alltoallv(out, ones, reversed, BDMPI_INT, in, ones, reversed, BDMPI_INT, BDMPI_COMM_WORLD);
  for (int peer = 0; peer < size; ++peer) CHECK(in[size - 1 - peer] == peer * 100 + rank);
  BDMPI_Allgatherv(&rank, 1, BDMPI_INT, in, ones, reversed, BDMPI_INT, BDMPI_COMM_WORLD);
  for (int peer = 0; peer < size; ++peer) CHECK(in[size - 1 - peer] == peer);
  ssize_t least = -rank;
  BDMPI_Allreduce(BDMPI_IN_PLACE, &least, 1, BDMPI_SSIZE_T, BDMPI_MIN, BDMPI_COMM_WORLD);
  CHECK(least == 1 - size);

  MPI_Comm created;
  BDMPI_Comm_set_errhandler(BDMPI_COMM_WORLD, BDMPI_ERRORS_RETURN);
  CHECK(is_error(BDMPI_Send(out, SIZE_MAX / 2, BDMPI_INT, 0, 0, BDMPI_COMM_WORLD), BDMPI_ERR_COUNT,
                 "BDMPI_Send: count"));
  CHECK(is_error(MPI_Comm_join(0, &created), MPI_ERR_UNSUPPORTED_OPERATION, "MPI_Comm_join"));
  CHECK(is_error(BDMPI_Exitcritical(), BDMPI_ERR_OTHER, "not in the critical section"));
  CHECK(is_error(BDMPI_Reduce_local(out, in, 1, BDMPI_FLOAT, BDMPI_BAND), BDMPI_ERR_OP,
                 "MPI_BAND, which does not reduce MPI_FLOAT"));
  CHECK(is_error(BDMPI_mlockall(0), BDMPI_ERR_ARG, "flags"));
  BDMPI_Comm_set_errhandler(BDMPI_COMM_WORLD, BDMPI_ERRORS_ARE_FATAL);
}

/* Works out the five answers from the node of each member, and checks that a scan follows the ranks. */
static void check_queries(MPI_Comm comm, int node) {
  int nodes[kMaxRanks];
  int world_ranks[kMaxRanks];
  int me = 0;
  int members = 0;
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &members);
  MPI_Allgather(&node, 1, MPI_INT, nodes, 1, MPI_INT, comm);
  MPI_Allgather(&rank, 1, MPI_INT, world_ranks, 1, MPI_INT, comm);
  int expected[5] = {0};
  int seen[kMaxRanks] = {0};
  int prefix = 0;
  for (int member = 0; member < members; ++member) {
    expected[0] += nodes[member] == node;
    expected[1] += nodes[member] == node && member < me;
    prefix += member <= me ? world_ranks[member] : 0;
    if (seen[nodes[member]]++) continue;
    if (nodes[member] == node) {
      expected[3] = expected[2];
      expected[4] = member;
    }
    ++expected[2];
  }
  int (*const queries[2][5])(MPI_Comm, int*) = {
      {BDMPI_Comm_lsize, BDMPI_Comm_lrank, BDMPI_Comm_nsize, BDMPI_Comm_nrank, BDMPI_Comm_rrank},
      {MPI_Comm_lsize, MPI_Comm_lrank, MPI_Comm_nsize, MPI_Comm_nrank, MPI_Comm_rrank}};
  for (int i = 0; i < 10; ++i) {
    int answer = -1;
    queries[i / 5][i % 5](comm, &answer);
    CHECK(answer == expected[i % 5]);
  }
  int scanned = -1;
  MPI_Scan(&rank, &scanned, 1, MPI_INT, MPI_SUM, comm);
  CHECK(world_ranks[me] == rank && scanned == prefix);
}

void placement(void) {
  int node = rank; /* Known by its first rank. */
  int local = -1;
  BDMPI_Bcast(&node, 1, BDMPI_INT, 0, BDMPI_COMM_NODE);
  BDMPI_Comm_rank(BDMPI_COMM_NODE, &local);
  CHECK(rank == node + local);

  MPI_Comm cyclic;
  MPI_Comm backwards;
  int likeness = -1;
  BDMPI_Comm_split(BDMPI_COMM_WORLD, 0, local * kMaxRanks + node, &cyclic);
  BDMPI_Comm_compare(cyclic, BDMPI_COMM_CWORLD, &likeness);
  CHECK(likeness == BDMPI_CONGRUENT);
  BDMPI_Comm_split(BDMPI_COMM_CWORLD, rank % 3 == 0, -rank, &backwards);
  const MPI_Comm comms[] = {BDMPI_COMM_WORLD, BDMPI_COMM_SELF, BDMPI_COMM_NODE, BDMPI_COMM_CWORLD, backwards};
  for (int i = 0; i < 5; ++i) check_queries(comms[i], node);
  BDMPI_Comm_free(&cyclic);
  BDMPI_Comm_free(&backwards);
}

static int holds_only(const char* data, size_t bytes, char value) {
  return data[0] == value && memcmp(data, data + 1, bytes - 1) == 0;
}

void memory(void) {
  const size_t bytes = (size_t)3 << 20;
  char* data = BDMPI_sbmalloc(bytes);
  memset(data, 7, bytes);
  CHECK(BDMPI_sbunload(data + 12345) == BDMPI_SUCCESS && BDMPI_sbload(data + bytes - 1) == BDMPI_SUCCESS);
  CHECK(BDMPI_mlock(data, bytes) == BDMPI_SUCCESS && BDMPI_mlockall(MCL_CURRENT) == BDMPI_SUCCESS);
  BDMPI_Barrier(BDMPI_COMM_WORLD);
  CHECK(BDMPI_munlock(data, bytes) == BDMPI_SUCCESS && BDMPI_munlockall() == BDMPI_SUCCESS);
  CHECK(BDMPI_sbunloadall() == BDMPI_SUCCESS && BDMPI_sbloadall() == BDMPI_SUCCESS);
  data = BDMPI_sbrealloc(data, 2 * bytes);
  CHECK(holds_only(data, bytes, 7));

  memset(data, 9, 2 * bytes);
  BDMPI_sbdiscard(data + 100, (ssize_t)bytes);
  CHECK(holds_only(data, 100, 9) && holds_only(data + 100 + bytes, bytes - 100, 9) && data[bytes / 2] == 0);
  BDMPI_sbdiscard(data + 100, -1);
  CHECK(data[bytes + bytes / 2] == 0);
  BDMPI_sbfree(data);
  if (rank == 0) BDMPI_Print_vm_info("100%s used");
}

/* A rank inside holds its node's file, and polls so that the others get turns in which to try. */
void critical_section(const char* folder) {
  char path[4096];
  int node = -1;
  BDMPI_Comm_nrank(BDMPI_COMM_WORLD, &node);
  snprintf(path, sizeof path, "%s/inside-%d", folder, node);
  BDMPI_Barrier(BDMPI_COMM_WORLD);
  BDMPI_Entercritical();
  const int file = open(path, O_CREAT | O_EXCL | O_WRONLY, 0600);
  CHECK(file >= 0);
  for (int poll = 0, found = 0; poll < 300; ++poll)
    BDMPI_Iprobe(0, 0, BDMPI_COMM_SELF, &found, BDMPI_STATUS_IGNORE);
  CHECK(close(file) == 0 && unlink(path) == 0);
  BDMPI_Exitcritical();
}
