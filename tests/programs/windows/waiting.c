/* An origin that writes, never flushes, and waits until its target has seen the writes. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD

enum { kBurst = 200, kFlag = kBurst, kReply, kCells };
enum { kInSyncs, kInOtherWindow, kInRecv, kInProbes, kInTests, kInBarrier, kWaysInMpi };
enum { kAfterPut = kWaysInMpi, kAfterData, kAfterPauses, kWays };

static const long kOne = 1;

static void add_one(const Longs* longs, int target, int index) {
  MPI_Accumulate(&kOne, 1, MPI_LONG, target, place_of(longs, target, index), 1, MPI_LONG, MPI_SUM,
                 longs->win);
}

static void put_one(const Longs* longs, int target, int index) {
  MPI_Put(&kOne, 1, MPI_LONG, target, place_of(longs, target, index), 1, MPI_LONG, longs->win);
}

static void watch(const Longs* longs, const volatile long* cell, long value) {
  while (*cell != value) MPI_Win_sync(longs->win);
}

static long writes_for(int way) { return way < kWaysInMpi ? kBurst : way == kAfterPauses ? 20 : 1; }

static void write_flag(const Longs* longs, int way, int target) {
  for (int i = 0; way == kAfterData && i < kBurst; ++i) put_one(longs, target, i);
  for (int i = 0; i < writes_for(way); ++i) {
    way == kAfterPut ? put_one(longs, target, kFlag) : add_one(longs, target, kFlag);
    if (way == kAfterPauses) usleep(1000);
  }
}

static void await_reply(const Longs* longs, const Longs* other, int way, const char* path) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (way == kInSyncs) watch(longs, &longs->memory[kReply], 1);
  if (way == kInOtherWindow) watch(other, other->memory, 1);
  for (int found = way != kInProbes; !found;) MPI_Iprobe(size - 1, 0, WORLD, &found, MPI_STATUS_IGNORE);
  if (way == kInRecv || way == kInProbes) MPI_Recv(NULL, 0, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
  if (way == kInTests) MPI_Irecv(NULL, 0, MPI_INT, size - 1, 0, WORLD, &request);
  while (request != MPI_REQUEST_NULL) MPI_Test(&request, &(int){0}, MPI_STATUS_IGNORE);
  while (way >= kWaysInMpi && unlink(path) != 0) usleep(1000);
}

static void reply(const Longs* longs, const Longs* other, int way, const char* path) {
  if (way == kInSyncs) add_one(longs, 0, kReply);
  if (way == kInOtherWindow) add_one(other, 0, 0);
  if (way == kInRecv || way == kInProbes || way == kInTests) MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
  if (way >= kWaysInMpi) CHECK(close(creat(path, 0600)) == 0);
}

/* words: FLAVOUR FOLDER. Rank 0 waits in each of several ways, the last ones outside MPI, and the last rank
 * watches. In a shared window it watches rank 1's memory, while rank 1 is in a barrier. */
void waiting_origins(char** words) {
  char path[4096];
  snprintf(path, sizeof path, "%s/seen", words[1]);
  Longs longs = make_longs(words[0], kCells);
  Longs other = make_longs(words[0], 1);
  const int target = longs.flavor == MPI_WIN_FLAVOR_SHARED ? 1 : size - 1;
  const long* flag = &longs.memory[kFlag] - (long)(size - 1 - target) * kCells;
  for (int way = 0; way < kWays; ++way) {
    longs.memory[kFlag] = longs.memory[kReply] = *other.memory = 0;
    MPI_Win_lock_all(0, other.win);
    MPI_Win_lock_all(way % 2 == 0 ? 0 : MPI_MODE_NOCHECK, longs.win);
    MPI_Barrier(WORLD);
    if (rank == 0) {
      write_flag(&longs, way, target);
      await_reply(&longs, &other, way, path);
    } else if (rank == size - 1) {
      watch(&longs, flag, writes_for(way));
      reply(&longs, &other, way, path);
    }
    MPI_Barrier(WORLD);
    MPI_Win_unlock_all(longs.win);
    MPI_Win_unlock_all(other.win);
    MPI_Barrier(WORLD);
  }
  free_longs(&other);
  free_longs(&longs);
}
