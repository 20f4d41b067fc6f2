/* Erroneous calls, with the class and the words that BDMPI answers them with. */
#include <stdio.h>
#include <string.h>

#include "scenarios.h"

#define EXPECT(call, error_class, words) check(is_error(call, error_class, words), #call, __FILE__, __LINE__)

static int is_error(int code, int error_class, const char* words) {
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  int found = 0;
  MPI_Error_class(code, &found);
  MPI_Error_string(code, text, &length);
  if (found == error_class && strstr(text, words) != NULL) return 1;
  fprintf(stderr, "got class %d: %s\n", found, text);
  return 0;
}

static void bad_windows(void) {
  long value = 0;
  void* base = NULL;
  MPI_Win win = MPI_WIN_NULL;
  MPI_Comm world = MPI_COMM_WORLD;
  const MPI_Aint huge = rank == 0 ? (MPI_Aint)1 << 60 : 8;
  EXPECT(MPI_Win_fence(0, win), MPI_ERR_WIN, "win is MPI_WIN_NULL");
  EXPECT(MPI_Win_create(&value, -1, 1, MPI_INFO_NULL, world, &win), MPI_ERR_SIZE, "size is -1");
  EXPECT(MPI_Win_create(&value, 8, 0, MPI_INFO_NULL, world, &win), MPI_ERR_DISP, "disp_unit is 0");
  EXPECT(MPI_Win_allocate(huge, 1, MPI_INFO_NULL, world, &base, &win), MPI_ERR_NO_MEM, "rank 0");
  MPI_Comm node = MPI_COMM_NULL;
  int node_size = 0;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &node_size);
  MPI_Comm_free(&node);
  const int code = MPI_Win_allocate_shared(huge, 1, MPI_INFO_NULL, world, &base, &win);
  if (node_size < size) EXPECT(code, MPI_ERR_RMA_SHARED, "Comm_split_type");
  if (node_size == size) EXPECT(code, MPI_ERR_NO_MEM, rank == 0 ? "scratch folder" : "rank 0");
}

static void bad_accesses(MPI_Win win) {
  long values[5] = {0};
  double real = 0;
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  EXPECT(MPI_Put(values, 1, MPI_LONG, 1, 0, 1, MPI_LONG, win), MPI_ERR_RMA_SYNC, "rank 1 is not locked");
  EXPECT(MPI_Put(values, 1, MPI_LONG, size, 0, 1, MPI_LONG, win), MPI_ERR_RANK, "target_rank");
  EXPECT(MPI_Put(values, 1, MPI_LONG, 0, -1, 1, MPI_LONG, win), MPI_ERR_DISP, "target_disp is -1");
  EXPECT(MPI_Put(values, 2, MPI_LONG, 0, 3, 2, MPI_LONG, win), MPI_ERR_RMA_RANGE, "32 bytes of rank 0");
  EXPECT(MPI_Get(values, 1, MPI_LONG, 0, (MPI_Aint)1 << 61, 1, MPI_LONG, win), MPI_ERR_RMA_RANGE,
         "target_disp");
  EXPECT(MPI_Put(values, 2, MPI_LONG, 0, 0, 1, MPI_LONG, win), MPI_ERR_TRUNCATE, "origin_count");
  EXPECT(MPI_Get(values, 1, MPI_LONG, 0, 0, 2, MPI_LONG, win), MPI_ERR_TRUNCATE, "target_count");
  EXPECT(MPI_Accumulate(&real, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, MPI_BOR, win), MPI_ERR_OP, "MPI_BOR");
  EXPECT(MPI_Accumulate(values, 2, MPI_INT, 0, 0, 1, MPI_LONG, MPI_SUM, win), MPI_ERR_TYPE,
         "origin_datatype");
  EXPECT(MPI_Accumulate(&real, 1, MPI_DOUBLE, 0, 0, 1, MPI_LONG, MPI_SUM, win), MPI_ERR_TYPE,
         "origin_datatype");
  EXPECT(MPI_Compare_and_swap(&real, &real, values, MPI_DOUBLE, 0, 0, win), MPI_ERR_TYPE, "MPI_DOUBLE");
  EXPECT(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), MPI_ERR_RMA_SYNC, "locked already");
  EXPECT(MPI_Win_lock_all(0, win), MPI_ERR_RMA_SYNC, "no Win_unlock");
  EXPECT(MPI_Win_fence(0, win), MPI_ERR_RMA_SYNC, "no Win_unlock");
  EXPECT(MPI_Win_free(&win), MPI_ERR_RMA_SYNC, "no Win_unlock");
  MPI_Win_unlock(0, win);
}

void mistakes(char** words) {
  (void)words;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  bad_windows();
  Longs longs = make_longs("allocate", 4);
  const MPI_Win win = longs.win;
  long value = 0;
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  EXPECT(MPI_Put(&value, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win), MPI_ERR_RMA_SYNC, "no epoch is open");
  EXPECT(MPI_Win_unlock(0, win), MPI_ERR_RMA_SYNC, "not been locked");
  EXPECT(MPI_Win_unlock_all(win), MPI_ERR_RMA_SYNC, "Win_lock_all");
  EXPECT(MPI_Win_flush(0, win), MPI_ERR_RMA_SYNC, "no rank is locked");
  EXPECT(MPI_Win_complete(win), MPI_ERR_RMA_SYNC, "Win_start");
  EXPECT(MPI_Win_wait(win), MPI_ERR_RMA_SYNC, "Win_post");
  EXPECT(MPI_Win_lock(0, 0, 0, win), MPI_ERR_LOCKTYPE, "lock_type");
  EXPECT(MPI_Win_fence(1, win), MPI_ERR_ASSERT, "assert is 1");
  EXPECT(MPI_Win_attach(win, &value, 8), MPI_ERR_RMA_FLAVOR, "Win_create_dynamic");
  bad_accesses(win);
  free_longs(&longs);
}

/* Ends the job. */
void unattached(char** words) {
  (void)words;
  Longs longs = make_longs("dynamic", 4);
  const long value = 1;
  MPI_Win_fence(0, longs.win);
  if (rank == 0) MPI_Put(&value, 1, MPI_LONG, 1, place_of(&longs, 1, 4), 1, MPI_LONG, longs.win);
  MPI_Win_fence(0, longs.win);
  free_longs(&longs);
}
