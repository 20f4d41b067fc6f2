/* The extensions that MPICH gained between 4.0 and 5.0. Its Fortran library refers to them all, and may be
   bound at load, so it needs them to exist. They have a library to themselves so that probes.cpp can tell
   them from the calls that work. */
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
