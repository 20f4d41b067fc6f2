/* Seeded epochs of every kind, against a model of all windows that each rank keeps.
 * words: FLAVOUR SEED EPOCHS MIB [lax], where MIB of other memory is swept between epochs. With lax, a
 * result is not checked after Wait alone: MPICH 4.0.2 completes an Rget of derived types before its data is
 * there.
 *
 * A window is a row of cells. In an epoch a cell is reached by one access, or else only by sums, so no result
 * depends on timing. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

enum { kCells = 8, kCellLongs = 20000, kLongs = kCells * kCellLongs };
enum Epoch { kFence, kPostStart, kLock, kLockAll, kEpochs };
enum Verb { kPut, kGet, kReplace, kFetchMax, kFetchOnly, kSwap, kSum, kVerbs };

typedef struct {
  enum Verb verb;
  int origin;
  int count;
  int target_stride;
  int origin_stride;
  int first;
  int with_request;
  long seed;
} Access;

static uint64_t state;
static long* model;
static int is_lax;

static int draw(int below) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)((state >> 33) % (unsigned)below);
}

static Access draw_access(int cell, int origin) {
  const int limits[] = {1, 9, 600, kCellLongs / 3};
  Access access = {.verb = draw(kVerbs), .origin = origin};
  const int largest = limits[draw(4)];
  access.count = access.verb == kSwap ? 1 : 1 + draw(largest);
  access.target_stride = 1 + draw(3);
  access.origin_stride = 1 + draw(2);
  access.first = cell * kCellLongs + draw(kCellLongs - access.count * access.target_stride);
  access.with_request = draw(2);
  access.seed = draw(1000);
  return access;
}

static long operand_of(const Access* access, int index) { return (access->seed * 31 + index * 7) % 1000; }

static MPI_Datatype strided(int count, int stride) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(count, 1, stride, MPI_LONG, &type);
  MPI_Type_commit(&type);
  return type;
}

/* What this rank has started in the epoch. */
typedef struct {
  Access access;
  long* operand;
  long* result;
  long* expected;
  MPI_Request request;
} Started;

static void start(Started* started, const Longs* longs, int target, int passive) {
  const Access* access = &started->access;
  const MPI_Aint at = place_of(longs, target, access->first);
  MPI_Datatype there = strided(access->count, access->target_stride);
  MPI_Datatype here = strided(access->count, access->origin_stride);
  long* operand = started->operand;
  long* result = started->result;
  MPI_Request* request = passive && access->with_request ? &started->request : NULL;
  const MPI_Win win = longs->win;
  const MPI_Op op = access->verb == kSum        ? MPI_SUM
                    : access->verb == kReplace  ? MPI_REPLACE
                    : access->verb == kFetchMax ? MPI_MAX
                                                : MPI_NO_OP;
  if (access->verb == kPut) {
    request ? MPI_Rput(operand, 1, here, target, at, 1, there, win, request)
            : MPI_Put(operand, 1, here, target, at, 1, there, win);
  } else if (access->verb == kGet) {
    request ? MPI_Rget(result, 1, here, target, at, 1, there, win, request)
            : MPI_Get(result, 1, here, target, at, 1, there, win);
  } else if (access->verb == kSum || access->verb == kReplace) {
    request ? MPI_Raccumulate(operand, 1, here, target, at, 1, there, op, win, request)
            : MPI_Accumulate(operand, 1, here, target, at, 1, there, op, win);
  } else if (access->verb == kSwap) {
    operand[1] = started->expected[0] + access->with_request;
    MPI_Compare_and_swap(operand, operand + 1, result, MPI_LONG, target, at, win);
  } else if (request) {
    MPI_Rget_accumulate(operand, 1, here, result, 1, here, target, at, 1, there, op, win, request);
  } else {
    MPI_Get_accumulate(operand, 1, here, result, 1, here, target, at, 1, there, op, win);
  }
  MPI_Type_free(&there);
  MPI_Type_free(&here);
}

static Started prepare(const Access* access, int target) {
  const size_t room = 2 * (size_t)access->count;
  long* buffers = calloc(3 * room, sizeof(long));
  Started started = {*access, buffers, buffers + room, buffers + 2 * room, MPI_REQUEST_NULL};
  const int fetches = access->verb != kPut && access->verb != kReplace && access->verb != kSum;
  for (int i = 0; i < access->count; ++i) {
    started.operand[i * access->origin_stride] = operand_of(access, i);
    if (!fetches) continue;
    started.expected[i * access->origin_stride] =
        model[target * kLongs + access->first + i * access->target_stride];
  }
  return started;
}

