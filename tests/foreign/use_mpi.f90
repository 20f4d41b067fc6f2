! Sweeps an allocatable of 32 MiB through the module mpi, with an operation and an attribute of its own.
module callbacks
  implicit none
contains
  subroutine append_digit(left, right, count, datatype)
    integer :: count, datatype
    integer :: left(count), right(count)
    right = left * 10**floor(log10(real(right)) + 1) + right
  end subroutine
end module

program use_mpi
  use mpi
  use callbacks
  implicit none
  integer(8), allocatable :: grid(:)
  integer(8) :: total
  integer(MPI_ADDRESS_KIND) :: state = 0, value
  integer :: rank, ranks, sweep, i, op, digits, key, copy, edge, requests(2), error
  logical :: found

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  allocate (grid(4194304))
  grid = 0
  do sweep = 1, 3
    call MPI_Irecv(edge, 1, MPI_INTEGER, MPI_ANY_SOURCE, sweep, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), sweep, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    do i = 1, size(grid)
      grid(i) = grid(i) + mod(i, 5) * edge
    end do
    call MPI_Allreduce(sum(grid), total, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD, error)
  end do

  call MPI_Op_create(append_digit, .false., op, error)
  call MPI_Reduce(rank + 1, digits, 1, MPI_INTEGER, op, 0, MPI_COMM_WORLD, error)
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, state, error)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 42_MPI_ADDRESS_KIND, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_get_attr(copy, key, value, found, error)
  if (rank == 0) print '(3(i0, 1x), l1)', total, digits, value, found
  call MPI_Finalize(error)
end program
