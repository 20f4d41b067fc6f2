/* Invalid arguments and error handlers. Classes go to stdout; strings, which differ between libraries, go to
 * stderr as "call argument: string". */
#include <stdio.h>
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD
#define TRY(call, argument, ...) report(#call, #argument, call(__VA_ARGS__))

static void report(const char* call, const char* argument, int code) {
  char string[MPI_MAX_ERROR_STRING];
  int length = -1;
  MPI_Error_string(code, string, &length);
  say("%s with a bad %s: class %d, length right %d", call, argument, class_of(code),
      length == (int)strlen(string));
  if (rank == 0) fprintf(stderr, "%s %s: %s\n", call, argument, string);
}

static void in_point_to_point(void) {
  int x[4] = {0};
  MPI_Status status = {0};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Request not_a_request = WORLD;
  TRY(MPI_Send, buf, NULL, 1, MPI_INT, 0, 0, WORLD);
  TRY(MPI_Send, count, x, -1, MPI_INT, 0, 0, WORLD);
  TRY(MPI_Send_c, count, x, -1, MPI_INT, 0, 0, WORLD);
  TRY(MPI_Send, datatype, x, 1, MPI_DATATYPE_NULL, 0, 0, WORLD);
  TRY(MPI_Send, datatype, x, 1, WORLD, 0, 0, WORLD);
  TRY(MPI_Send, dest, x, 1, MPI_INT, size, 0, WORLD);
  TRY(MPI_Send, dest, x, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD);
  TRY(MPI_Send, tag, x, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD);
  TRY(MPI_Send, comm, x, 1, MPI_INT, 0, 0, MPI_COMM_NULL);
  TRY(MPI_Send, comm, x, 1, MPI_INT, 0, 0, MPI_INT);
  TRY(MPI_Isend, request, x, 1, MPI_INT, 0, 0, WORLD, NULL);
  TRY(MPI_Recv, source, x, 1, MPI_INT, -7, 0, WORLD, &status);
  TRY(MPI_Recv, tag, x, 1, MPI_INT, 0, -7, WORLD, &status);
  TRY(MPI_Recv, status, x, 1, MPI_INT, 0, 0, WORLD, NULL);
  TRY(MPI_Sendrecv, recvcount, x, 1, MPI_INT, 0, 0, x + 1, -1, MPI_INT, 0, 0, WORLD, &status);
  TRY(MPI_Sendrecv, sendtag, x, 1, MPI_INT, 0, -5, x + 1, 1, MPI_INT, 0, 0, WORLD, &status);
  TRY(MPI_Iprobe, flag, 0, 0, WORLD, NULL, &status);
  TRY(MPI_Wait, request, &not_a_request, &status);
  TRY(MPI_Waitall, count, -1, &request, &status);
  TRY(MPI_Waitall, array_of_requests, 1, &not_a_request, &status);
  TRY(MPI_Request_free, request, &request);
  TRY(MPI_Get_count, datatype, &status, MPI_DATATYPE_NULL, x);
}

/* Each is wrong on every rank, so that none waits for the others. */
static void in_collectives(void) {
  int x[16] = {0};
  int y[16] = {0};
  const int negative[16] = {-1};
  MPI_Comm world = WORLD;
  TRY(MPI_Bcast, root, x, 1, MPI_INT, size, WORLD);
  TRY(MPI_Bcast, buffer, NULL, 1, MPI_INT, 0, WORLD);
  TRY(MPI_Reduce, op, x, y, 1, MPI_INT, MPI_OP_NULL, 0, WORLD);
  TRY(MPI_Allreduce, op, x, y, 1, MPI_DOUBLE, MPI_BAND, WORLD);
  TRY(MPI_Allreduce, op, x, y, 1, MPI_INT, MPI_REPLACE, WORLD);
  TRY(MPI_Allreduce, recvbuf, x, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD);
  TRY(MPI_Allreduce, sendbuf, x, x, 1, MPI_INT, MPI_SUM, WORLD);
  TRY(MPI_Gather, sendcount, x, -1, MPI_INT, y, 1, MPI_INT, 0, WORLD);
  TRY(MPI_Allgatherv, recvcounts, x, 0, MPI_INT, y, negative, x, MPI_INT, WORLD);
  TRY(MPI_Alltoall, recvtype, x, 1, MPI_INT, y, 1, MPI_DATATYPE_NULL, WORLD);
  TRY(MPI_Barrier, comm, MPI_COMM_NULL);
  TRY(MPI_Comm_rank, rank, WORLD, NULL);
  TRY(MPI_Comm_free, comm, &world);
  TRY(MPI_Comm_set_errhandler, errhandler, WORLD, MPI_ERRHANDLER_NULL);
}

