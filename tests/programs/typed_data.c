/* Datatypes and files where MPICH is no oracle. Prints "passed", or ends the job at the first wrong value.
 * Usage: typed_data SCENARIO FILE */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPI 4.1 took these over under new names. */
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
#define MPIX_Delete_error_class MPI_Remove_error_class
#define MPIX_Delete_error_code MPI_Remove_error_code
#endif

#define WORLD MPI_COMM_WORLD
#define EXPECT(condition) expect(condition, #condition, __LINE__)

static int rank;
static int size;
static const char* path;

static void expect(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d, line %d: not %s\n", rank, line, condition);
  MPI_Abort(WORLD, 1);
}

static int class_of(int code) {
  int result = -1;
  MPI_Error_class(code, &result);
  return result;
}

static MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

/* `length` elements, repeated every `stride` bytes. */
static MPI_Datatype spaced(int length, MPI_Datatype element, MPI_Aint stride) {
  MPI_Datatype block = MPI_DATATYPE_NULL, type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(length, element, &block);
  MPI_Type_create_resized(block, 0, stride, &type);
  MPI_Type_free(&block);
  return committed(type);
}

static MPI_File open_scratch(MPI_Comm comm) {
  MPI_File file = MPI_FILE_NULL;
  EXPECT(MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                       &file) == MPI_SUCCESS);
  return file;
}

static void external32(void) {
  struct {
    long integer;
    long double real;
    short pair_value;
    int pair_index;
  } values = {-2, 1.5L, 0x102, 3}, back = {0, 0, 0, 0};
  static const unsigned char standard[] = {0xff, 0xff, 0xff, 0xfe, 0x3f, 0xff, 0x80, [20] = 1, 2, 0, 0, 0, 3};
  unsigned char packed[sizeof standard];
  MPI_Aint places[3], position = 0;
  MPI_Get_address(&values.integer, &places[0]);
  MPI_Get_address(&values.real, &places[1]);
  MPI_Get_address(&values.pair_value, &places[2]);
  MPI_Datatype absolute = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, places,
                         (MPI_Datatype[]){MPI_LONG, MPI_LONG_DOUBLE, MPI_SHORT_INT}, &absolute);
  MPI_Pack_external("external32", MPI_BOTTOM, 1, committed(absolute), packed, sizeof packed, &position);
  EXPECT(position == sizeof standard && memcmp(packed, standard, sizeof standard) == 0);
  values = back;
  position = 0;
  MPI_Unpack_external("external32", standard, sizeof standard, &position, MPI_BOTTOM, 1, absolute);
  EXPECT(values.integer == -2 && values.real == 1.5L && values.pair_value == 0x102 && values.pair_index == 3);

  MPI_Status status = {0};
  for (int elements = 0; elements < 10; ++elements) {
    int found = -1;
    MPI_Status_set_elements(&status, absolute, elements);
    MPI_Get_elements(&status, absolute, &found);
    EXPECT(found == elements);
  }

  /* A portable filetype shrinks with its longs. */
  MPI_File file = open_scratch(WORLD);
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Offset length = 0;
  MPI_Type_create_subarray(1, &size, (int[]){1}, &rank, MPI_ORDER_C, MPI_LONG, &column);
  MPI_File_set_view(file, 0, MPI_LONG, committed(column), "external32", MPI_INFO_NULL);
  MPI_File_write_all(file, (long[]){rank, -rank}, 2, MPI_LONG, MPI_STATUS_IGNORE);
  MPI_File_get_size(file, &length);
  EXPECT(length == 8 * size);
  long read[3] = {7, 7, 7};
  MPI_File_read_at(file, 0, read, 3, MPI_LONG, &status);
  EXPECT(read[0] == rank && read[1] == -rank && read[2] == 7);
  MPI_File_close(&file);
}

