/* Prints the outcome of every kind of argument that an interface has its own form of. It is built for each
   MPI, whose own library gives the right lines. It needs three ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define SAY(format, ...) (printf("%d %s: " format "\n", rank, __func__, __VA_ARGS__), fflush(stdout))

static int rank;

static int class_of(int code) {
  int result = -1;
  MPI_Error_class(code, &result);
  return result;
}

static void statuses(void) {
  int value = rank;
  int count = -1;
  MPI_Status status;
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  SAY("%d %d %d", status.MPI_SOURCE, status.MPI_TAG, count);

  enum { kMany = 100 }; /* More than a converter keeps on the stack. */
  MPI_Request requests[2 * kMany];
  MPI_Status all[2 * kMany];
  int got[kMany];
  for (int i = 0; i < kMany; ++i) {
    MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[i]);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % 3, i, WORLD, &requests[kMany + i]);
  }
  MPI_Waitall(2 * kMany, requests, all);
  MPI_Get_count(&all[kMany - 1], MPI_BYTE, &count);
  SAY("%d %d %d %d", all[kMany - 1].MPI_SOURCE, all[kMany - 1].MPI_TAG, count,
      requests[kMany] == MPI_REQUEST_NULL);
  MPI_Barrier(WORLD);

  int flag = 0;
  MPI_Irecv(&value, 1, MPI_INT, 0, 999, WORLD, requests);
  MPI_Cancel(requests);
  status.MPI_ERROR = 12345;
  MPI_Wait(requests, &status);
  MPI_Test_cancelled(&status, &flag);
  MPI_Status_set_elements_x(&status, MPI_BYTE, (MPI_Count)5 << 32);
  MPI_Count large = 0;
  MPI_Get_elements_x(&status, MPI_BYTE, &large);
  SAY("%d %d %lld", flag, status.MPI_ERROR, (long long)large);

  MPI_Message message;
  MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
  flag = message == MPI_MESSAGE_NO_PROC;
  MPI_Mrecv(NULL, 0, MPI_INT, &message, MPI_STATUS_IGNORE);
  SAY("%d %d", flag, message == MPI_MESSAGE_NULL);
}

static void collectives(void) {
  int values[3] = {rank, rank + 10, rank + 20};
  const int counts[3] = {1, 1, 1};
  const int offsets[3] = {0, 4, 8};
  const MPI_Datatype types[3] = {MPI_INT, MPI_UNSIGNED, MPI_INT32_T};
  const MPI_Datatype own[3] = {types[rank], types[rank], types[rank]};
  int received[3];
  MPI_Alltoallw(values, counts, offsets, types, received, counts, offsets, own, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INT, MPI_SUM, WORLD);
  SAY("%d %d %d", received[2], values[0], values[2]);

  /* Only the root's datatype for receiving means anything. */
  MPI_Datatype rubbish = MPI_DATATYPE_NULL;
#ifdef OPEN_MPI
  rubbish = (MPI_Datatype)0x5858585858585858;
#endif
  MPI_Gather(&rank, 1, MPI_INT, received, 1, rank == 1 ? MPI_INT : rubbish, 1, WORLD);
  if (rank == 1) SAY("%d", received[2]);

  MPI_Comm side;
  MPI_Comm across;
  MPI_Comm_split(WORLD, rank == 2, 0, &side);
  MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 5, &across);
  int value = 40 + rank;
  MPI_Bcast(&value, 1, MPI_INT, rank == 2 ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, across);
  MPI_Comm_free(&across);
  SAY("%d %d", value, across == MPI_COMM_NULL);
}

