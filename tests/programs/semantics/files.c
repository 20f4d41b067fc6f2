/* MPI-IO, on files in $TMPDIR. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

#define WORLD MPI_COMM_WORLD
#define SCRATCH (MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE)

static char path[4096];

static MPI_File open_file(int mode) {
  MPI_File file = MPI_FILE_NULL;
  if (MPI_File_open(WORLD, path, mode, MPI_INFO_NULL, &file) != MPI_SUCCESS) abort();
  return file;
}

static int count_of(const MPI_Status* status) {
  int count = -1;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

static void say_contents(MPI_File file, const char* label) {
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_Offset length = 0;
  MPI_File_get_size(file, &length);
  char* const bytes = malloc((size_t)length + 1);
  FILE* const plain = fopen(path, "rb");
  if (plain == NULL || fread(bytes, 1, (size_t)length + 1, plain) != (size_t)length) abort();
  say("%s: %ld bytes, %x", label, (long)length, digest(bytes, (size_t)length));
  fclose(plain);
  free(bytes);
  MPI_Barrier(WORLD);
}

/* Each rank sees every size-th block of ints. */
static void interleave(MPI_File file, int block, const char* representation) {
  MPI_Datatype mine = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray(1, (int[]){block * size}, (int[]){block}, (int[]){block * rank}, MPI_ORDER_C,
                           MPI_INT, &mine);
  MPI_Type_commit(&mine);
  MPI_File_set_view(file, 12, MPI_INT, mine, representation, MPI_INFO_NULL);
  MPI_Type_free(&mine);
}