static void bad_input(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Datatype type = MPI_DATATYPE_NULL, outer = MPI_DATATYPE_NULL;
  int x[4] = {0}, position = 4;
  EXPECT(class_of(MPI_Type_contiguous_c(LONG_MAX / 2, MPI_INT, &type)) == MPI_ERR_ARG);
  EXPECT(class_of(MPI_Type_create_hvector(3, 1, LONG_MAX / 2, MPI_INT, &type)) == MPI_ERR_ARG);
  EXPECT(class_of(MPI_Type_create_subarray(1, (int[]){4}, (int[]){3}, (int[]){2}, MPI_ORDER_C, MPI_INT,
                                           &type)) == MPI_ERR_ARG);
  EXPECT(class_of(MPI_Unpack(x, 8, &position, x + 2, 2, MPI_INT, WORLD)) == MPI_ERR_TRUNCATE &&
         position == 4);
  MPI_Type_contiguous(2, MPI_INT, &type);
  MPI_Type_dup(type, &outer);
  MPI_Datatype stale = type;
  MPI_Type_free(&type);
  EXPECT(class_of(MPI_Type_free(&stale)) == MPI_ERR_TYPE);

  /* A collective that fails on one rank ends on all. */
  MPI_File file = open_scratch(WORLD);
  MPI_Type_indexed(2, (int[]){1, 1}, (int[]){5, rank == 1 ? 0 : 9}, MPI_INT, &type);
  EXPECT(class_of(MPI_File_set_view(file, 0, MPI_INT, committed(type), "native", MPI_INFO_NULL)) ==
         MPI_ERR_IO);
  EXPECT(class_of(MPI_File_set_size(file, rank)) == MPI_ERR_NOT_SAME);
  EXPECT(class_of(MPI_File_write_at_all(file, rank == 1 ? -1 : 0, x, 1, MPI_INT, MPI_STATUS_IGNORE)) ==
         (rank == 1 ? MPI_ERR_ARG : MPI_SUCCESS));
  EXPECT(class_of(MPI_File_read_all_end(file, x, MPI_STATUS_IGNORE)) == MPI_ERR_IO);
  MPI_File closed = file;
  MPI_File_close(&file);
  EXPECT(class_of(MPI_File_sync(closed)) == MPI_ERR_FILE);
  EXPECT(class_of(MPI_File_open(WORLD, rank == 1 ? "/" : "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL,
                                &file)) == MPI_ERR_BAD_FILE);
  MPI_File_open(WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  EXPECT(class_of(MPI_File_write_all(file, x, 4, MPI_INT, MPI_STATUS_IGNORE)) == MPI_ERR_NO_SPACE);
  MPI_File_close(&file);
}

static MPI_File blamed;
static int handled;

static void on_file_error(MPI_File* file, int* code, ...) {
  blamed = *file;
  handled = *code;
}

static int fail_to_delete(MPI_Comm comm, int key, void* value, void* code) {
  (void)comm, (void)key, (void)value;
  return *(int*)code;
}

static int has(MPI_Info info, const char* key, const char* expected) {
  char value[MPI_MAX_INFO_VAL + 1];
  int flag = 0;
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &flag);
  return flag && strstr(value, expected) != NULL;
}

static void handlers_and_environment(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_File_create_errhandler(on_file_error, &handler);
  EXPECT(class_of(MPI_Comm_set_errhandler(WORLD, handler)) == MPI_ERR_ARG);
  MPI_File_set_errhandler(MPI_FILE_NULL, handler);
  MPI_Errhandler_free(&handler);
  MPI_File file = open_scratch(WORLD);
  MPI_File_seek(file, -1, MPI_SEEK_SET);
  EXPECT(blamed == file && class_of(handled) == MPI_ERR_ARG);
  MPI_File_close(&file);
  MPI_File_delete(path, MPI_INFO_NULL);
  EXPECT(blamed == MPI_FILE_NULL && class_of(handled) == MPI_ERR_NO_SUCH_FILE);

  int added = 0, code = 0, key = 0;
  MPI_Add_error_class(&added);
  MPI_Add_error_code(added, &code);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fail_to_delete, &key, &code);
  MPI_Comm_set_attr(WORLD, key, NULL);
  EXPECT(class_of(MPI_Comm_delete_attr(WORLD, key)) == added);
  EXPECT(class_of(MPIX_Delete_error_class(added)) == MPI_ERR_ARG);
  EXPECT(MPIX_Delete_error_code(code) == MPI_SUCCESS && class_of(code) == -1);
  EXPECT(MPIX_Delete_error_class(added) == MPI_SUCCESS && class_of(added) == -1);
  code = MPI_SUCCESS;
  MPI_Comm_delete_attr(WORLD, key);

  /* Info_create_env gives the same before Init and after it, so it leaves the job out. */
  MPI_Info made = MPI_INFO_NULL;
  MPI_Info_create_env(0, NULL, &made);
  EXPECT(has(made, "command", "typed_data") && has(made, "argv", path) && !has(made, "maxprocs", ""));
  EXPECT(has(MPI_INFO_ENV, "maxprocs", "3") && has(MPI_INFO_ENV, "thread_level", "MPI_THREAD_MULTIPLE"));
}

