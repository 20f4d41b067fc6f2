! Passes array sections, and puts into a window over an allocatable of 32 MiB, through the module mpi_f08.
program use_mpi_f08
  use mpi_f08
  implicit none
  integer(8), allocatable, asynchronous :: grid(:, :)
  integer(8) :: total, mark
  integer :: rank, ranks, sweep, next, count
  type(MPI_Status) :: status
  type(MPI_Win) :: win

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  next = mod(rank + 1, ranks)
  allocate (grid(2048, 2048))
  grid = rank
  call MPI_Win_create(grid, size(grid, kind=MPI_ADDRESS_KIND) * 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, win)
  do sweep = 1, 3
    call MPI_Sendrecv(grid(2, :), 2048, MPI_INTEGER8, next, 0, grid(1, :), 2048, MPI_INTEGER8, MPI_ANY_SOURCE, 0, &
                      MPI_COMM_WORLD, status)
    call MPI_Get_count(status, MPI_INTEGER8, count)
    grid = grid * 2 + status%MPI_SOURCE + count
    mark = 1000 * sweep
    call MPI_Win_fence(0, win)
    call MPI_Put(mark, 1, MPI_INTEGER8, next, int(sweep * 1000000, MPI_ADDRESS_KIND), 1, MPI_INTEGER8, win)
    call MPI_Win_fence(0, win)
  end do
  call MPI_Win_free(win)
  total = sum(grid) + (rank + 1) * sum(grid(1, :))
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(i0)', total
  call MPI_Finalize()
end program
