/* steps COUNT: that many supersteps, in each of which a rank trades with both neighbours and joins a sum. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int left = (rank + size - 1) % size;
  const int right = (rank + 1) % size;
  double value = rank;
  for (long step = argc > 1 ? strtol(argv[1], NULL, 10) : 0; step > 0; --step) {
    double edges[2];
    MPI_Request sends[2];
    double sum = 0;
    MPI_Isend(&value, 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &sends[0]);
    MPI_Isend(&value, 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &sends[1]);
    MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int side = 0; side < 2; ++side) {
      MPI_Recv(&edges[side], 1, MPI_DOUBLE, side == 0 ? right : left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Wait(&sends[side], MPI_STATUS_IGNORE);
    }
    value = (edges[0] + edges[1] + sum / size) / 3;
  }
  return MPI_Finalize();
}