/* A read through a view stops at the end of the file, wherever that falls. */
static void end_of_file(void) {
  MPI_File file = open_scratch(WORLD);
  MPI_File_set_view(file, 2, MPI_CHAR, spaced(3, MPI_CHAR, 5), "native", MPI_INFO_NULL);
  for (int length = 0, seen = 0; length < 20; ++length) {
    char bytes[16];
    int count = -1;
    MPI_Offset end = -1;
    MPI_Status status;
    seen += length > 2 && (length - 3) % 5 < 3;
    memset(bytes, 1, sizeof bytes);
    MPI_File_set_size(file, length);
    MPI_File_read_at(file, 0, bytes, sizeof bytes, MPI_CHAR, &status);
    MPI_Get_count(&status, MPI_CHAR, &count);
    MPI_File_seek(file, 0, MPI_SEEK_END);
    MPI_File_get_position(file, &end);
    EXPECT(count == seen && end == seen && memchr(bytes, 1, sizeof bytes) == bytes + seen);
  }
  MPI_File_close(&file);
}

/* Ints as shorts. */
static int to_file(void* buffer, MPI_Datatype type, int count, void* in_file, MPI_Offset first, void* state) {
  for (int i = 0; i < count; ++i) ((short*)in_file)[i] = (short)((int*)buffer)[first + i];
  return type == MPI_INT && state == &path ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int from_file(void* buffer, MPI_Datatype type, int count, void* in_file, MPI_Offset first,
                     void* state) {
  for (int i = 0; i < count; ++i) ((int*)buffer)[first + i] = ((short*)in_file)[i];
  return type == MPI_INT && state == &path ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* state) {
  *extent = sizeof(short);
  return type == MPI_INT && state == &path ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static void own_representation(void) {
  enum { kCount = 100000 };
  static int values[kCount], back[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = (i + rank) % 30011;
  MPI_Register_datarep("shorts", from_file, to_file, extent_in_file, &path);
  EXPECT(class_of(MPI_Register_datarep("shorts", from_file, to_file, extent_in_file, NULL)) ==
         MPI_ERR_DUP_DATAREP);
  MPI_File file = open_scratch(WORLD);
  MPI_Offset length = 0;
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "shorts", MPI_INFO_NULL);
  MPI_File_write_ordered(file, values, kCount, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_get_size(file, &length);
  MPI_File_read_at(file, rank * kCount, back, kCount, MPI_INT, MPI_STATUS_IGNORE);
  EXPECT(length == 2 * kCount * size && memcmp(values, back, sizeof values) == 0);
  EXPECT(class_of(MPI_File_write(file, values, 1, MPI_FLOAT, MPI_STATUS_IGNORE)) == MPI_ERR_CONVERSION);
  MPI_File_close(&file);
}

/* Ranks that run at once write each other's holes, rank 0 an int at a time, and then the same bytes. */
static void concurrent_writes(void) {
  enum { kCount = 20000, kRounds = 40 };
  static int values[kCount];
  MPI_File file = open_scratch(WORLD);
  MPI_File_set_view(file, 4 * rank, MPI_INT, spaced(1, MPI_INT, 4 * size), "native", MPI_INFO_NULL);
  for (int round = 1; round <= kRounds; ++round) {
    for (int i = 0; i < kCount; ++i) values[i] = round;
    const int count = rank == 0 ? 100 : kCount;
    const int step = rank == 0 ? 1 : kCount;
    for (int at = 0; at < count; at += step)
      MPI_File_write_at(file, at, values, step, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, values, count, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; ++i) EXPECT(values[i] == round);
  }
  MPI_File_set_view(file, 0, MPI_INT, spaced(100, MPI_INT, 16384), "native", MPI_INFO_NULL);
  EXPECT(MPI_File_set_atomicity(file, 1) == MPI_SUCCESS);
  for (int round = 0; round < kRounds; ++round) {
    for (int i = 0; i < kCount; ++i) values[i] = rank;
    MPI_File_write_at(file, 0, values, kCount, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, values, kCount, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < kCount; ++i) EXPECT(values[i] == values[0]);
  }
  MPI_File_close(&file);
}

/* Of resident memory, which would show a second copy of the data. */
static long peak_kib(void) {
  char line[256];
  long kib = -1;
  FILE* status = fopen("/proc/self/status", "r");
  while (status != NULL && fgets(line, sizeof line, status) != NULL) sscanf(line, "VmHWM: %ld", &kib);
  EXPECT(status != NULL && fclose(status) == 0 && kib > 0);
  return kib;
}

/* Two thirds of 48 MiB go round the ring in short runs, and then through a file. */
static void large(void) {
  enum { kTriples = 2 << 20 };
  long* const data = malloc(3 * sizeof(long) * kTriples);
  for (long i = 0; i < 3 * kTriples; ++i) data[i] = i + rank;
  const MPI_Datatype two_of_three = spaced(2, MPI_LONG, 3 * sizeof(long));
  const int left = (rank + size - 1) % size;
  MPI_Sendrecv_replace(data, kTriples, two_of_three, (rank + 1) % size, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_File file = open_scratch(WORLD);
  MPI_File_write_ordered(file, data, kTriples, two_of_three, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, 16L * kTriples * left, data, kTriples, two_of_three, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  const int origin = (left + size - 1) % size;
  for (long i = 0; i < 3 * kTriples; ++i) EXPECT(data[i] == i + (i % 3 == 2 ? rank : origin));
  EXPECT(peak_kib() < (48 + 24) * 1024);
  free(data);
}

static void add_longs(void* in, void* inout, int* count, MPI_Datatype* type) {
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  for (size_t i = 0; i < (size_t)*count * bytes / sizeof(long); ++i)
    ((long*)inout)[i] += ((const long*)in)[i];
}

/* Elements of 4 MiB with holes, for MPI_MAX and for a function that calls MPI in a threaded rank. */
static void large_elements(void) {
  enum { kLongs = 1 << 19 };
  long* const data = malloc(2 * sizeof(long) * kLongs);
  for (long i = 0; i < 2 * kLongs; ++i) data[i] = i + rank;
  MPI_Datatype odd = MPI_DATATYPE_NULL;
  MPI_Type_vector(kLongs, 1, 2, MPI_LONG, &odd);
  MPI_Allreduce(MPI_IN_PLACE, data + 1, 1, committed(odd), MPI_MAX, WORLD);
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add_longs, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, data, 1, spaced(kLongs, MPI_LONG, sizeof(long) * kLongs + 8), op, WORLD);
  for (long i = 0; i < 2 * kLongs; ++i) {
    const long summed = i * size + size * (size - 1) / (i % 2 == 1 ? 1 : 2);
    EXPECT(data[i] == (i < kLongs ? summed : i + (i % 2 == 1 ? size - 1 : rank)));
  }
  free(data);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"external32", external32},
                   {"bad_input", bad_input},
                   {"handlers_and_environment", handlers_and_environment},
                   {"end_of_file", end_of_file},
                   {"own_representation", own_representation},
                   {"concurrent_writes", concurrent_writes},
                   {"large_elements", large_elements},
                   {"large", large}};
  for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(argv[1], scenarios[i].name) != 0) continue;
    path = argv[2];
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    scenarios[i].run();
    MPI_Finalize();
    if (rank == 0) puts("passed");
    return 0;
  }
  fputs("usage: typed_data SCENARIO FILE\n", stderr);
  return 2;
}
