/* Calls for which MPICH 4.0.2 is no oracle. */
#include <stdlib.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

static void unsigned_extremes(void) {
  const MPI_Datatype unsigned_types[] = {MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT,     MPI_UNSIGNED,
                                         MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T,
                                         MPI_UINT16_T,      MPI_UINT32_T,           MPI_UINT64_T};
  for (size_t i = 0; i < sizeof unsigned_types / sizeof *unsigned_types; ++i) {
    const unsigned char all_ones[8] = {255, 255, 255, 255, 255, 255, 255, 255};
    unsigned char most[8] = {0};
    unsigned char least[8] = {0};
    MPI_Reduce_local(all_ones, most, 1, unsigned_types[i], MPI_MAX);
    MPI_Reduce_local(all_ones, least, 1, unsigned_types[i], MPI_MIN);
    CHECK(most[0] == 255 && least[0] == 0);
  }
}

/* The standard does not ask for these. MPICH has only the last. */
static void logic_on_reals(void) {
  const MPI_Op ops[] = {MPI_LAND, MPI_LOR, MPI_LXOR};
  const double truth[][3] = {{0, 0, 1}, {0, 1, 1}, {0, 1, 0}};
  for (int i = 0; i < 3; ++i) {
    float narrow[] = {0, 0.5F, -2};
    double wide[] = {0, 0.5, -2};
    long double widest[] = {0, 0.5, -2};
    MPI_Reduce_local((float[]){0, 0, 0.25F}, narrow, 3, MPI_FLOAT, ops[i]);
    MPI_Reduce_local((double[]){0, 0, 0.25}, wide, 3, MPI_DOUBLE, ops[i]);
    MPI_Reduce_local((long double[]){0, 0, 0.25}, widest, 3, MPI_LONG_DOUBLE, ops[i]);
    for (int at = 0; at < 3; ++at) {
      CHECK(narrow[at] == truth[i][at] && wide[at] == truth[i][at] && widest[at] == truth[i][at]);
    }
  }
}

static void quadruple_precision(void) {
#ifdef __SIZEOF_FLOAT128__
  /* Fortran's REAL*16 has more digits than long double. */
  const __float128 tiny = 0x1p-100;
  __float128 sum = 1;
  MPI_Reduce_local(&tiny, &sum, 1, MPI_REAL16, MPI_SUM);
  CHECK(sum - 1 == tiny);
  const __float128 factor[2] = {1, 2};
  __float128 product[2] = {3, 4};
  MPI_Reduce_local(factor, product, 1, MPI_COMPLEX32, MPI_PROD);
  CHECK(product[0] == -5 && product[1] == 10);
#endif
}

static void large_reduce_in_place(void) {
  static int values[40000];
  values[39999] = rank;
  MPI_Reduce(rank == size - 1 ? MPI_IN_PLACE : values, values, 40000, MPI_INT, MPI_SUM, size - 1, WORLD);
  CHECK(values[39999] == (rank == size - 1 ? size * (size - 1) / 2 : rank));
}

static void displacement_of_a_lone_member(void) {
  const int count = 1;
  const int place = 2;
  int all[4] = {-1, -1, -1, -1};
  MPI_Allgatherv(&rank, 1, MPI_INT, all, &count, &place, MPI_INT, MPI_COMM_SELF);
  CHECK(all[0] == -1 && all[1] == -1 && all[2] == rank && all[3] == -1);
}

static void exscan_with_no_buffer_on_rank_0(void) {
  const int one = 1;
  int before = 0;
  MPI_Exscan(&one, rank == 0 ? NULL : &before, 1, MPI_INT, MPI_SUM, WORLD);
  CHECK(before == rank);
}

struct Pair {
  double value;
  int index;
};

/* Each place has its largest value on one rank, which differs from place to place. */
static struct Pair pair_of(int member, int place) {
  return (struct Pair){place + (member + place) % size, member};
}

static int same_pair(struct Pair first, struct Pair second) {
  return first.value == second.value && first.index == second.index;
}

/* Packed, a block is longer than the library's staging buffer, and an element straddles its end. */
static void many_padded_pairs(void) {
  enum { kCount = 2000 };
  const int total = kCount * size;
  struct Pair* out = calloc((size_t)total, sizeof *out);
  struct Pair* in = calloc((size_t)total, sizeof *in);
  for (int i = 0; i < total; ++i) out[i] = pair_of(rank, i);
  MPI_Allreduce(out, in, total, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
  for (int i = 0; i < total; ++i) CHECK(same_pair(in[i], pair_of(size - 1 - i % size, i)));
  MPI_Allgather(out, kCount, MPI_DOUBLE_INT, in, kCount, MPI_DOUBLE_INT, WORLD);
  for (int i = 0; i < total; ++i) CHECK(same_pair(in[i], pair_of(i / kCount, i % kCount)));
  MPI_Alltoall(out, kCount, MPI_DOUBLE_INT, in, kCount, MPI_DOUBLE_INT, WORLD);
  for (int i = 0; i < total; ++i) CHECK(same_pair(in[i], pair_of(i / kCount, rank * kCount + i % kCount)));
  MPI_Bcast(out, total, MPI_DOUBLE_INT, size - 1, WORLD);
  for (int i = 0; i < total; ++i) CHECK(same_pair(out[i], pair_of(size - 1, i)));
  free(out);
  free(in);
}

void known_answers(void) {
  unsigned_extremes();
  logic_on_reals();
  quadruple_precision();
  large_reduce_in_place();
  displacement_of_a_lone_member();
  exscan_with_no_buffer_on_rank_0();
  many_padded_pairs();
}
