// A token goes once round a ring, and every rank adds its number to it.
//
//   bdmpicc -o ring ring.c && bdmpiexec -ns 100 ./ring
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);

  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;

  long token = 0;
  if (rank == 0) {
    // One call for both, because in a ring of one the token is sent to rank 0 itself.
    const long start = 0;
    MPI_Sendrecv(&start, 1, MPI_LONG, next, 0, &token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    printf("The token passed %d ranks and came back as %ld\n", size, token);
  } else {
    MPI_Recv(&token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    token += rank;
    MPI_Send(&token, 1, MPI_LONG, next, 0, MPI_COMM_WORLD);
  }

  MPI_Finalize();
  return 0;
}