static void topologies(void) {
  MPI_Comm line;
  MPI_Comm node;
  int kind = 0;
  int ends[2];
  int comparison = -1;
  MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
  MPI_Topo_test(line, &kind);
  MPI_Cart_shift(line, 0, 1, &ends[0], &ends[1]);
  MPI_Comm_compare(line, WORLD, &comparison);
  MPI_Comm_split_type(MPI_COMM_SELF, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  SAY("%d %d %d %d %d", kind, ends[0], ends[1], comparison, node != MPI_COMM_NULL);

  MPI_Comm ring;
  int weighted = 1;
  int from = -1;
  MPI_Dist_graph_create_adjacent(WORLD, 1, (int[]){(rank + 2) % 3}, MPI_UNWEIGHTED, 1,
                                 (int[]){(rank + 1) % 3}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &ring);
  MPI_Dist_graph_neighbors_count(ring, &ends[0], &ends[1], &weighted);
  MPI_Neighbor_alltoallw(&rank, (int[]){1}, (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_INT}, &from, (int[]){1},
                         (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_INT}, ring);
  SAY("%d %d", weighted, from);

  MPI_Group all;
  MPI_Group none;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_difference(all, all, &none);
  MPI_Group_translate_ranks(all, 2, (int[]){MPI_PROC_NULL, 1}, all, ends);
  SAY("%d %d %d", none == MPI_GROUP_EMPTY, ends[0], ends[1]);
}

static void datatypes(void) {
  const MPI_Datatype named[] = {
      MPI_CHAR, MPI_LONG_DOUBLE,      MPI_UINT16_T,           MPI_C_BOOL,   MPI_DOUBLE_INT, MPI_2INT,
      MPI_AINT, MPI_C_DOUBLE_COMPLEX, MPI_UNSIGNED_LONG_LONG, MPI_CXX_BOOL, MPI_PACKED};
  for (size_t i = 0; i < sizeof named / sizeof(MPI_Datatype); ++i) {
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    int size = 0;
    MPI_Type_get_name(named[i], name, &length);
    MPI_Type_size(named[i], &size);
    SAY("%s %d %d", name, length, size);
  }

  MPI_Datatype array;
  MPI_Datatype inner;
  int sizes[3];
  int combiner = 0;
  int integers[12];
  MPI_Aint no_address = 0;
  MPI_Type_create_darray(3, rank, 2, (int[]){6, 4}, (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE},
                         (int[]){2, MPI_DISTRIBUTE_DFLT_DARG}, (int[]){3, 1}, MPI_ORDER_FORTRAN, MPI_DOUBLE,
                         &array);
  MPI_Type_get_envelope(array, &sizes[0], &sizes[1], &sizes[2], &combiner);
  MPI_Type_get_contents(array, 12, 0, 1, integers, &no_address, &inner);
  SAY("%d %d %d %d %d %d %d", combiner, integers[5], integers[6], integers[7], integers[8], integers[11],
      inner == MPI_DOUBLE);
  MPI_Type_free(&array);

  /* The byte after the longest name must be left alone. */
  char name[MPI_MAX_OBJECT_NAME + 1];
  int length = 0;
  char longest[300];
  memset(longest, 'n', sizeof longest - 1);
  longest[sizeof longest - 1] = '\0';
  name[MPI_MAX_OBJECT_NAME] = '!';
  MPI_Comm own;
  MPI_Comm_dup(MPI_COMM_SELF, &own);
  MPI_Comm_set_name(own, longest);
  MPI_Comm_get_name(own, name, &length);
  SAY("%d %d %c", length, (int)strlen(name), name[MPI_MAX_OBJECT_NAME]);
}

static void append(void* in, void* inout, int* count, MPI_Datatype* type) {
  for (int i = 0; *type == MPI_INT && i < *count; ++i)
    ((int*)inout)[i] = ((int*)in)[i] * 2 + ((int*)inout)[i];
}

static int on_copy(MPI_Comm comm, int key, void* state, void* value, void* copy, int* flag) {
  SAY("%d %d %s", comm == WORLD, key != MPI_KEYVAL_INVALID, (char*)state);
  *(char**)copy = (char*)value + 1;
  *flag = 1;
  return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int key, void* value, void* state) {
  SAY("%d %d %s %s", comm == WORLD, key != MPI_KEYVAL_INVALID, (char*)value, (char*)state);
  return MPI_SUCCESS;
}

static void on_error(MPI_Comm* comm, int* code, ...) { SAY("%d %d", *comm == WORLD, class_of(*code)); }

static int on_query(void* state, MPI_Status* status) {
  status->MPI_SOURCE = MPI_ANY_SOURCE;
  status->MPI_TAG = *(int*)state;
  MPI_Status_set_cancelled(status, 0);
  return MPI_Status_set_elements(status, MPI_INT, 7);
}

static int on_free(void* state) { return *(int*)state = 0; }
static int on_cancel(void* state, int is_complete) { return state == NULL && is_complete; }

static void callbacks(void) {
  MPI_Op op;
  int pair[2] = {rank + 1, 0};
  MPI_Op_create(append, 0, &op);
  MPI_Reduce_local(&rank, pair, 1, MPI_INT, op);
  MPI_Op_free(&op);
  SAY("%d %d", pair[0], op == MPI_OP_NULL);

  int keys[3];
  MPI_Comm copy;
  MPI_Comm_create_keyval(on_copy, on_delete, &keys[0], "state");
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keys[1], NULL);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keys[2], NULL);
  for (int i = 0; i < 3; ++i) MPI_Comm_set_attr(WORLD, keys[i], "value");
  MPI_Comm_dup(WORLD, &copy);
  for (int i = 0; i < 3; ++i) {
    char* value = "none";
    int flag = 0;
    MPI_Comm_get_attr(copy, keys[i], (void*)&value, &flag);
    MPI_Comm_delete_attr(WORLD, keys[i]);
    MPI_Comm_free_keyval(&keys[i]);
    SAY("%s %d", flag ? value : "none", keys[i]);
  }
  MPI_Comm_free(&copy);

  int state = 17;
  int count = 0;
  MPI_Request request;
  MPI_Status status;
  MPI_Grequest_start(on_query, on_free, on_cancel, &state, &request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  SAY("%d %d %d %d", status.MPI_SOURCE, status.MPI_TAG, count, state);
}

