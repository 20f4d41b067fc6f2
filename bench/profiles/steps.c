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
    MPI_Sendrecv(&value, 1, MPI_DOUBLE, left, 0, &edges[0], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&value, 1, MPI_DOUBLE, right, 0, &edges[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    value = (edges[0] + edges[1]) / 2;
    MPI_Allreduce(MPI_IN_PLACE, edges, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
