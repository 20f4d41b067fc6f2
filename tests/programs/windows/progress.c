/* Ranks that depend on each other's accesses, and windows that do not fit the budget. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

static Longs make_zeros(const char* flavor, size_t count) {
  Longs longs = make_longs(flavor, count);
  memset(longs.memory, 0, count * sizeof(long));
  MPI_Barrier(MPI_COMM_WORLD);
  return longs;
}

static long own(const Longs* longs, size_t index) {
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, longs->win);
  const long value = longs->memory[index];
  MPI_Win_unlock(rank, longs->win);
  return value;
}

static void increment_in_two_steps(const Longs* longs, size_t index) {
  long value = 0;
  MPI_Get(&value, 1, MPI_LONG, 0, place_of(longs, 0, index), 1, MPI_LONG, longs->win);
  MPI_Win_flush(0, longs->win);
  ++value;
  MPI_Put(&value, 1, MPI_LONG, 0, place_of(longs, 0, index), 1, MPI_LONG, longs->win);
  MPI_Win_flush(0, longs->win);
}

/* words: FLAVOUR ROUNDS. Counters on rank 0, kept by an exclusive lock, by tickets, and by a spin lock. */
void contention(char** words) {
  enum { kLocked, kTickets, kMutex, kGuarded, kCounters };
  Longs longs = make_zeros(words[0], kCounters);
  const long rounds = atoi(words[1]);
  const long one = 1;
  const long zero = 0;
  long tickets = 0;
  for (long round = 0; round < rounds; ++round) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, longs.win);
    increment_in_two_steps(&longs, kLocked);
    MPI_Win_unlock(0, longs.win);

    long ticket = 0;
    MPI_Win_lock_all(0, longs.win);
    MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, place_of(&longs, 0, kTickets), MPI_SUM, longs.win);
    for (long held = 1; held != 0; MPI_Win_flush(0, longs.win)) {
      MPI_Compare_and_swap(&one, &zero, &held, MPI_LONG, 0, place_of(&longs, 0, kMutex), longs.win);
    }
    increment_in_two_steps(&longs, kGuarded);
    MPI_Accumulate(&zero, 1, MPI_LONG, 0, place_of(&longs, 0, kMutex), 1, MPI_LONG, MPI_REPLACE, longs.win);
    MPI_Win_unlock_all(longs.win);
    tickets += ticket;
  }
  MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  const long total = rounds * size;
  CHECK(tickets == total * (total - 1) / 2);
  CHECK(rank != 0 || (own(&longs, kLocked) == total && own(&longs, kGuarded) == total));
  free_longs(&longs);
}

/* words: FLAVOUR. The last rank reaches all others while they wait in each of several ways. */
void busy_targets(char** words) {
  enum { kInRecv, kInBarrier, kInProbes, kInSyncs, kInLocks, kWays };
  Longs longs = make_zeros(words[0], kWays);
  const int origin = size - 1;
  for (long way = 0; way < kWays; ++way) {
    const long value = way + 1;
    const int by_message = way == kInRecv || way == kInProbes;
    for (int target = 0; rank == origin && target < origin; ++target) {
      MPI_Win_lock(way == kInSyncs ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, longs.win);
      MPI_Put(&value, 1, MPI_LONG, target, place_of(&longs, target, way), 1, MPI_LONG, longs.win);
      MPI_Win_unlock(target, longs.win);
      if (by_message) MPI_Send(NULL, 0, MPI_INT, target, 0, MPI_COMM_WORLD);
    }
    if (way == kInBarrier) MPI_Barrier(MPI_COMM_WORLD);
    if (rank == origin) continue;
    for (int found = way != kInProbes; !found;)
      MPI_Iprobe(origin, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (by_message) MPI_Recv(NULL, 0, MPI_INT, origin, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (way == kInSyncs) {
      MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, longs.win);
      while (((volatile long*)longs.memory)[way] == 0) MPI_Win_sync(longs.win);
      MPI_Win_unlock(rank, longs.win);
    }
    while (way == kInLocks && own(&longs, way) == 0) continue;
    CHECK(own(&longs, way) == value);
  }
  free_longs(&longs);
}

/* words: FLAVOUR COUNT. One epoch of that many single puts, one of as many gets, and one of requests. */
void many_accesses(char** words) {
  const int count = atoi(words[1]);
  Longs longs = make_zeros(words[0], count);
  long* values = malloc(sizeof(long) * count);
  MPI_Win_fence(0, longs.win);
  for (int i = 0; i < count; ++i) {
    const int target = (rank + i) % size;
    values[i] = (long)i * size + target;
    MPI_Put(&values[i], 1, MPI_LONG, target, place_of(&longs, target, i), 1, MPI_LONG, longs.win);
  }
  MPI_Win_fence(0, longs.win);
  for (int i = 0; i < count; ++i) {
    const int target = (rank + i + 1) % size;
    MPI_Get(&values[i], 1, MPI_LONG, target, place_of(&longs, target, i), 1, MPI_LONG, longs.win);
  }
  MPI_Win_fence(0, longs.win);
  for (int i = 0; i < count; ++i) CHECK(values[i] == (long)i * size + (rank + i + 1) % size);

  enum { kRequests = 50 };
  MPI_Request requests[kRequests];
  MPI_Status statuses[kRequests];
  const int next = (rank + 1) % size;
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, longs.win);
  for (int i = 0; i < kRequests; ++i) {
    MPI_Rget(&values[i], 1, MPI_LONG, next, place_of(&longs, next, i), 1, MPI_LONG, longs.win, &requests[i]);
  }
  MPI_Waitall(kRequests, requests, statuses);
  for (int i = 0; i < kRequests; ++i) CHECK(values[i] == (long)i * size + next);
  MPI_Win_unlock(next, longs.win);
  free(values);
  free_longs(&longs);
}

