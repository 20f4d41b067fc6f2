/* BDMPI's own collectives, and what it promises about the standard ones. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

#define WORLD BDMPI_COMM_WORLD

/* Two reduces are pending at once, around another collective, and end in the other order. */
void split_reduce(void) {
  const int last = size - 1;
  int value = rank + 1;
  int unused = -1;
  int sum = -1;
  int most = -1;
  BDMPI_Request requests[2];
  BDMPI_Reduce_init(&value, &unused, 1, BDMPI_INT, BDMPI_SUM, last, WORLD, &requests[0]);
  value *= 10;
  BDMPI_Reduce_init(&value, &most, 1, BDMPI_INT, BDMPI_MAX, 0, WORLD, &requests[1]);
  BDMPI_Barrier(WORLD);
  BDMPI_Comm_set_errhandler(WORLD, BDMPI_ERRORS_RETURN);
  CHECK(is_error(BDMPI_Reduce_fine(&most, 2, BDMPI_INT, BDMPI_MAX, 0, WORLD, &requests[1]), BDMPI_ERR_REQUEST,
                 "count"));
  BDMPI_Comm_set_errhandler(WORLD, BDMPI_ERRORS_ARE_FATAL);
  BDMPI_Reduce_fine(&most, 1, BDMPI_INT, BDMPI_MAX, 0, WORLD, &requests[1]);
  BDMPI_Reduce_fine(&sum, 1, BDMPI_INT, BDMPI_SUM, last, WORLD, &requests[0]);
  CHECK(most == (rank == 0 ? 10 * size : -1) && sum == (rank == last ? size * (size + 1) / 2 : -1));
  CHECK(unused == -1 && requests[0] == BDMPI_REQUEST_NULL && requests[1] == BDMPI_REQUEST_NULL);
}

/* Rank 1 has nothing. */
static int holds_id(int member, int id) { return member != 1 && id % (member + 2) == 0; }

void merge(void) {
  enum { kIds = 40000 };
  static int ids[kIds];
  static int merged_ids[kIds];
  static double values[kIds];
  static double merged[kIds];
  const int root = size / 2;
  size_t count = 0;
  for (int id = -kIds / 2; id < kIds / 2; ++id) {
    if (!holds_id(rank, id)) continue;
    ids[count] = id;
    values[count++] = id + rank;
  }
  size_t length = kIds;
  BDMPI_Merge(values, ids, count, merged, merged_ids, &length, BDMPI_DOUBLE, BDMPI_SUM, root, WORLD);
  size_t at = 0;
  for (int id = -kIds / 2; rank == root && id < kIds / 2; ++id) {
    int holders = 0;
    double sum = 0;
    for (int member = 0; member < size; ++member) {
      holders += holds_id(member, id);
      sum += holds_id(member, id) ? id + member : 0;
    }
    if (holders == 0) continue;
    CHECK(merged_ids[at] == id && merged[at] == sum);
    ++at;
  }
  CHECK(rank != root || length == at);

  BDMPI_Comm_set_errhandler(WORLD, BDMPI_ERRORS_RETURN);
  length = 1;
  merged[1] = -1;
  int code =
      BDMPI_Merge(values, ids, count, merged, merged_ids, &length, BDMPI_DOUBLE, BDMPI_SUM, root, WORLD);
  CHECK(rank == root ? is_error(code, BDMPI_ERR_TRUNCATE, "recvcount") && length == at
                     : code == BDMPI_SUCCESS);
  CHECK(merged[1] == -1);
  ids[1] = ids[0];
  code = BDMPI_Merge(values, ids, 2, merged, merged_ids, &length, BDMPI_DOUBLE, BDMPI_SUM, root, WORLD);
  CHECK(is_error(code, BDMPI_ERR_ARG, "sendids[1]"));
  BDMPI_Comm_set_errhandler(WORLD, BDMPI_ERRORS_ARE_FATAL);
}

/* Rank 0 gets through many collectives before any other rank starts on them, which it could not if it waited.
 */
void running_ahead(void) {
  enum { kRounds = 500 };
  const int last = size - 1;
  int* all = calloc((size_t)size, sizeof(int));
  if (rank != 0) BDMPI_Recv(NULL, 0, BDMPI_INT, 0, 1, WORLD, BDMPI_STATUS_IGNORE);
  for (int round = 0; round < kRounds; ++round) {
    int value = rank == 0 ? round : -1;
    int sum = 0;
    BDMPI_Bcast(&value, 1, BDMPI_INT, 0, WORLD);
    BDMPI_Reduce(&value, &sum, 1, BDMPI_INT, BDMPI_SUM, last, WORLD);
    BDMPI_Gather(&value, 1, BDMPI_INT, all, 1, BDMPI_INT, last, WORLD);
    CHECK(value == round && (rank != last || (sum == round * size && all[0] == round)));
    all[last] = -round;
    BDMPI_Scatter(all, 1, BDMPI_INT, &value, 1, BDMPI_INT, 0, WORLD);
    CHECK(rank != last || value == -round);
  }
  for (int peer = 1; rank == 0 && peer < size; ++peer) BDMPI_Send(NULL, 0, BDMPI_INT, peer, 1, WORLD);
  free(all);
}

