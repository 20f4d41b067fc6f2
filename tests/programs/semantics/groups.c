/* Groups, topologies, hints and the constructors' rarer cases. Random programs test what runs on them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

static void say_ints(const char* what, const int* values, int count) {
  char text[512] = "";
  for (int i = 0, at = 0; i < count; ++i)
    at += snprintf(text + at, sizeof text - (size_t)at, " %d", values[i]);
  say("%s:%s", what, text);
}

/* Prints its members' world ranks, and frees it. */
static void show(const char* what, MPI_Group group) {
  MPI_Group world;
  int members = -1;
  int ranks[16] = {MPI_PROC_NULL};
  int facts[20];
  MPI_Comm_group(WORLD, &world);
  MPI_Group_size(group, &members);
  for (int i = 0; i < members; ++i) ranks[i + 1] = i;
  MPI_Group_rank(group, &facts[0]);
  MPI_Group_compare(group, world, &facts[1]);
  MPI_Group_compare(group, MPI_GROUP_EMPTY, &facts[2]);
  MPI_Group_translate_ranks(group, members + 1, ranks, world, &facts[3]);
  say_ints(what, facts, members + 4);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
}

static void algebra(void) {
  MPI_Group world;
  MPI_Group first;
  MPI_Group second;
  MPI_Group result;
  int ranges[][3] = {{size - 1, 0, -2}, {1, 2, 5}};
  int all_backwards[][3] = {{size - 1, 0, -1}};
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 3, (int[]){3, 0, 2}, &first);
  MPI_Group_range_incl(world, 2, ranges, &second);
  MPI_Group_union(first, second, &result);
  show("union", result);
  MPI_Group_union(MPI_GROUP_EMPTY, second, &result);
  show("union with none", result);
  MPI_Group_intersection(second, first, &result);
  show("intersection", result);
  MPI_Group_difference(second, first, &result);
  show("difference", result);
  MPI_Group_difference(first, world, &result);
  show("no difference", result);
  MPI_Group_excl(second, 2, (int[]){2, 0}, &result);
  show("excl", result);
  MPI_Group_range_excl(world, 2, ranges, &result);
  show("range_excl", result);
  MPI_Group_range_incl(world, 1, all_backwards, &result);
  show("backwards", result);
  int absent = 0;
  MPI_Group_translate_ranks(world, 1, (int[]){1}, first, &absent);
  say("absent: %d", absent);
  show("incl", first);
  show("range_incl", second);
  show("world", world);
}

static void show_comm(const char* what, MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) {
    say("%s: none", what);
    return;
  }
  MPI_Group group;
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
  say("%s: sum %d", what, sum);
  MPI_Comm_group(comm, &group);
  show(what, group);
  MPI_Comm_free(&comm);
}

