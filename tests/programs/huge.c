// huge message|gather: moves more than 4 GiB in one message, or in a gather whose counts each fit an int. The
// senders repeat a small tile, so only the last rank needs the memory.
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An odd length, so that an offset which wraps at a power of two lands on other bytes.
enum { kTile = 1000003, kTilesInAll = 4302 };

static void fill(unsigned char* tile, int rank) {
  for (uint64_t i = 0; i < kTile; ++i)
    tile[i] = (unsigned char)((i + 1) * 0x9e3779b97f4a7c15U >> 56U) ^ (unsigned char)rank;
}

int main(int argc, char** argv) {
  static unsigned char tile[kTile];
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int gathers = argc == 2 && strcmp(argv[1], "gather") == 0;
  const int tiles = gathers ? kTilesInAll / size : kTilesInAll;
  const MPI_Count total = (MPI_Count)kTilesInAll * kTile;
  const int last = size - 1;

  MPI_Datatype repeated;
  MPI_Type_create_hvector(tiles, kTile, 0, MPI_BYTE, &repeated);
  MPI_Type_commit(&repeated);
  fill(tile, rank);
  unsigned char* all = rank == last ? malloc(total) : NULL;
  if (rank == last && all == NULL) return 3;

  MPI_Count received = total;
  if (gathers) {
    MPI_Gather(tile, 1, repeated, all, tiles * kTile, MPI_BYTE, last, MPI_COMM_WORLD);
  } else if (rank == 0) {
    MPI_Send(tile, 1, repeated, last, 0, MPI_COMM_WORLD);
  } else if (rank == last) {
    MPI_Status status;
    MPI_Recv_c(all, total, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &received);
  }

  if (rank == last) {
    int right = 0;
    for (int i = 0; i < kTilesInAll; ++i) {
      if (i % tiles == 0) fill(tile, i / tiles);
      right += memcmp(all + (size_t)i * kTile, tile, kTile) == 0;
    }
    printf("%lld bytes, %d tiles right\n", (long long)received, right);
  }
  free(all);
  MPI_Type_free(&repeated);
  return MPI_Finalize();
}