/* Makes the ranks enter a reduce in the order of `position`, by passing a token. */
static void reduce_in_order(const int* position, const double* values, double* sums, size_t count) {
  BDMPI_Request request;
  if (position[rank] != 0) BDMPI_Recv(NULL, 0, BDMPI_INT, BDMPI_ANY_SOURCE, 0, WORLD, BDMPI_STATUS_IGNORE);
  BDMPI_Reduce_init(values, sums, count, BDMPI_DOUBLE, BDMPI_SUM, 0, WORLD, &request);
  for (int peer = 0; peer < size; ++peer) {
    if (position[peer] == position[rank] + 1) BDMPI_Send(NULL, 0, BDMPI_INT, peer, 0, WORLD);
  }
  BDMPI_Wait(&request, BDMPI_STATUS_IGNORE);
  BDMPI_Barrier(WORLD);
}

/* The values span many magnitudes, so that any other order of additions rounds differently. */
void same_bits(void) {
  enum { kCount = 3000 };
  static double values[kCount];
  static double first[kCount];
  static double again[kCount];
  int* position = calloc((size_t)size, sizeof(int));
  for (int i = 0; i < kCount; ++i) values[i] = (double)(1L << (i + rank * 7) % 40) / (3 + rank + i % 11);
  for (int peer = 0; peer < size; ++peer) position[peer] = peer;
  BDMPI_Allreduce(values, first, kCount, BDMPI_DOUBLE, BDMPI_SUM, WORLD);
  unsigned random = 1;
  for (int round = 0; round < 20; ++round) {
    reduce_in_order(position, values, again, kCount);
    for (int i = 0; rank == 0 && i < kCount; ++i) CHECK(again[i] == first[i]);
    for (int peer = size - 1; peer > 0; --peer) {
      random = random * 1103515245U + 12345U;
      const int other = (int)(random >> 16) % (peer + 1);
      const int moved = position[peer];
      position[peer] = position[other];
      position[other] = moved;
    }
  }
  for (int i = 0; rank == 0 && i < 50; ++i) printf("%a\n", first[i]);
  free(position);
}

/* Little is in the store at a time, but a leak in any call would fill a small one. */
void churn(void) {
  static int out[256];
  static int in[256];
  const int each = 256 / size;
  for (int round = 0; round < 3000; ++round) {
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    MPI_Allreduce(out, in, 256, MPI_INT, MPI_SUM, comm);
    MPI_Bcast(out, 256, MPI_INT, round % size, comm);
    MPI_Exscan(out, in, 256, MPI_INT, MPI_SUM, comm);
    MPI_Allgather(out, each, MPI_INT, in, each, MPI_INT, comm);
    MPI_Reduce(out, in, 256, MPI_INT, MPI_SUM, round % size, comm);
    MPI_Alltoall(out, each, MPI_INT, in, each, MPI_INT, comm);
    MPI_Comm_free(&comm);
  }
}

/* The last rank disagrees with the others. */
void mismatch(const char* what) {
  const int odd = rank == size - 1;
  int out[2] = {0};
  int in[64] = {0};
  if (strcmp(what, "root") == 0) MPI_Bcast(out, 1, MPI_INT, odd, WORLD);
  if (strcmp(what, "op") == 0) MPI_Allreduce(out, in, 1, MPI_INT, odd ? MPI_MAX : MPI_SUM, WORLD);
  if (strcmp(what, "Allreduce") == 0) MPI_Allreduce(out, in, 1 + odd, MPI_INT, MPI_SUM, WORLD);
  if (strcmp(what, "Bcast") == 0) MPI_Bcast(out, 1 + odd, MPI_INT, 0, WORLD);
  if (strcmp(what, "Scan") == 0) MPI_Scan(out, in, 1 + odd, MPI_INT, MPI_SUM, WORLD);
  if (strcmp(what, "Gather") == 0) MPI_Gather(out, 1 + odd, MPI_INT, in, 1, MPI_INT, 0, WORLD);
  if (strcmp(what, "Allgather") == 0) MPI_Allgather(out, 1 + odd, MPI_INT, in, 1 + odd, MPI_INT, WORLD);
  if (strcmp(what, "call") == 0 && odd) MPI_Barrier(WORLD);
}
