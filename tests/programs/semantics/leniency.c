/* Arguments that mean nothing where they are passed, or that the standard forbids and MPICH accepts. Errors
 * are fatal, so a call that is refused ends the job. */
#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

static void no_data(void) {
  MPI_Datatype uncommitted;
  MPI_Status status;
  MPI_Aint bytes = -1;
  int count = -1;
  MPI_Type_contiguous(3, MPI_INT, &uncommitted);
  const MPI_Datatype types[] = {uncommitted, MPI_DATATYPE_NULL, 0};
  for (int i = 0; i < 3; ++i) {
    MPI_Send(MPI_IN_PLACE, 0, types[i], MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(NULL, 0, types[i], MPI_PROC_NULL, 0, WORLD, &status);
  }
  MPI_Sendrecv(NULL, 0, uncommitted, (rank + 1) % size, 4, NULL, 0, uncommitted, MPI_ANY_SOURCE, 4, WORLD,
               &status);
  MPI_Get_count(&status, MPI_INT, &count);
  MPI_Bcast(MPI_IN_PLACE, 0, uncommitted, 0, WORLD);
  MPI_Pack_external_size("external32", 2, uncommitted, &bytes);
  say("%d ints from %d; %ld bytes", count, status.MPI_SOURCE, (long)bytes);
  MPI_Type_free(&uncommitted);
}

/* Rank 0 is one group. Of the other, rank 1 is the root and the rest are idle. */
static void idle_members(void) {
  MPI_Comm part;
  MPI_Comm inter;
  MPI_Request request;
  MPI_Comm_split(WORLD, rank > 0, 0, &part);
  MPI_Intercomm_create(part, 0, WORLD, rank == 0, 0, &inter);
  const int root = rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
  const int idle = root == MPI_PROC_NULL;
  const int operand = 7;
  int results[2] = {0, 0};
  MPI_Reduce(idle ? NULL : &operand, rank == 1 ? &results[0] : NULL, !idle, idle ? MPI_BYTE : MPI_INT,
             MPI_SUM, root, inter);
  MPI_Ireduce(idle ? NULL : &operand, rank == 1 ? &results[1] : NULL, !idle,
              idle ? MPI_DATATYPE_NULL : MPI_INT, MPI_MAX, root, inter, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  say("reduced %d %d", results[0], results[1]);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&part);
}

/* Rank 0 makes its local calls before the others have even started to duplicate. */
static void unfinished_duplicate(MPI_Comm line) {
  MPI_Comm copy;
  MPI_Request request;
  MPI_Errhandler handler;
  char name[MPI_MAX_OBJECT_NAME];
  int facts[4] = {0};
  int key = 0;
  int* attribute = NULL;
  if (rank != 0) MPI_Bcast(facts, 1, MPI_INT, 0, WORLD);
  MPI_Comm_idup(line, &copy, &request);
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
  MPI_Comm_set_name(copy, "early");
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
  MPI_Comm_set_attr(copy, key, &size);
  MPI_Comm_size(copy, &facts[0]);
  MPI_Comm_rank(copy, &facts[1]);
  MPI_Cartdim_get(copy, &facts[2]);
  MPI_Comm_test_inter(copy, &facts[3]);
  if (rank == 0) MPI_Bcast(facts, 1, MPI_INT, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  say("size %d, rank %d, %d dimensions, inter %d", facts[0], facts[1], facts[2], facts[3]);
  MPI_Comm_get_errhandler(copy, &handler);
  MPI_Comm_get_name(copy, name, &facts[0]);
  MPI_Comm_get_attr(copy, key, &attribute, &facts[1]);
  say("%s returns errors %d, attribute %d, barrier %d", name, handler == MPI_ERRORS_RETURN,
      facts[1] && attribute == &size, MPI_Barrier(copy));
  MPI_Comm_free(&copy);
  MPI_Comm_free_keyval(&key);
}

/* Rank 0 starts its nonblocking collectives before a blocking one, and the others after it. */
static void crossed_collectives(MPI_Comm comm) {
  for (int round = 0; round < 3; ++round) {
    MPI_Comm copy;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    const int own = rank + round;
    int most = -1;
    int sum = -1;
    if (rank != 0) MPI_Allreduce(&own, &most, 1, MPI_INT, MPI_MAX, comm);
    MPI_Iallreduce(&own, &sum, 1, MPI_INT, MPI_SUM, comm, &requests[0]);
    MPI_Comm_idup(comm, &copy, &requests[1]);
    if (rank == 0) MPI_Allreduce(&own, &most, 1, MPI_INT, MPI_MAX, comm);
    MPI_Waitall(2, requests, statuses);
    say("crossed: most %d, sum %d, barrier %d", most, sum, MPI_Barrier(copy));
    MPI_Comm_free(&copy);
  }
}

static void nobody_as_a_neighbor(MPI_Comm line) {
  MPI_Comm graph;
  int sides[2];
  int seen[2] = {-9, -9};
  MPI_Cart_shift(line, 0, 1, &sides[0], &sides[1]);
  MPI_Dist_graph_create_adjacent(WORLD, 2, sides, MPI_UNWEIGHTED, 2, sides, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                                 &graph);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, seen, 1, MPI_INT, graph);
  say("between %d and %d", seen[0], seen[1]);
  MPI_Comm_free(&graph);
}

static void nobody_as_a_target(void) {
  MPI_Win win;
  int cell = -1;
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, WORLD, &win);
  MPI_Win_flush(MPI_PROC_NULL, win);
  MPI_Win_unlock(MPI_PROC_NULL, win);
  MPI_Win_lock_all(0, win);
  MPI_Win_lock(MPI_LOCK_SHARED, MPI_PROC_NULL, 0, win);
  MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  say("put by %d", cell);
}

/* MPICH 5 has classes up to 81, and its own from 101 to 107. */
static void later_error_classes(void) {
  const int classes[] = {79, 80, 81, MPIX_ERR_PROC_FAILED, MPIX_ERR_REVOKED, 107};
  for (int i = 0; i < 6; ++i) say("class %d", class_of(classes[i]));
  say("the last code has a class %d", class_of(MPI_ERR_LASTCODE) > 0);
}

void leniency(void) {
  MPI_Comm line;
  const int periodic = 0;
  MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &line);
  no_data();
  idle_members();
  unfinished_duplicate(line);
  crossed_collectives(WORLD);
  crossed_collectives(line);
  nobody_as_a_neighbor(line);
  nobody_as_a_target();
  later_error_classes();
  MPI_Comm_free(&line);
}