static void from_groups(void) {
  MPI_Group world;
  MPI_Group own;
  MPI_Comm comm;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_range_incl(world, 1, (int[][3]){{rank % 2, size - 1, 2}}, &own);
  MPI_Comm_create(WORLD, own, &comm);
  show_comm("disjoint groups", comm);
  MPI_Comm_create(WORLD, MPI_GROUP_EMPTY, &comm);
  show_comm("empty group", comm);

  /* A receive of the program's does not take the constructor's messages. */
  int got = -1;
  MPI_Request request;
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
  MPI_Comm_create_group(WORLD, own, 7, &comm);
  show_comm("create_group", comm);
  MPI_Send(&rank, 1, MPI_INT, rank, 7, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  say("own message: %d", got);

  MPI_Group other;
  MPI_Group_difference(world, own, &other);
  MPI_Intercomm_create_from_groups(own, 1, other, 1, "both", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
  say("its handler returns %d", class_of(MPI_Send(&rank, 1, MPI_INT, size, 0, comm)));
  show_comm("create_from_groups", comm);
  MPI_Group_free(&other);
  MPI_Group_free(&own);
  MPI_Group_free(&world);
}

static void show_hint(const char* what, MPI_Comm comm) {
  MPI_Info info;
  char value[16] = "";
  int found = 0;
  MPI_Comm_get_info(comm, &info);
  MPI_Info_get(info, "mpi_assert_no_any_tag", sizeof value - 1, value, &found);
  say("%s: %d %s", what, found, value);
  MPI_Info_free(&info);
}

static void hints(void) {
  MPI_Info info;
  MPI_Comm first;
  MPI_Comm second;
  MPI_Request request;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Comm_dup_with_info(WORLD, info, &first);
  show_hint("dup_with_info", first);
  MPI_Comm_idup_with_info(WORLD, info, &second, &request);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "false");
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  show_hint("idup_with_info", second);
  MPI_Comm_set_info(first, info);
  show_hint("set_info", first);
  MPI_Info_free(&info);
  show_comm("first", first);
  show_comm("second", second);
}

void groups(void) {
  algebra();
  from_groups();
  hints();
}

static void balanced_grids(void) {
  for (int axes = 1; axes <= 6; ++axes) {
    unsigned all = 0;
    for (int ranks = 1; ranks <= 4000; ++ranks) {
      int sizes[6] = {0};
      if (ranks % 33 == 0 && axes > 2) sizes[1] = 3;
      MPI_Dims_create(ranks, axes, sizes);
      all = all * 31 + digest(sizes, sizeof sizes);
    }
    say("grids of %d axes: %08x", axes, all);
  }
  int sizes[20] = {0};
  MPI_Dims_create(2095133040, 4, sizes); /* No int has more divisors. */
  say_ints("most divisors", sizes, 4);
  memset(sizes, 0, sizeof sizes);
  MPI_Dims_create(1 << 30, 20, sizes);
  say_ints("many axes", sizes, 20);
}

static void grids(void) {
  MPI_Comm grid;
  MPI_Comm part;
  int facts[12];
  MPI_Cart_map(WORLD, 2, (int[]){2, 2}, (int[]){0, 1}, &facts[0]);
  say("cart_map: %d", facts[0]);
  MPI_Cart_create(WORLD, 3, (int[]){2, 1, 2}, (int[]){0, 1, 7}, 0, &grid);
  if (grid == MPI_COMM_NULL) return;
  MPI_Cart_get(grid, 3, &facts[0], &facts[3], &facts[6]);
  facts[5] = facts[5] != 0;
  MPI_Cart_coords(grid, 2, 3, &facts[9]);
  say_ints("grid", facts, 12);
  MPI_Cart_rank(grid, (int[]){1, -4, -3}, &facts[0]);
  MPI_Cart_shift(grid, 0, -1, &facts[1], &facts[2]);
  MPI_Cart_shift(grid, 2, 5, &facts[3], &facts[4]);
  MPI_Cart_shift(grid, 1, 0, &facts[5], &facts[6]);
  say_ints("shifts", facts, 7);
  MPI_Cart_sub(grid, (int[]){1, 1, 0}, &part);
  MPI_Cart_get(part, 2, &facts[0], &facts[2], &facts[4]);
  say_ints("sub", facts, 6);
  show_comm("sub", part);
  MPI_Cart_sub(grid, (int[]){0, 0, 0}, &part);
  show_comm("no axes", part);
  show_comm("grid", grid);
}

static int ascending(const void* first, const void* second) {
  return *(const int*)first - *(const int*)second;
}

/* The order of a distributed graph's neighbours is open. */
static void say_edges(const char* what, int* ranks, const int* weights, int count) {
  for (int i = 0; i < count; ++i) ranks[i] = ranks[i] * 100 + weights[i];
  qsort(ranks, (size_t)count, sizeof *ranks, ascending);
  say_ints(what, ranks, count);
}

static void graphs(void) {
  MPI_Comm graph;
  MPI_Comm copy;
  int facts[12];
  MPI_Graph_create(WORLD, 3, (int[]){2, 2, 5}, (int[]){2, 2, 0, 2, 0}, 0, &graph);
  if (graph != MPI_COMM_NULL) {
    MPI_Comm_dup(graph, &copy);
    MPI_Comm_free(&graph);
    MPI_Graphdims_get(copy, &facts[0], &facts[1]);
    MPI_Graph_get(copy, 3, 5, &facts[2], &facts[5]);
    MPI_Graph_neighbors_count(copy, 2, &facts[10]);
    say_ints("graph", facts, 11);
    show_comm("graph", copy);
  }

  /* Each rank but the last names edges that are not its own. */
  const int sources[] = {(rank + 1) % size, 0};
  const int destinations[] = {(rank + 2) % size, 1, 1};
  int ranks[2][16];
  int weights[2][16];
  MPI_Dist_graph_create(WORLD, rank == size - 1 ? 0 : 2, sources, (int[]){2, 1}, destinations,
                        rank == size - 1 ? MPI_WEIGHTS_EMPTY : (int[]){rank, rank + 10, rank + 20},
                        MPI_INFO_NULL, 0, &graph);
  MPI_Dist_graph_neighbors_count(graph, &facts[0], &facts[1], &facts[2]);
  say_ints("degrees", facts, 3);
  MPI_Dist_graph_neighbors(graph, facts[0], ranks[0], weights[0], facts[1], ranks[1], weights[1]);
  int arrived[16];
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, arrived, 1, MPI_INT, graph);
  say("blocks in the order of the sources: %d",
      memcmp(arrived, ranks[0], (size_t)facts[0] * sizeof(int)) == 0);
  say_edges("in", ranks[0], weights[0], facts[0]);
  say_edges("out", ranks[1], weights[1], facts[1]);
  MPI_Comm_free(&graph);
}

void topologies(void) {
  if (rank == 0) balanced_grids();
  grids();
  graphs();
}
