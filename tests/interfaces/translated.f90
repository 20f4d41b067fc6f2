! Prints the outcome of the arguments that Fortran passes in a way of its own. It needs two ranks.
subroutine on_copy(comm, key, state, value, copy, flag, error)
  implicit none
  include 'mpif.h'
  integer :: comm, key, error
  integer(MPI_ADDRESS_KIND) :: state, value, copy
  logical :: flag
  copy = value + state
  flag = comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID
  error = MPI_SUCCESS
end subroutine

subroutine on_error(comm, code)
  implicit none
  include 'mpif.h'
  integer :: comm, code
  print *, 'handler', comm == MPI_COMM_WORLD, code == MPI_ERR_ROOT
end subroutine

subroutine on_query(state, status, error)
  implicit none
  include 'mpif.h'
  integer(MPI_ADDRESS_KIND) :: state
  integer :: status(MPI_STATUS_SIZE), error
  status(MPI_TAG) = int(state)
  call MPI_Status_set_elements(status, MPI_INTEGER, 3, error)
end subroutine

subroutine on_free(state, error)
  implicit none
  include 'mpif.h'
  integer(MPI_ADDRESS_KIND) :: state
  integer :: error
  state = state + 1
  error = MPI_SUCCESS
end subroutine

program translated
  implicit none
  include 'mpif.h'
  external :: on_copy, on_error, on_query, on_free
  integer :: rank, error, key, copy, info, length, which, absolute, handler, total(2), requests(2)
  integer :: status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2), indices(2)
  integer, volatile :: far
  integer(MPI_ADDRESS_KIND), volatile :: state
  integer(MPI_ADDRESS_KIND) :: value, address(1)
  logical :: flag
  character(12) :: text

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  total = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  far = 70 + rank
  call MPI_Get_address(far, address(1), error)
  call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, error)
  call MPI_Type_commit(absolute, error)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, error)
  print *, 'buffers', total, far

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(total, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(2), error)
  call MPI_Send([rank, rank], 1, MPI_INTEGER, 1 - rank, 8, MPI_COMM_WORLD, error)
  call MPI_Waitany(2, requests, which, status, error)
  call MPI_Get_count(status, MPI_INTEGER, length, error)
  print *, 'status', which, status(MPI_SOURCE), status(MPI_TAG), length, requests

  state = 40
  call MPI_Grequest_start(on_query, on_free, on_free, state, requests(2), error)
  call MPI_Grequest_complete(requests(2), error)
  call MPI_Waitsome(2, requests, length, indices, statuses, error)
  print *, 'request', length, indices(1), state

  call MPI_Info_create(info, error)
  call MPI_Info_set(info, '  a key ', ' its value  ', error)
  call MPI_Info_get(info, 'a key', 12, text, flag, error)
  print *, 'text [', text, ']', flag
  call MPI_Comm_get_name(MPI_COMM_SELF, text, length, error)
  print *, 'text [', text, ']'

  call MPI_Comm_create_keyval(on_copy, MPI_COMM_NULL_DELETE_FN, key, state, error)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 2_MPI_ADDRESS_KIND**40, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
  call MPI_Comm_get_attr(copy, key, value, flag, error)
  print *, 'attribute', value, flag
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_HOST, value, flag, error)
  print *, 'host', value == MPI_PROC_NULL

  call MPI_Comm_create_errhandler(on_error, handler, error)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, error)
  call MPI_Bcast(far, 1, MPI_INTEGER, 9, MPI_COMM_WORLD, error)
  print *, 'error', error, MPI_Wtime() >= 0
  call MPI_Finalize(error)
end program
