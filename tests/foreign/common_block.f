c     Sweeps a COMMON block of 32 MiB through mpif.h, and prints a sum.
      program common_block
      implicit none
      include 'mpif.h'
      integer n
      parameter (n = 4194304)
      integer*8 grid(n), total
      common /field/ grid
      integer rank, ranks, i, sweep, edge, error
      integer status(MPI_STATUS_SIZE)

      call MPI_INIT(error)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, error)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, ranks, error)
      total = 0
      do sweep = 1, 3
        call MPI_SENDRECV(rank, 1, MPI_INTEGER, mod(rank + 1, ranks),
     &    sweep, edge, 1, MPI_INTEGER, MPI_ANY_SOURCE, sweep,
     &    MPI_COMM_WORLD, status, error)
        if (status(MPI_SOURCE) .ne. edge) stop 3
        do i = 1, n
          grid(i) = grid(i) + mod(i, 7) + edge
          total = total + grid(i)
        end do
        call MPI_ALLREDUCE(MPI_IN_PLACE, total, 1, MPI_INTEGER8,
     &    MPI_SUM, MPI_COMM_WORLD, error)
      end do
      if (rank .eq. 0) write (*, '(i0)') total
      call MPI_FINALIZE(error)
      end
