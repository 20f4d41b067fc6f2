! Each rank has 32 MiB on its stack, when built with -fstack-arrays.
program automatic_array
  use mpi
  implicit none
  integer :: error, rank
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call sweep(8 * 1024 * 1024 + rank)
  call MPI_Finalize(error)
  if (rank == 0) print '(a)', 'ok'
contains
  subroutine sweep(count)
    integer, intent(in) :: count
    integer, volatile :: values(count)
    integer :: round
    do round = 1, 2
      values = rank + round
      call MPI_Barrier(MPI_COMM_WORLD, error)
      if (any(values /= rank + round)) error stop 'lost data'
    end do
  end subroutine
end program