/* words: FLAVOUR ROUNDS. Rank 0 adds a MiB to rank 1's window that often in one epoch, and fetches it as
 * often. */
void long_epochs(char** words) {
  enum { kCount = 1 << 17 };
  const int rounds = atoi(words[1]);
  Longs longs = make_zeros(words[0], kCount);
  long* data = calloc(kCount, sizeof(long));
  const MPI_Aint at = place_of(&longs, 1, 0);
  data[kCount - 1] = 1;
  for (int fetching = 0; rank == 0 && fetching < 2; ++fetching) {
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, longs.win);
    for (int round = 0; round < rounds; ++round) {
      fetching ? MPI_Get(data, kCount, MPI_LONG, 1, at, kCount, MPI_LONG, longs.win)
               : MPI_Accumulate(data, kCount, MPI_LONG, 1, at, kCount, MPI_LONG, MPI_SUM, longs.win);
    }
    MPI_Win_unlock(1, longs.win);
  }
  CHECK(rank != 0 || data[kCount - 1] == rounds);
  free(data);
  free_longs(&longs);
}

enum { kThreads = 3, kThreadRounds = 20 };

static void* count_up(void* argument) {
  const Longs* longs = argument;
  const long one = 1;
  const int target = (rank + 1) % size;
  long last = -1;
  for (int round = 0; round < kThreadRounds; ++round) {
    long seen = -1;
    MPI_Fetch_and_op(&one, &seen, MPI_LONG, target, place_of(longs, target, 0), MPI_SUM, longs->win);
    MPI_Win_flush(target, longs->win);
    CHECK(seen > last);
    last = seen;
  }
  return NULL;
}

/* words: FLAVOUR. Threads share an epoch. */
void threads(char** words) {
  Longs longs = make_zeros(words[0], 1);
  pthread_t workers[kThreads];
  MPI_Win_lock_all(0, longs.win);
  for (int i = 0; i < kThreads; ++i) pthread_create(&workers[i], NULL, count_up, &longs);
  for (int i = 0; i < kThreads; ++i) pthread_join(workers[i], NULL);
  MPI_Win_unlock_all(longs.win);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(own(&longs, 0) == kThreads * kThreadRounds);
  free_longs(&longs);
}

/* words: FLAVOUR MIB. Rank 0 fills everyone's untouched window and reads it back, while they wait in a
 * barrier. */
void fill_others(char** words) {
  enum { kPiece = 1 << 17 };
  const long pieces = atoi(words[1]);
  Longs longs = make_longs(words[0], pieces * kPiece);
  long* piece = malloc(kPiece * sizeof(long));
  for (int reading = 0; rank == 0 && reading < 2; ++reading) {
    for (long n = 0; n < pieces * size; ++n) {
      const int target = (int)(n / pieces);
      const MPI_Aint at = place_of(&longs, target, n % pieces * kPiece);
      for (long i = 0; i < kPiece; i += 256) piece[i] = reading ? 0 : n + i;
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, longs.win);
      reading ? MPI_Get(piece, kPiece, MPI_LONG, target, at, kPiece, MPI_LONG, longs.win)
              : MPI_Put(piece, kPiece, MPI_LONG, target, at, kPiece, MPI_LONG, longs.win);
      MPI_Win_unlock(target, longs.win);
      for (long i = 0; i < kPiece; i += 256) CHECK(piece[i] == n + i);
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);
  for (long n = 0; n < pieces; ++n) CHECK(own(&longs, n * kPiece + 256) == rank * pieces + n + 256);
  free(piece);
  free_longs(&longs);
}

/* words: FLAVOUR COUNT. That many windows live at once. */
void many_windows(char** words) {
  const int count = atoi(words[1]);
  Longs* all = malloc(count * sizeof(Longs));
  for (int i = 0; i < count; ++i) *(all[i] = make_longs(words[0], 1)).memory = i;
  for (int i = 0; i < count; ++i) {
    CHECK(own(&all[i], 0) == i);
    free_longs(&all[i]);
  }
  free(all);
}

/* Only odd ranks have memory in a shared window that may have gaps. */
void empty_parts(char** words) {
  (void)words;
  MPI_Info info = MPI_INFO_NULL;
  MPI_Win win = MPI_WIN_NULL;
  long* base = NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "alloc_shared_noncontig", "true");
  MPI_Win_allocate_shared(rank % 2 * 8, 8, info, MPI_COMM_WORLD, &base, &win);
  if (rank % 2 != 0) *base = rank;
  MPI_Win_fence(0, win);
  for (int other = 0; other <= size; ++other) {
    const int owner = other < size ? other : 1;
    MPI_Aint bytes = -1;
    int unit = 0;
    MPI_Win_shared_query(win, other < size ? other : MPI_PROC_NULL, &bytes, &unit, &base);
    CHECK(owner % 2 == 0 ? bytes == 0 && base == NULL : bytes == 8 && *base == owner);
  }
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

/* words: MIB. Each rank stores to its part of a shared window, and then loads from the next rank's. */
void shared_table(char** words) {
  const long count = (long)atoi(words[0]) << 17;
  Longs longs = make_longs("shared", count);
  for (long i = 0; i < count; i += 256) longs.memory[i] = rank + i;
  MPI_Win_fence(0, longs.win);
  const int next = (rank + 1) % size;
  long* theirs = NULL;
  MPI_Aint bytes = 0;
  int unit = 0;
  MPI_Win_shared_query(longs.win, next, &bytes, &unit, &theirs);
  CHECK(bytes == count * unit && theirs - longs.memory == (next - rank) * count);
  for (long i = 0; i < count; i += 256) CHECK(theirs[i] == next + i);
  free_longs(&longs);
}
