/* The calls that MPICH gained between 4.0 and 5.0. Its Fortran library refers to them all, and may be bound
   at load, so it needs them to exist. They have a library to themselves so that probes.cpp can tell them
   from the calls that work. */
int MPII_Refuse_call(const char* name);

#define REFUSE(name)                                    \
  int P##name(void) { return MPII_Refuse_call(#name); } \
  __attribute__((weak, alias("P" #name))) int name(void);

REFUSE(MPIX_Allreduce_enqueue)
REFUSE(MPIX_Allreduce_enqueue_c)
REFUSE(MPIX_Comm_get_failed)
REFUSE(MPIX_Comm_get_stream)
REFUSE(MPIX_Comm_test_threadcomm)
REFUSE(MPIX_Info_set_hex)
REFUSE(MPIX_Irecv_enqueue)
REFUSE(MPIX_Irecv_enqueue_c)
REFUSE(MPIX_Isend_enqueue)
REFUSE(MPIX_Isend_enqueue_c)
REFUSE(MPIX_Recv_enqueue)
REFUSE(MPIX_Recv_enqueue_c)
REFUSE(MPIX_Request_is_complete)
REFUSE(MPIX_Send_enqueue)
REFUSE(MPIX_Send_enqueue_c)
REFUSE(MPIX_Start_progress_thread)
REFUSE(MPIX_Stop_progress_thread)
REFUSE(MPIX_Stream_comm_create)
REFUSE(MPIX_Stream_comm_create_multiplex)
REFUSE(MPIX_Stream_create)
REFUSE(MPIX_Stream_free)
REFUSE(MPIX_Stream_irecv)
REFUSE(MPIX_Stream_irecv_c)
REFUSE(MPIX_Stream_isend)
REFUSE(MPIX_Stream_isend_c)
REFUSE(MPIX_Stream_progress)
REFUSE(MPIX_Stream_recv)
REFUSE(MPIX_Stream_recv_c)
REFUSE(MPIX_Stream_send)
REFUSE(MPIX_Stream_send_c)
REFUSE(MPIX_Threadcomm_finish)
REFUSE(MPIX_Threadcomm_free)
REFUSE(MPIX_Threadcomm_init)
REFUSE(MPIX_Threadcomm_start)
REFUSE(MPIX_Wait_enqueue)
REFUSE(MPIX_Waitall_enqueue)
REFUSE(MPI_Abi_get_fortran_booleans)
REFUSE(MPI_Abi_get_fortran_info)
REFUSE(MPI_Abi_get_info)
REFUSE(MPI_Abi_set_fortran_booleans)
REFUSE(MPI_Abi_set_fortran_info)
REFUSE(MPI_Buffer_flush)
REFUSE(MPI_Buffer_iflush)
REFUSE(MPI_Comm_attach_buffer)
REFUSE(MPI_Comm_attach_buffer_c)
REFUSE(MPI_Comm_detach_buffer)
REFUSE(MPI_Comm_detach_buffer_c)
REFUSE(MPI_Comm_flush_buffer)
REFUSE(MPI_Comm_iflush_buffer)
REFUSE(MPI_Get_hw_resource_info)
REFUSE(MPI_Remove_error_class)
REFUSE(MPI_Remove_error_code)
REFUSE(MPI_Remove_error_string)
REFUSE(MPI_Request_get_status_all)
REFUSE(MPI_Request_get_status_any)
REFUSE(MPI_Request_get_status_some)
REFUSE(MPI_Session_attach_buffer)
REFUSE(MPI_Session_attach_buffer_c)
REFUSE(MPI_Session_detach_buffer)
REFUSE(MPI_Session_detach_buffer_c)
REFUSE(MPI_Session_flush_buffer)
REFUSE(MPI_Session_iflush_buffer)
REFUSE(MPI_Status_get_error)
REFUSE(MPI_Status_get_source)
REFUSE(MPI_Status_get_tag)
REFUSE(MPI_Status_set_elements_c)
REFUSE(MPI_Status_set_error)
REFUSE(MPI_Status_set_source)
REFUSE(MPI_Status_set_tag)
REFUSE(MPI_Type_get_value_index)

/* Programs look this one up by name to learn which interface a library has, and treat an error as fatal.
   -1 says that it is not the standard one of MPI 5. */
int PMPI_Abi_get_version(int* major, int* minor) {
  *major = *minor = -1;
  return 0;
}
__attribute__((weak, alias("PMPI_Abi_get_version"))) int MPI_Abi_get_version(int* major, int* minor);
