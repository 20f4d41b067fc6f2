/* The calls of MPI 4.1 and 5.0, and MPI_T. It is built for the standard ABI, and checks itself. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static void buffers(MPI_Comm comm) {
  static char room[MPI_BSEND_OVERHEAD + 8];
  static int large[1000];
  void* address = NULL;
  int size = -1;
  MPI_Request request;
  EXPECT(MPI_Bsend(large, 1, MPI_INT, 0, 0, comm) != MPI_SUCCESS);
  MPI_Comm_attach_buffer(comm, room, sizeof room);
  EXPECT(MPI_Bsend(large, 1, MPI_INT, 0, 0, comm) == MPI_SUCCESS);
  EXPECT(MPI_Bsend(large, 1000, MPI_INT, 0, 0, comm) != MPI_SUCCESS);
  MPI_Recv(large, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Comm_iflush_buffer(comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_detach_buffer(comm, (void*)&address, &size);
  EXPECT(address == room && size == sizeof room && request == MPI_REQUEST_NULL);

  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  EXPECT(MPI_Bsend(large, 1000, MPI_INT, 0, 0, comm) == MPI_SUCCESS);
  MPI_Recv(large, 1000, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Buffer_flush();
  MPI_Buffer_detach((void*)&address, &size);
  EXPECT(address == MPI_BUFFER_AUTOMATIC);
}

static void requests(MPI_Comm comm) {
  int values[2] = {0, 0};
  int flag = 1;
  int found[2] = {-1, -1};
  MPI_Request both[2];
  MPI_Status statuses[2];
  for (int tag = 0; tag < 2; ++tag) MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, comm, &both[tag]);
  MPI_Send(&flag, 1, MPI_INT, 0, 1, comm);
  for (flag = 0; !flag;) MPI_Request_get_status_any(2, both, found, &flag, statuses);
  EXPECT(found[0] == 1 && statuses[0].MPI_TAG == 1 && values[1] == 1 && both[1] != MPI_REQUEST_NULL);
  MPI_Request_get_status_all(2, both, &flag, statuses);
  EXPECT(!flag);
  MPI_Request_get_status_some(2, both, &flag, found, statuses);
  EXPECT(flag == 1 && found[0] == 1);
  MPI_Send(&flag, 1, MPI_INT, 0, 0, comm);
  MPI_Waitall(2, both, statuses);

  MPI_Status_set_source(&statuses[1], MPI_PROC_NULL);
  MPI_Status_get_tag(&statuses[1], &flag);
  EXPECT(flag == 1 && statuses[1].MPI_SOURCE == MPI_PROC_NULL);

  MPI_Datatype pair;
  MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair);
  EXPECT(pair == MPI_DOUBLE_INT);
}

static void removing_errors(void) {
  int class = 0;
  int code = 0;
  MPI_Add_error_class(&class);
  MPI_Add_error_code(class, &code);
  MPI_Add_error_string(class, "a class");
  MPI_Add_error_string(code, "a code");
  EXPECT(MPI_Remove_error_code(code) != MPI_SUCCESS);
  EXPECT(MPI_Remove_error_string(code) == MPI_SUCCESS && MPI_Remove_error_code(code) == MPI_SUCCESS);
  EXPECT(MPI_Remove_error_class(class) != MPI_SUCCESS);
  EXPECT(MPI_Remove_error_string(class) == MPI_SUCCESS && MPI_Remove_error_class(class) == MPI_SUCCESS);
}

/* Each sized type that exists is the match of its size. */
static void sized_types(void) {
  const int classes[] = {MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL, MPI_TYPECLASS_COMPLEX};
  const MPI_Datatype types[][5] = {{MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16},
                                   {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16, MPI_REAL16},
                                   {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32, MPI_COMPLEX32}};
  for (int i = 0; i < 15; ++i) {
    int size = 0;
    MPI_Datatype match = MPI_DATATYPE_NULL;
    if (MPI_Type_size(types[i / 5][i % 5], &size) != MPI_SUCCESS) continue;
    EXPECT(MPI_Type_match_size(classes[i / 5], size, &match) == MPI_SUCCESS && match == types[i / 5][i % 5]);
  }
}

static unsigned long long read_control(const char* name) {
  int index = 0;
  int count = 0;
  unsigned long long value = 0;
  MPI_T_cvar_handle handle;
  EXPECT(MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS);
  MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
  EXPECT(MPI_T_cvar_write(handle, &value) == MPI_T_ERR_CVAR_SET_NEVER);
  MPI_T_cvar_read(handle, &value);
  MPI_T_cvar_handle_free(&handle);
  return value;
}

static void own_variables(void) {
  EXPECT(read_control("bdmpi_slaves") == 3 && read_control("bdmpi_slots") == 1);

  int index = 0;
  int count = 0;
  int length = 6;
  int its_class = 0;
  char name[6];
  MPI_Datatype type;
  MPI_T_pvar_session session;
  MPI_T_pvar_handle handle;
  EXPECT(MPI_T_pvar_get_index("bdmpi_turns", MPI_T_PVAR_CLASS_LEVEL, &index) == MPI_T_ERR_INVALID_NAME);
  MPI_T_pvar_get_index("bdmpi_turns", MPI_T_PVAR_CLASS_COUNTER, &index);
  MPI_T_pvar_get_info(index, name, &length, NULL, &its_class, &type, NULL, NULL, NULL, NULL, NULL, NULL,
                      NULL);
  EXPECT(strcmp(name, "bdmpi") == 0 && its_class == MPI_T_PVAR_CLASS_COUNTER &&
         type == MPI_UNSIGNED_LONG_LONG);
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
  EXPECT(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES) == MPI_SUCCESS);
  EXPECT(MPI_T_pvar_stop(session, handle) == MPI_T_ERR_PVAR_NO_STARTSTOP);

  /* With one slot, two ranks of three must give way in each barrier. */
  unsigned long long turns = 0;
  for (int i = 0; i < 30; ++i) MPI_Barrier(MPI_COMM_WORLD);
  MPI_T_pvar_read(session, handle, &turns);
  MPI_Allreduce(MPI_IN_PLACE, &turns, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(turns >= 60);
  MPI_T_pvar_session_free(&session);
  EXPECT(MPI_T_pvar_read(session, handle, &turns) == MPI_T_ERR_INVALID_SESSION);
}

/* With an argument, it also checks the variables that BDMPI has for three ranks and one slot. */
int main(int argc, char** argv) {
  int number = 0;
  EXPECT(MPI_T_cvar_get_num(&number) == MPI_T_ERR_NOT_INITIALIZED);
  EXPECT(MPI_T_init_thread(MPI_THREAD_SINGLE, &number) == MPI_SUCCESS);
  EXPECT(MPI_T_cvar_get_index("no such variable", &number) == MPI_T_ERR_INVALID_NAME);
  MPI_Init(&argc, &argv);
  MPI_Comm own;
  MPI_Comm_dup(MPI_COMM_SELF, &own);
  MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
  buffers(own);
  requests(own);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  removing_errors();
  sized_types();
  if (argc > 1) own_variables();
  MPI_T_finalize();
  puts("passed");
  return MPI_Finalize();
}