static void update_model(const Access* access, int target) {
  for (int i = 0; i < access->count; ++i) {
    long* value = &model[target * kLongs + access->first + i * access->target_stride];
    const long operand = operand_of(access, i);
    if (access->verb == kSum) *value += operand;
    if (access->verb == kPut || access->verb == kReplace || (access->verb == kFetchMax && operand > *value) ||
        (access->verb == kSwap && !access->with_request)) {
      *value = operand;
    }
  }
}

static void check_result(const Started* started) {
  CHECK(memcmp(started->result, started->expected, 2 * sizeof(long) * started->access.count) == 0);
}

/* Returns how many this rank has started. */
static int reach(const Longs* longs, int target, int passive, Started* started) {
  int count = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    Access access = draw_access(cell, draw(size));
    for (int turn = 0; turn < (access.verb == kSum ? size : 1); ++turn) {
      if (access.origin == rank) {
        started[count] = prepare(&access, target);
        start(&started[count++], longs, target, passive);
      }
      update_model(&access, target);
      access.origin = (access.origin + 1) % size;
    }
  }
  return count;
}

static void run_epoch(const Longs* longs, MPI_Group everyone, Started* started) {
  const enum Epoch epoch = draw(kEpochs);
  const int finish = draw(3);
  const int lock = draw(2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
  const MPI_Win win = longs->win;
  if (epoch == kFence) MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  if (epoch == kPostStart) MPI_Win_post(everyone, 0, win);
  if (epoch == kPostStart) MPI_Win_start(everyone, 0, win);
  if (epoch == kLock || epoch == kLockAll) MPI_Barrier(MPI_COMM_WORLD);
  if (epoch == kLockAll) MPI_Win_lock_all(0, win);

  int count = 0;
  for (int target = 0; target < size; ++target) {
    if (epoch == kLock) MPI_Win_lock(lock, target, 0, win);
    const int first = count;
    count += reach(longs, target, epoch >= kLock, started + count);
    if (epoch >= kLock && finish == 1) MPI_Win_flush(target, win);
    if (epoch >= kLock && finish == 2) MPI_Win_flush_local_all(win);
    for (int i = first; epoch >= kLock && i < count; ++i) {
      const int completes = finish != 0 || (started[i].request != MPI_REQUEST_NULL && !is_lax);
      MPI_Wait(&started[i].request, MPI_STATUS_IGNORE);
      if (completes) check_result(&started[i]);
    }
    if (epoch == kLock) MPI_Win_unlock(target, win);
  }

  if (epoch == kFence) MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  if (epoch == kPostStart) MPI_Win_complete(win);
  if (epoch == kPostStart && finish != 0) MPI_Win_wait(win);
  for (int done = 0; epoch == kPostStart && finish == 0 && !done;) MPI_Win_test(win, &done);
  if (epoch == kLockAll) MPI_Win_unlock_all(win);
  for (int i = 0; i < count; ++i) {
    check_result(&started[i]);
    free(started[i].operand);
  }
  if (epoch >= kLock) MPI_Barrier(MPI_COMM_WORLD);
  if (epoch >= kLock) MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
  CHECK(memcmp(longs->memory, model + rank * kLongs, kLongs * sizeof(long)) == 0);
  if (epoch >= kLock) MPI_Win_unlock(rank, win);
}

void random_epochs(char** words) {
  const size_t ballast = (size_t)atoi(words[3]) << 17;
  Longs longs = make_longs(words[0], kLongs + ballast);
  is_lax = words[4] != NULL;
  state = strtoull(words[1], NULL, 10);
  model = malloc(sizeof(long) * kLongs * size);
  for (int i = 0; i < kLongs * size; ++i) model[i] = i % 997;
  memcpy(longs.memory, model + rank * kLongs, kLongs * sizeof(long));
  memset(longs.memory + kLongs, 0, ballast * sizeof(long));
  Started* started = malloc(sizeof(Started) * kCells * size);
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Win_get_group(longs.win, &everyone);
  for (int epoch = 0; epoch < atoi(words[2]); ++epoch) {
    run_epoch(&longs, everyone, started);
    for (size_t i = 0; i < ballast; i += 512) CHECK(longs.memory[kLongs + i]++ == epoch);
  }
  MPI_Group_free(&everyone);
  free(started);
  free(model);
  free_longs(&longs);
}