static void in_groups_and_topologies(void) {
  int x[16] = {0};
  int y[16] = {0};
  const int negative[16] = {-1};
  const int many[2] = {size, 2};
  MPI_Group world;
  MPI_Group group;
  MPI_Comm comm;
  MPI_Comm line;
  MPI_Comm_group(WORLD, &world);
  MPI_Cart_create(WORLD, 1, &size, x, 0, &line);
  TRY(MPI_Group_size, group, MPI_GROUP_NULL, x);
  TRY(MPI_Group_incl, ranks, world, 1, &size, &group);
  TRY(MPI_Group_excl, n, world, -1, x, &group);
  TRY(MPI_Group_range_incl, ranges, world, 1, (int[][3]){{0, 0, 0}}, &group);
  TRY(MPI_Group_range_excl, ranges, world, 1, (int[][3]){{0, size, 1}}, &group);
  TRY(MPI_Group_translate_ranks, ranks1, world, 1, &size, world, y);
  TRY(MPI_Comm_create, group, WORLD, MPI_GROUP_NULL, &comm);
  TRY(MPI_Comm_create_group, tag, WORLD, world, -1, &comm);
  TRY(MPI_Intercomm_create, local_leader, WORLD, size, WORLD, 0, 0, &comm);
  TRY(MPI_Dims_create, dims, 7, 2, (int[]){2, 0});
  TRY(MPI_Cart_create, dims, WORLD, 2, many, x, 0, &comm);
  TRY(MPI_Cart_coords, comm, WORLD, 0, 1, x);
  TRY(MPI_Cart_coords, rank, line, size, 1, x);
  TRY(MPI_Cart_rank, coords, line, &size, x);
  TRY(MPI_Cart_shift, direction, line, 1, 1, x, y);
  TRY(MPI_Graph_create, nnodes, WORLD, size + 1, x, y, 0, &comm);
  TRY(MPI_Graph_neighbors_count, comm, line, 0, x);
  TRY(MPI_Reduce_scatter, recvcounts, x, y, negative, MPI_INT, MPI_SUM, WORLD);
  TRY(MPI_Ibcast, root, x, 1, MPI_INT, MPI_ROOT, WORLD, y);
  TRY(MPI_Ibarrier, request, WORLD, NULL);
  MPI_Comm_free(&line);
  MPI_Group_free(&world);
}

void invalid_arguments(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  in_point_to_point();
  in_collectives();
  in_groups_and_topologies();
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, WORLD);
  say("still works: %d", sum);
}

static void on_error(MPI_Comm* comm, int* code, ...) {
  int members = 0;
  MPI_Comm_size(*comm, &members);
  say("handler: class %d, among %d, world %d", class_of(*code), members, *comm == WORLD);
}

/* After a handler of the program's, MPICH 4.0 and BDMPI return the error, and MPICH 4.3 returns success. */
static int class_after_handler(int code) { return MPICH_NUMVERSION < 40100000 ? class_of(code) : 0; }

static int fail_to_copy(MPI_Comm comm, int key, void* code, void* value, void* copy, int* flag) {
  (void)comm, (void)key, (void)value, (void)copy;
  *flag = 0;
  return *(int*)code;
}

void error_handlers(void) {
  MPI_Errhandler handler;
  MPI_Comm copy;
  MPI_Comm_get_errhandler(WORLD, &handler);
  say("fatal at first: %d", handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);

  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_dup(WORLD, &copy);
  say("returned class %d", class_after_handler(MPI_Send(&rank, 1, MPI_INT, size, 0, WORLD)));
  say("without a communicator: class %d", class_after_handler(MPI_Type_size(MPI_DATATYPE_NULL, &handler)));

  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  say("inherited: class %d", class_after_handler(MPI_Send(&rank, 1, MPI_INT, 0, -4, copy)));
  say("called: %d", MPI_Comm_call_errhandler(copy, MPI_ERR_OTHER));
  MPI_Comm_free(&copy);
  say("with no handler of its own: class %d", class_of(MPI_Send(&rank, 1, MPI_INT, 5, 0, MPI_COMM_SELF)));

  int own_class;
  int own_code;
  int key;
  MPI_Add_error_class(&own_class);
  MPI_Add_error_code(own_class, &own_code);
  MPI_Comm_create_keyval(fail_to_copy, MPI_COMM_NULL_DELETE_FN, &key, &own_code);
  MPI_Comm_set_attr(WORLD, key, NULL);
  say("a callback's own code: %d", MPI_Comm_dup(WORLD, &copy) == own_code);
}
