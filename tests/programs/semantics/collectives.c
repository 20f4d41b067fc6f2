/* Every collective, with and without MPI_IN_PLACE, on the world and on communicators made from it. */
#include <stdlib.h>

#include "scenarios.h"

enum { kMaxRanks = 16 };

struct Trial {
  MPI_Comm comm;
  int me;
  int members;
  int count;
  int in_place;
  size_t room;
  int* out;
  int* in;
  /* Blocks of differing sizes, some empty, in reverse order and with gaps. */
  int counts[kMaxRanks];
  int places[kMaxRanks];
};

/* Prints all of the receive buffer, gaps included, and makes a fresh one. */
static void report(struct Trial* trial, const char* call, int has_result) {
  say("%s of %d among %d, in place %d: %08x", call, trial->count, trial->members, trial->in_place,
      has_result ? digest(trial->in, trial->room * sizeof(int)) : 0);
  free(trial->in);
  trial->in = numbers(trial->room, 2);
}

static void with_root(struct Trial* t, int root) {
  const int in_place = t->in_place && t->me == root;
  const void* out = in_place ? MPI_IN_PLACE : t->out;
  void* in = NULL;
  MPI_Bcast(t->in, t->count, MPI_INT, root, t->comm);
  report(t, "Bcast", 1);
  MPI_Reduce(out, t->me == root ? t->in : NULL, t->count, MPI_INT, MPI_SUM, root, t->comm);
  report(t, "Reduce", 1);
  MPI_Gather(out, t->count, MPI_INT, t->in, t->count, MPI_INT, root, t->comm);
  report(t, "Gather", 1);
  MPI_Gatherv(out, t->counts[t->me], MPI_INT, t->in, t->me == root ? t->counts : NULL, t->places, MPI_INT,
              root, t->comm);
  report(t, "Gatherv", 1);
  in = in_place ? MPI_IN_PLACE : t->in;
  MPI_Scatter(t->out, t->count * (int)sizeof(int), MPI_BYTE, in, t->count, MPI_INT, root, t->comm);
  report(t, "Scatter", 1);
  in = in_place ? MPI_IN_PLACE : t->in;
  MPI_Scatterv(t->out, t->counts, t->places, MPI_INT, in, t->counts[t->me], MPI_INT, root, t->comm);
  report(t, "Scatterv", 1);
}

static void among_all(struct Trial* t) {
  const void* out = t->in_place ? MPI_IN_PLACE : t->out;
  MPI_Allreduce(out, t->in, t->count, MPI_INT, MPI_BXOR, t->comm);
  report(t, "Allreduce", 1);
  MPI_Scan(out, t->in, t->count, MPI_INT, MPI_SUM, t->comm);
  report(t, "Scan", 1);
  MPI_Exscan(out, t->in, t->count, MPI_INT, MPI_SUM, t->comm);
  report(t, "Exscan", t->me != 0);
  MPI_Allgather(out, t->count, MPI_INT, t->in, t->count, MPI_INT, t->comm);
  report(t, "Allgather", 1);
  MPI_Allgatherv(out, t->counts[t->me], MPI_INT, t->in, t->counts, t->places, MPI_INT, t->comm);
  report(t, "Allgatherv", 1);
  MPI_Alltoall(out, t->count, MPI_INT, t->in, t->count, MPI_INT, t->comm);
  report(t, "Alltoall", 1);

  MPI_Count counts[kMaxRanks];
  MPI_Aint places[kMaxRanks];
  for (int peer = 0; peer < t->members; ++peer) {
    counts[peer] = (peer + t->me) % 3 * t->count / 2;
    places[peer] = t->places[peer];
  }
  MPI_Alltoallv_c(out, counts, places, MPI_INT, t->in, counts, places, MPI_INT, t->comm);
  report(t, "Alltoallv", 1);
}

static void try_all(MPI_Comm comm, int count, int in_place) {
  struct Trial trial = {.comm = comm, .count = count, .in_place = in_place};
  MPI_Comm_rank(comm, &trial.me);
  MPI_Comm_size(comm, &trial.members);
  if (trial.members > kMaxRanks) MPI_Abort(comm, 2);
  trial.room = (size_t)trial.members * (size_t)(count + 2);
  trial.out = numbers(trial.room, 1);
  trial.in = numbers(trial.room, 2);
  for (int peer = 0; peer < trial.members; ++peer) {
    trial.counts[peer] = (peer + 2) % 3 * count / 2;
    trial.places[peer] = (trial.members - 1 - peer) * (count + 2);
  }
  /* MPICH 4.0.2 crashes in a large in-place Reduce whose root is not 0. */
  with_root(&trial, in_place && count > 100 ? 0 : (count + in_place) % trial.members);
  among_all(&trial);
  free(trial.out);
  free(trial.in);
}

static void scatter_into_spare_room(void) {
  int counts[kMaxRanks];
  int places[kMaxRanks];
  int in[4] = {-1, -1, -1, -1};
  int* out = numbers(2 * (size_t)size, 3);
  for (int peer = 0; peer < size; ++peer) {
    counts[peer] = 1 + peer % 2;
    places[peer] = 2 * peer;
  }
  MPI_Scatterv(out, counts, places, MPI_INT, in, 4, MPI_INT, 0, MPI_COMM_WORLD);
  say("spare room: %d %d %d %d", in[0], in[1], in[2], in[3]);
  free(out);
}

void collectives(void) {
  try_all(MPI_COMM_WORLD, 0, 0);
  try_all(MPI_COMM_WORLD, 3, 0);
  try_all(MPI_COMM_WORLD, 3, 1);
  try_all(MPI_COMM_WORLD, 40001, 0);
  try_all(MPI_COMM_WORLD, 40001, 1);
  try_all(MPI_COMM_SELF, 5, 0);
  scatter_into_spare_room();
}

static int compare(MPI_Comm first, MPI_Comm second) {
  int result = -1;
  MPI_Comm_compare(first, second, &result);
  return result;
}

/* A receive outlives its communicator's handle, and never takes another communicator's message. */
static void contexts(MPI_Comm copy) {
  int got[2] = {-1, -1};
  const int sent[2] = {100 + rank, 200 + rank};
  MPI_Request request;
  MPI_Irecv(&got[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &request);
  MPI_Send(&sent[0], 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
  MPI_Send(&sent[1], 1, MPI_INT, (rank + 1) % size, 0, copy);
  MPI_Comm_free(&copy);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Recv(&got[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  say("contexts: %d %d, freed %d", got[0], got[1], copy == MPI_COMM_NULL);
}

void communicators(void) {
  MPI_Comm shuffled;
  MPI_Comm copy;
  MPI_Comm part;
  MPI_Comm_split(MPI_COMM_WORLD, 7, (rank + 1) * 3 % size, &shuffled);
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_split(shuffled, rank == 1 ? MPI_UNDEFINED : rank % 2, 0, &part);
  say("compare: %d %d %d %d", compare(copy, copy), compare(copy, MPI_COMM_WORLD), compare(copy, shuffled),
      part == MPI_COMM_NULL ? -1 : compare(copy, part));
  try_all(shuffled, 5000, 0);
  MPI_Comm_free(&shuffled);
  if (part != MPI_COMM_NULL) {
    try_all(part, 2, 1);
    MPI_Comm_free(&part);
  }
  contexts(copy);
}
