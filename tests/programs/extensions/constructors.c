/* Communicators and their collectives, where the answer depends on the nodes or MPICH 4.0.2 is no oracle. */
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

static void split_by_node(void) {
  MPI_Comm comm;
  MPI_Info info;
  int result = 0;
  int nodes = 0;
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
  MPI_Comm_compare(comm, BDMPI_COMM_NODE, &result);
  CHECK(result == MPI_CONGRUENT);
  MPI_Comm_free(&comm);

  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_hw_resource_type", rank == 0 ? "no such level" : "mpi_shared_memory");
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
  CHECK((comm == MPI_COMM_NULL) == (rank == 0));
  if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  MPI_Comm_nsize(WORLD, &nodes);
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &comm);
  CHECK((comm == MPI_COMM_NULL) == (nodes == 1));
  if (comm != MPI_COMM_NULL) {
    char level[32] = "";
    MPI_Info_get(info, "mpi_hw_resource_type", sizeof level - 1, level, &result);
    CHECK(strcmp(level, "mpi_shared_memory") == 0);
    MPI_Comm_free(&comm);
  }
  MPI_Info_free(&info);
}

/* Both neighbours are one rank, and the direction tells their blocks apart. */
static void short_periodic_axes(void) {
  MPI_Comm grid;
  const int sizes[2] = {size > 1 ? 2 : 1, 1};
  MPI_Cart_create(WORLD, 2, sizes, (int[]){1, 1}, 0, &grid);
  if (grid == MPI_COMM_NULL) return;
  const int own = 10 * rank;
  const int other = 10 * (sizes[0] - 1 - rank);
  int in[4];
  MPI_Neighbor_alltoall((int[]){own, own + 1, own + 2, own + 3}, 1, MPI_INT, in, 1, MPI_INT, grid);
  CHECK(in[0] == other + 1 && in[1] == other && in[2] == own + 3 && in[3] == own + 2);
  const int ones[4] = {1, 1, 1, 1};
  const int places[4] = {0, 1, 2, 3};
  int again[4];
  MPI_Neighbor_alltoallv((int[]){own, own + 1, own + 2, own + 3}, ones, places, MPI_INT, again, ones, places,
                         MPI_INT, grid);
  CHECK(memcmp(in, again, sizeof in) == 0);
  MPI_Comm_free(&grid);
}

static void repeated_edges_match_in_order(void) {
  MPI_Comm ring;
  const int before = (rank + size - 1) % size;
  const int after = (rank + 1) % size;
  int in[3];
  MPI_Dist_graph_create_adjacent(WORLD, 3, (int[]){before, before, before}, MPI_UNWEIGHTED, 3,
                                 (int[]){after, after, after}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &ring);
  MPI_Neighbor_alltoall((int[]){rank, rank + 10, rank + 20}, 1, MPI_INT, in, 1, MPI_INT, ring);
  CHECK(in[0] == before && in[1] == before + 10 && in[2] == before + 20);
  MPI_Comm_free(&ring);
}

/* Appends the right operand's digits to the left one's. */
static void append(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) {
    long shifted = ((long*)in)[i];
    for (long rest = ((long*)inout)[i]; rest != 0; rest /= 10) shifted *= 10;
    ((long*)inout)[i] += shifted;
  }
}

/* Each rank completes its requests only after the next one has, and frees what they use before that. */
static void progress_while_blocked_elsewhere(void) {
  MPI_Comm comm;
  MPI_Comm copy;
  MPI_Op op;
  MPI_Datatype type;
  MPI_Request requests[3];
  int me = 0;
  MPI_Comm_dup(BDMPI_COMM_CWORLD, &comm);
  MPI_Comm_rank(comm, &me);
  MPI_Op_create(append, 0, &op);
  MPI_Type_contiguous(1, MPI_LONG, &type);
  MPI_Type_commit(&type);
  const long digit = me + 1;
  long prefix = 0;
  long all = 0;
  MPI_Iscan(&digit, &prefix, 1, type, op, comm, &requests[0]);
  MPI_Iallreduce(&digit, &all, 1, type, op, comm, &requests[1]);
  MPI_Comm_idup(comm, &copy, &requests[2]);
  MPI_Type_free(&type);
  MPI_Op_free(&op);
  MPI_Comm_free(&comm);
  if (me + 1 < size) MPI_Recv(NULL, 0, MPI_INT, me + 1, 0, BDMPI_COMM_CWORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < 3; ++i) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  if (me > 0) MPI_Send(NULL, 0, MPI_INT, me - 1, 0, BDMPI_COMM_CWORLD);
  long expected = 0;
  for (int each = 0; each < size; ++each) {
    expected = expected * 10 + each + 1;
    CHECK(each != me || prefix == expected);
  }
  CHECK(all == expected);
  MPI_Bcast(&all, 1, MPI_LONG, 0, copy);
  MPI_Comm_free(&copy);
}