/* The ranks fill their last blocks, since MPICH may put anything into holes. */
static void through_a_view(int block, int count, const char* representation) {
  MPI_File file = open_file(SCRATCH | MPI_MODE_RDWR);
  MPI_Status status;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Offset position = 0, offset = 0;
  int* const data = numbers(4 * (size_t)count, block);
  int* const back = calloc(4 * (size_t)count, sizeof(int));
  interleave(file, block, representation);
  MPI_File_write_all(file, data, count, MPI_INT, &status);
  MPI_File_write(file, data + count, count, MPI_INT, &status);
  MPI_File_get_position(file, &position);
  MPI_File_get_byte_offset(file, position, &offset);
  say("block %d, %s: wrote %d, at %ld, byte %ld", block, representation, count_of(&status), (long)position,
      (long)offset);
  MPI_File_write_at_all(file, 2 * count, data + 2 * count, count, MPI_INT, &status);
  MPI_File_write_at(file, 3 * count, data + 3 * count, count, MPI_INT, &status);
  say_contents(file, representation);

  MPI_File_seek(file, -count - 1, MPI_SEEK_CUR);
  MPI_File_read_all(file, back, 2 * count, MPI_INT, &status);
  say("read %d, right %d", count_of(&status),
      memcmp(back, data + count - 1, 2 * (size_t)count * sizeof(int)) == 0);
  if (strcmp(representation, "native") == 0) {
    MPI_Datatype every_other = MPI_DATATYPE_NULL;
    MPI_Type_vector(count, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_File_iwrite_at(file, 5, data, 1, every_other, &request);
    MPI_Wait(&request, &status);
    say_contents(file, "Iwrite_at");
    MPI_File_read_at_all_begin(file, 3, back, 1, every_other);
    MPI_File_read_at_all_end(file, back, &status);
    say("split read %x", digest(back, 2 * (size_t)count * sizeof(int)));
    MPI_File_iread_at_all(file, 7, back, count, MPI_INT, &request);
    MPI_Wait(&request, &status);
    say("Iread_at_all %x", digest(back, (size_t)count * sizeof(int)));
    MPI_Type_free(&every_other);
  }
  MPI_File_close(&file);
  free(data);
  free(back);
}

static int by_value(const void* left, const void* right) { return *(const int*)left - *(const int*)right; }

static void at_the_shared_pointer(void) {
  enum { kEach = 50 };
  MPI_File file = open_file(SCRATCH | MPI_MODE_RDWR);
  MPI_Status status;
  MPI_Offset position = 0;
  int* const data = numbers((size_t)size * kEach, 3);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_ordered(file, data, rank, MPI_INT, &status);
  MPI_File_write_ordered_begin(file, data, 3, MPI_INT);
  MPI_File_write_ordered_end(file, data, &status);
  say_contents(file, "ordered");
  MPI_File_seek_shared(file, -size, MPI_SEEK_END);
  MPI_File_seek_shared(file, -1, MPI_SEEK_CUR);
  MPI_File_read_ordered(file, data, 1, MPI_INT, &status);
  MPI_File_get_position_shared(file, &position);
  say("read %d in order, now at %ld", data[0], (long)position);

  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  for (int i = 0; i < kEach; ++i) MPI_File_write_shared(file, &(int){rank * kEach + i}, 1, MPI_INT, &status);
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_read_at(file, 0, data, size * kEach + 1, MPI_INT, &status);
  qsort(data, (size_t)size * kEach, sizeof(int), by_value);
  say("shared: %d ints, %x", count_of(&status), digest(data, (size_t)size * kEach * sizeof(int)));
  MPI_File_close(&file);
  free(data);
}

/* Each nonblocking and split form moves a record of its own, and another form reads it back. */
static void in_two_steps(void) {
  enum { kForms = 6, kInts = 5 };
  MPI_File file = open_file(MPI_MODE_RDWR | SCRATCH);
  int* out = numbers(kForms * kInts, 3);
  int in[kForms][kInts] = {{0}};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  MPI_File_preallocate(file, sizeof in * size);
  MPI_File_set_view(file, sizeof in * rank, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  for (int reading = 0; reading < 2; ++reading) {
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    reading ? MPI_File_iread(file, in[0], kInts, MPI_INT, &request)
            : MPI_File_iwrite(file, out, kInts, MPI_INT, &request);
    MPI_Wait(&request, &status);
    reading ? MPI_File_iread_all(file, in[1], kInts, MPI_INT, &request)
            : MPI_File_iwrite_all(file, out + kInts, kInts, MPI_INT, &request);
    MPI_Wait(&request, &status);
    reading ? MPI_File_read_all_begin(file, in[2], kInts, MPI_INT)
            : MPI_File_write_all_begin(file, out + 2 * kInts, kInts, MPI_INT);
    reading ? MPI_File_read_all_end(file, in[2], &status)
            : MPI_File_write_all_end(file, out + 2 * kInts, &status);
    reading ? MPI_File_iread_at(file, 3 * kInts, in[3], kInts, MPI_INT, &request)
            : MPI_File_iwrite_at_all(file, 3 * kInts, out + 3 * kInts, kInts, MPI_INT, &request);
    MPI_Wait(&request, &status);
    reading ? MPI_File_read_at_all_begin(file, 4 * kInts, in[4], kInts, MPI_INT)
            : MPI_File_write_at_all_begin(file, 4 * kInts, out + 4 * kInts, kInts, MPI_INT);
    reading ? MPI_File_read_at_all_end(file, in[4], &status)
            : MPI_File_write_at_all_end(file, out + 4 * kInts, &status);
    reading ? MPI_File_read_at_c(file, 5 * kInts, in[5], kInts, MPI_INT, &status)
            : MPI_File_write_at_c(file, 5 * kInts, out + 5 * kInts, kInts, MPI_INT, &status);
    say_contents(file, "two steps");
  }
  say("read back: %d, count %d", memcmp(in, out, sizeof in) == 0, count_of(&status));

  char representation[MPI_MAX_DATAREP_STRING];
  MPI_Offset displacement = -1;
  MPI_Datatype types[2];
  MPI_Aint extent = 0;
  MPI_File_get_view(file, &displacement, &types[0], &types[1], representation);
  MPI_File_get_type_extent(file, MPI_DOUBLE, &extent);
  say("view at %ld of ints %d, %s, extent %ld", (long)displacement, types[0] == MPI_INT, representation,
      extent);

  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_read_ordered_begin(file, in[0], kInts, MPI_INT);
  MPI_File_read_ordered_end(file, in[0], &status);
  MPI_Barrier(WORLD);
  if (rank == 0) {
    MPI_File_read_shared(file, in[1], kInts, MPI_INT, &status);
    MPI_File_iwrite_shared(file, out, kInts, MPI_INT, &request);
    MPI_Wait(&request, &status);
    MPI_File_iread_shared(file, in[2], kInts, MPI_INT, &request);
    MPI_Wait(&request, &status);
  }
  say("shared: %u", digest(in, sizeof in));
  say_contents(file, "shared steps");
  MPI_File_close(&file);
  free(out);
}

static void on_file_error(MPI_File* file, int* code, ...) {
  say("handler: class %d, a file: %d", class_of(*code), *file != MPI_FILE_NULL);
  *code = MPI_SUCCESS;
}

static void sizes_and_errors(void) {
  MPI_File file = MPI_FILE_NULL;
  MPI_Offset position = 0;
  int x = 0;
  say("missing: class %d", class_of(MPI_File_open(WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file)));
  say("no mode: class %d", class_of(MPI_File_open(WORLD, path, MPI_MODE_CREATE, MPI_INFO_NULL, &file)));
  file = open_file(MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY);
  MPI_File_set_size(file, 1000);
  say_contents(file, "extended");
  MPI_File_set_size(file, 40);
  say("write-only: class %d", class_of(MPI_File_read(file, &x, 1, MPI_INT, MPI_STATUS_IGNORE)));
  say("before the start: class %d", class_of(MPI_File_seek(file, -1, MPI_SEEK_SET)));
  MPI_File_close(&file);
  say("exists: class %d", class_of(MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR,
                                                 MPI_INFO_NULL, &file)));

  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_File_create_errhandler(on_file_error, &handler);
  file = open_file(MPI_MODE_RDONLY | MPI_MODE_APPEND);
  MPI_File_set_errhandler(file, handler);
  MPI_Errhandler_free(&handler);
  MPI_File_get_position(file, &position);
  say("appending at %ld, same handle %d", (long)position, MPI_File_f2c(MPI_File_c2f(file)) == file);
  say("forgiven: %d", MPI_File_write(file, &x, 1, MPI_INT, MPI_STATUS_IGNORE));
  MPI_File_close(&file);
  if (rank != 0) return;
  say("deleted: class %d", class_of(MPI_File_delete(path, MPI_INFO_NULL)));
  say("again: class %d", class_of(MPI_File_delete(path, MPI_INFO_NULL)));
}

void files(void) {
  const char* folder = getenv("TMPDIR");
  snprintf(path, sizeof path, "%s/semantics.data", folder != NULL ? folder : ".");
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
  through_a_view(1, 40000, "native");
  through_a_view(3, 102, "external32");
  through_a_view(5000, 21250, "native");
  at_the_shared_pointer();
  in_two_steps();
  sizes_and_errors();
}
