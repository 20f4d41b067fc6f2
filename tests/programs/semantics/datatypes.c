/* Seeded random datatypes, and operations of the program's. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

static unsigned long long state;

static int draw(int low, int high) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return low + (int)((state >> 33) % (unsigned)(high - low + 1));
}

static void release(MPI_Datatype type) {
  MPI_Count counts[4];
  int combiner = 0;
  MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
  if (combiner != MPI_COMBINER_NAMED) MPI_Type_free(&type);
}

static MPI_Datatype random_array(MPI_Datatype old) {
  static const int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
  const int dimensions = draw(1, 3);
  const int order = draw(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  int sizes[3], subsizes[3], starts[3], distributions[3], arguments[3], grid[3];
  MPI_Count wide[3][3];
  int ranks = 1;
  for (int i = 0; i < dimensions; ++i) {
    wide[0][i] = sizes[i] = draw(4, 7);
    wide[1][i] = subsizes[i] = draw(1, sizes[i]);
    wide[2][i] = starts[i] = draw(0, sizes[i] - subsizes[i]);
    distributions[i] = kinds[draw(0, 2)];
    grid[i] = distributions[i] == MPI_DISTRIBUTE_NONE ? 1 : 2;
    arguments[i] = distributions[i] == MPI_DISTRIBUTE_CYCLIC ? draw(1, 3) : MPI_DISTRIBUTE_DFLT_DARG;
    ranks *= grid[i];
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  const int form = draw(0, 3);
  const int me = draw(0, ranks - 1);
  if (form == 0) MPI_Type_create_subarray(dimensions, sizes, subsizes, starts, order, old, &type);
  if (form == 1) MPI_Type_create_subarray_c(dimensions, wide[0], wide[1], wide[2], order, old, &type);
  if (form == 2)
    MPI_Type_create_darray(ranks, me, dimensions, sizes, distributions, arguments, grid, order, old, &type);
  if (form == 3)
    MPI_Type_create_darray_c(ranks, me, dimensions, wide[0], distributions, arguments, grid, order, old,
                             &type);
  return type;
}

/* Blocks may overlap and lie before the base. The first is never empty. */
static MPI_Datatype random_type(int depth) {
  static const MPI_Datatype basics[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX};
  if (depth == 0) return basics[draw(0, 4)];
  const int count = draw(1, 4);
  const int form = draw(0, 12);
  int lengths[4], places[4];
  MPI_Aint offsets[4];
  MPI_Count wide_lengths[4];
  MPI_Count wide_offsets[4];
  MPI_Datatype parts[4];
  for (int i = 0; i < 4; ++i) {
    wide_lengths[i] = lengths[i] = draw(i == 0 ? 1 : 0, 3);
    places[i] = draw(-3, 9);
    wide_offsets[i] = offsets[i] = 8 * draw(-5, 20);
    parts[i] = random_type(i == 0 ? depth - 1 : draw(0, depth - 1));
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  if (form == 0) MPI_Type_contiguous(count, parts[0], &type);
  if (form == 1) MPI_Type_vector(count, lengths[0], places[0], parts[0], &type);
  if (form == 2) MPI_Type_create_hvector(count, lengths[0], offsets[0], parts[0], &type);
  if (form == 3) MPI_Type_indexed(count, lengths, places, parts[0], &type);
  if (form == 4) MPI_Type_create_hindexed(count, lengths, offsets, parts[0], &type);
  if (form == 5) MPI_Type_create_indexed_block(count, lengths[0], places, parts[0], &type);
  if (form == 6) MPI_Type_create_hindexed_block(count, lengths[0], offsets, parts[0], &type);
  if (form == 7) MPI_Type_create_struct(count, lengths, offsets, parts, &type);
  if (form == 8) MPI_Type_create_struct_c(count, wide_lengths, wide_offsets, parts, &type);
  if (form == 9) MPI_Type_create_resized(parts[0], offsets[0], 4 * (places[0] + 4), &type);
  if (form == 10) MPI_Type_dup(parts[0], &type);
  if (form == 11) MPI_Type_vector_c(count, lengths[0], places[0], parts[0], &type);
  if (form == 12) type = random_array(random_type(0));
  for (int i = 0; i < 4; ++i) release(parts[i]);
  return type;
}

static unsigned digest_of_contents(MPI_Datatype type) {
  struct {
    MPI_Count counts[4], large[16];
    MPI_Aint addresses[4];
    int combiner, integers[19];
    unsigned parts[4];
  } all;
  MPI_Datatype parts[4];
  memset(&all, 0, sizeof all);
  MPI_Type_get_envelope_c(type, &all.counts[0], &all.counts[1], &all.counts[2], &all.counts[3],
                          &all.combiner);
  if (all.combiner == MPI_COMBINER_NAMED) return (unsigned)type;
  MPI_Type_get_contents_c(type, all.counts[0], all.counts[1], all.counts[2], all.counts[3], all.integers,
                          all.addresses, all.large, parts);
  for (int i = 0; i < all.counts[3]; ++i) {
    all.parts[i] = digest_of_contents(parts[i]);
    release(parts[i]);
  }
  return digest(&all, sizeof all);
}

/* Every eighth type moves enough to be staged in several pieces. */
static void exercise(int seed, MPI_Datatype type) {
  MPI_Aint lb = 0, extent = 0, true_lb = 0, true_extent = 0;
  int bytes = 0;
  MPI_Type_size(type, &bytes);
  MPI_Type_get_extent(type, &lb, &extent);
  MPI_Type_get_true_extent(type, &true_lb, &true_extent);
  say("type %d: %d bytes, bounds %ld %ld, true %ld %ld, contents %x", seed, bytes, lb, extent, true_lb,
      true_extent, digest_of_contents(type));

  const int count = seed % 8 == 0 ? (int)(150000 / (bytes + extent / 20)) + 1 : 3;
  const size_t room = (size_t)(true_extent + (count - 1) * extent);
  int* const from = numbers(room / sizeof(int) + 1, seed);
  char* const to = calloc(room, 1);
  char* const packed = malloc((size_t)count * (size_t)bytes);
  int position = 0;
  MPI_Pack((char*)from - true_lb, count, type, packed, count * bytes, &position, WORLD);

  MPI_Request requests[2];
  MPI_Status statuses[2];
  int elements = 0;
  MPI_Irecv(to - true_lb, count, type, (rank + 1) % size, 0, WORLD, &requests[0]);
  MPI_Isend((char*)from - true_lb, count - 1, type, (rank + size - 1) % size, 0, WORLD, &requests[1]);
  MPI_Datatype copy = MPI_DATATYPE_NULL;
  MPI_Type_dup(type, &copy);
  MPI_Type_free(&type);
  MPI_Waitall(2, requests, statuses);
  MPI_Get_count(&statuses[0], copy, &elements);
  say("type %d: packed %x, received %x, %d elements", seed, digest(packed, (size_t)position),
      digest(to, room), elements);
  MPI_Type_free(&copy);
  free(from);
  free(to);
  free(packed);
}

void datatypes(void) {
  for (int seed = 1; seed <= 400; ++seed) {
    state = (unsigned long long)seed;
    MPI_Datatype type = random_type(1 + seed % 3);
    MPI_Type_commit(&type);
    exercise(seed, type);
  }
}

/* The map x -> scale * x + shift, with padding and a member that the datatype leaves out. */
typedef struct {
  unsigned long long shift;
  int untouched;
  unsigned char scale;
} Affine;

static void compose(void* in, void* inout, int* count, MPI_Datatype* type) {
  const Affine* first = in;
  Affine* second = inout;
  MPI_Aint lb = 0, extent = 0;
  MPI_Type_get_extent(*type, &lb, &extent);
  if (extent != sizeof(Affine)) abort();
  for (int i = 0; i < *count; ++i) {
    second[i].shift += second[i].scale * first[i].shift;
    second[i].scale *= first[i].scale;
  }
}

static void add_wide(void* in, void* inout, MPI_Count* count, MPI_Datatype* type) {
  (void)type;
  for (MPI_Count i = 0; i < *count; ++i) ((int*)inout)[i] += ((const int*)in)[i];
}

void user_ops(void) {
  enum { kCount = 20000 };
  MPI_Datatype affine = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){offsetof(Affine, shift), offsetof(Affine, scale)},
                         (MPI_Datatype[]){MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_CHAR}, &affine);
  MPI_Type_commit(&affine);
  MPI_Op ordered = MPI_OP_NULL, sum = MPI_OP_NULL;
  int commutes[2];
  MPI_Op_create(compose, 0, &ordered);
  MPI_Op_create_c(add_wide, 1, &sum);
  MPI_Op_commutative(ordered, &commutes[0]);
  MPI_Op_commutative(sum, &commutes[1]);
  say("commutative: %d %d", commutes[0], commutes[1]);

  /* Scales stay below 4, so that their products fit and the operation is associative. */
  Affine* const mine = calloc(2 * kCount, sizeof(Affine));
  Affine* const result = mine + kCount;
  for (int i = 0; i < kCount; ++i) {
    mine[i].shift = (unsigned)(i * 7 + rank);
    mine[i].scale = (unsigned char)(1 + (i + rank) % 3);
    result[i].untouched = i;
  }
  MPI_Allreduce(mine, result, kCount, affine, ordered, WORLD);
  say("Allreduce %x", digest(result, kCount * sizeof(Affine)));
  MPI_Scan(mine, result, kCount, affine, ordered, WORLD);
  say("Scan %x", digest(result, kCount * sizeof(Affine)));
  MPI_Reduce_local(mine, result, kCount, affine, ordered);
  say("Reduce_local %x", digest(result, kCount * sizeof(Affine)));

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ireduce(mine, result, kCount, affine, ordered, size - 1, WORLD, &request);
  MPI_Op_free(&ordered);
  MPI_Type_free(&affine);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  say("Ireduce with freed handles %x", digest(result, kCount * sizeof(Affine)));

  int* const values = numbers(kCount, 1);
  MPI_Allreduce(MPI_IN_PLACE, values, kCount, MPI_INT, sum, WORLD);
  say("large-count function %x", digest(values, kCount * sizeof(int)));
  MPI_Op_free(&sum);
  free(values);
  free(mine);
}