static MPI_Comm evens_and_odds(void) {
  MPI_Comm half;
  MPI_Comm inter;
  MPI_Comm_split(WORLD, rank % 2, 0, &half);
  MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &inter);
  MPI_Comm_free(&half);
  return inter;
}

/* MPICH 5 has MPI_COMM_TYPE_RESOURCE_GUIDED as 4. */
static void split_by_resource(void) {
  MPI_Info info;
  MPI_Comm node;
  int likeness = -1;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_hw_resource_type", "mpi_shared_memory");
  MPI_Comm_split_type(WORLD, 4, 0, info, &node);
  MPI_Comm_compare(node, BDMPI_COMM_NODE, &likeness);
  CHECK(likeness == MPI_CONGRUENT);
  MPI_Comm_free(&node);
  MPI_Info_free(&info);
}

static void misuses(void) {
  MPI_Comm inter = evens_and_odds();
  MPI_Comm comm;
  MPI_Group world;
  MPI_Request request;
  int x = 0;
  MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
  MPI_Comm_group(WORLD, &world);
  CHECK(is_error(MPI_Scan(&rank, &x, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_COMM,
                 "comm is an intercommunicator"));
  CHECK(is_error(MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_BUFFER, "sendbuf"));
  CHECK(is_error(MPI_Comm_create(inter, world, &comm), MPI_ERR_GROUP, "not a member of comm"));
  CHECK(is_error(MPI_Neighbor_allgather(&rank, 1, MPI_INT, &x, 1, MPI_INT, inter), MPI_ERR_TOPOLOGY,
                 "no topology"));
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  CHECK(is_error(MPI_Comm_remote_size(WORLD, &x), MPI_ERR_COMM, "comm is not an intercommunicator"));
  CHECK(
      is_error(MPI_Intercomm_merge(WORLD, 0, &comm), MPI_ERR_COMM, "intercomm is not an intercommunicator"));
  MPI_Comm_idup(inter, &comm, &request);
  MPI_Comm merged;
  CHECK(is_error(BDMPI_Barrier(comm), MPI_ERR_COMM, "Comm_idup whose request has not completed"));
  CHECK(is_error(MPI_Intercomm_merge(comm, 0, &merged), MPI_ERR_COMM, "has not completed"));
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
  MPI_Comm_free(&inter);
  MPI_Group_free(&world);
}

void constructors(void) {
  split_by_resource();
  CHECK(size < 10);
  split_by_node();
  short_periodic_axes();
  repeated_edges_match_in_order();
  progress_while_blocked_elsewhere();
  if (size > 1) misuses();
}

/* Enough rounds that anything which one of them left in the store would overflow it. */
void churn_constructors(void) {
  static long out[64];
  static long in[64 * 4];
  MPI_Op op;
  MPI_Group world;
  MPI_Op_create(append, 0, &op);
  MPI_Comm_group(WORLD, &world);
  for (int round = 0; round < 2000; ++round) {
    MPI_Comm made[5] = {evens_and_odds()};
    MPI_Request request;
    MPI_Intercomm_merge(made[0], 0, &made[1]);
    MPI_Comm_split(made[0], rank / 2, 0, &made[2]);
    MPI_Comm_create_group(WORLD, world, 0, &made[3]);
    MPI_Cart_create(made[1], 1, &size, &size, 0, &made[4]);
    MPI_Allgather(out, 64, MPI_LONG, in, 64, MPI_LONG, made[0]);
    MPI_Allreduce(out, in, 64, MPI_LONG, op, made[0]);
    MPI_Iexscan(out, in, 64, MPI_LONG, op, made[3], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Neighbor_allgather(out, 64, MPI_LONG, in, 64, MPI_LONG, made[4]);
    for (int i = 0; i < 5; ++i) {
      if (made[i] != MPI_COMM_NULL) MPI_Comm_free(&made[i]);
    }
  }
  MPI_Group_free(&world);
  MPI_Op_free(&op);
}