static void errors(void) {
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(WORLD, &handler);
  SAY("%d", handler == MPI_ERRORS_ARE_FATAL);
  MPI_Comm_create_errhandler(on_error, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Errhandler_free(&handler);
  MPI_Bcast(&rank, 1, MPI_INT, 7, WORLD);
  MPI_Comm_call_errhandler(WORLD, MPI_ERR_NO_MEM);

  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  SAY("%d", class_of(MPI_Send(&rank, 1, MPI_INT, 7, 0, WORLD)));
  SAY("%d", class_of(MPI_Send(&rank, 1, MPI_DATATYPE_NULL, 0, 0, WORLD)));
  MPI_Request request;
  MPI_Status status;
  int small = 0;
  MPI_Irecv(&small, 1, MPI_INT, (rank + 2) % 3, 1, WORLD, &request);
  MPI_Send((int[]){1, 2}, 2, MPI_INT, (rank + 1) % 3, 1, WORLD);
  int done[2];
  const int code = MPI_Waitsome(1, &request, &done[0], &done[1], &status);
  SAY("%d %d", class_of(code), class_of(status.MPI_ERROR));

  int added_class = 0;
  int added = 0;
  int length = 0;
  int* last = NULL;
  char text[MPI_MAX_ERROR_STRING];
  MPI_Add_error_class(&added_class);
  MPI_Add_error_code(added_class, &added);
  MPI_Add_error_string(added, "our own");
  MPI_Error_string(added, text, &length);
  MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, (void*)&last, &length);
  SAY("%d %d %d %s", added_class > MPI_ERR_LASTCODE, class_of(added) == added_class, *last >= added_class,
      text);
}

static void windows_and_files(void) {
  MPI_Win window;
  int* memory = NULL;
  int* flavor = NULL;
  int flag = 0;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, (void*)&memory, &window);
  MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, (void*)&flavor, &flag);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
  MPI_Put(&rank, 1, MPI_INT, (rank + 1) % 3, 0, 1, MPI_INT, window);
  MPI_Put(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE, window);
  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, window);
  SAY("%d %d", *flavor, *memory);
  MPI_Win_unlock(rank, window);
  MPI_Win_free(&window);

  MPI_File file;
  int mode = 0;
  MPI_Offset end = 0;
  SAY("%d", class_of(MPI_File_open(WORLD, "missing", MPI_MODE_RDONLY, MPI_INFO_NULL, &file)));
  MPI_File_open(WORLD, "made", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                &file);
  MPI_File_get_amode(file, &mode);
  MPI_File_write_at_all(file, rank * 4, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_seek(file, -4, MPI_SEEK_END);
  MPI_File_get_position(file, &end);
  MPI_File_close(&file);
  SAY("%d %d %d", mode, (int)end, file == MPI_FILE_NULL);
}

static void as_integers(void) {
  MPI_Comm copy;
  MPI_Comm_dup(WORLD, &copy);
#ifdef MPI_ABI_VERSION
  int version[2];
  MPI_Abi_get_version(&version[0], &version[1]);
  SAY("%d %d %d %d", version[0], MPI_Comm_toint(WORLD), MPI_Type_toint(MPI_DOUBLE),
      MPI_Comm_fromint(MPI_Comm_toint(copy)) == copy);
#else
  SAY("%d %d %d %d", MPI_Op_c2f(MPI_MAXLOC), MPI_Comm_c2f(WORLD), MPI_Type_c2f(MPI_DOUBLE),
      MPI_Comm_f2c(MPI_Comm_c2f(copy)) == copy);
#endif
}

int main(int argc, char** argv) {
  int before[4];
  MPI_Initialized(&before[0]);
  MPI_Get_version(&before[1], &before[2]);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &before[3]);
  MPI_Comm_rank(WORLD, &rank);
  SAY("%d %d.%d %d", before[0], before[1], before[2], before[3] >= MPI_THREAD_SERIALIZED);
  statuses();
  collectives();
  topologies();
  datatypes();
  callbacks();
  windows_and_files();
  as_integers();
  errors();
  return MPI_Finalize();
}
