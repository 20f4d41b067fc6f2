/* Programs that rely on when an access takes effect. */
#include "scenarios.h"

/* words: FLAVOUR. A ring allgather that gets from window to window, so each epoch reads the last one's gets.
 */
void relay(char** words) {
  Longs longs = make_longs(words[0], size);
  const int next = (rank + 1) % size;
  for (int i = 0; i < size; ++i) longs.memory[i] = i == 0 ? rank : -1;
  MPI_Win_fence(0, longs.win);
  for (int i = 1; i < size; ++i) {
    MPI_Get(&longs.memory[i], 1, MPI_LONG, next, place_of(&longs, next, i - 1), 1, MPI_LONG, longs.win);
    MPI_Win_fence(0, longs.win);
  }
  for (int i = 0; i < size; ++i) CHECK(longs.memory[i] == (rank + i) % size);
  free_longs(&longs);
}

enum { kRaises = 4, kWatches = 3 };

/* None of these waits for the target. */
static void raise_flag(const Longs* longs, int way, int target, int index) {
  static const long one = 1;
  const MPI_Aint at = place_of(longs, target, index);
  MPI_Request request = MPI_REQUEST_NULL;
  if (way < 2) MPI_Accumulate(&one, 1, MPI_LONG, target, at, 1, MPI_LONG, MPI_REPLACE, longs->win);
  if (way == 0) MPI_Win_flush_local(target, longs->win);
  if (way == 1) MPI_Win_flush_local_all(longs->win);
  if (way == 2) MPI_Raccumulate(&one, 1, MPI_LONG, target, at, 1, MPI_LONG, MPI_SUM, longs->win, &request);
  if (way == 3) MPI_Rput(&one, 1, MPI_LONG, target, at, 1, MPI_LONG, longs->win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static long read_own_flag(const Longs* longs, int way, int index) {
  const MPI_Aint at = place_of(longs, rank, index);
  long value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  if (way == 0) {
    MPI_Rget_accumulate(NULL, 0, MPI_LONG, &value, 1, MPI_LONG, rank, at, 1, MPI_LONG, MPI_NO_OP, longs->win,
                        &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (way == 1) {
    MPI_Rget(&value, 1, MPI_LONG, rank, at, 1, MPI_LONG, longs->win, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  } else {
    MPI_Get(&value, 1, MPI_LONG, rank, at, 1, MPI_LONG, longs->win);
    MPI_Win_flush_all(longs->win);
  }
  return value;
}

/* words: FLAVOUR. A flag goes round the ranks, for each way to raise it and each way to watch for it. */
void flags(char** words) {
  Longs longs = make_longs(words[0], kRaises * kWatches);
  for (int i = 0; i < kRaises * kWatches; ++i) longs.memory[i] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(0, longs.win);
  for (int i = 0; i < kRaises * kWatches; ++i) {
    if (rank == 0) raise_flag(&longs, i % kRaises, 1, i);
    while (read_own_flag(&longs, i / kRaises, i) == 0) continue;
    if (rank != 0) raise_flag(&longs, i % kRaises, (rank + 1) % size, i);
  }
  MPI_Win_unlock_all(longs.win);
  free_longs(&longs);
}
