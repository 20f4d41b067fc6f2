// Keeps data where a disk can lose it. $TMPDIR must be the scratch folder.
//   window MIB free|leave    fills a shared window, and frees it or does not
//   messages COUNT BYTES     leaves messages waiting for rank 1
//   crowded_window MIB       rewrites a shared window after another writer has filled the disk
//   crowded_messages COUNT   goes on sending small messages after another writer has filled the disk
//   file PATH                makes each MPI-IO call, and prints those that fail
#define _GNU_SOURCE
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : wrong(#condition))

static int rank;
static int size;

static void wrong(const char* condition) {
  printf("wrong: %s\n", condition);
  MPI_Abort(MPI_COMM_WORLD, 9);
}

// What the kernel does by itself after half a minute. The program would not hear of a failure.
static void write_back(void) {
  const char* name = getenv("TMPDIR");
  const int folder = name != NULL ? open(name, O_RDONLY | O_CLOEXEC) : -1;
  if (folder < 0) exit(9);
  syncfs(folder);
  close(folder);
}

static void fill_disk(void) {
  static char block[1 << 16];
  const char* name = getenv("TMPDIR");
  const int file = name != NULL ? open(name, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600) : -1;
  if (file < 0) exit(9);
  for (int round = 0; round < 2; ++round) {
    while (write(file, block, sizeof block) > 0) continue;
    write_back();
  }
}

static char* make_window(size_t bytes, MPI_Win* window) {
  char* memory = NULL;
  MPI_Aint length = 0;
  int unit = 0;
  MPI_Win_allocate_shared(rank == 0 ? (MPI_Aint)bytes : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, window);
  MPI_Win_shared_query(*window, 0, &length, &unit, &memory);
  return memory;
}

static void use_window(size_t bytes, int frees) {
  MPI_Win window = MPI_WIN_NULL;
  char* memory = make_window(bytes, &window);
  if (rank == 0) {
    memset(memory, 7, bytes);
    write_back();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  for (size_t at = 0; at < bytes; at += 4096) CHECK(memory[at] == 7);
  if (frees) MPI_Win_free(&window);
}

static void crowd_window(size_t bytes) {
  MPI_Win window = MPI_WIN_NULL;
  char* memory = make_window(bytes, &window);
  for (int round = 1; round <= 3; ++round) {
    if (rank == 0) memset(memory, round, bytes);
    if (rank == 0) round == 1 ? fill_disk() : write_back();
    MPI_Barrier(MPI_COMM_WORLD);
    for (size_t at = 0; at < bytes; at += 4096) CHECK(memory[at] == round);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_free(&window);
}

// `midway` runs after half have been sent, and `at_end` after all.
static void leave_messages(int count, int bytes, void (*midway)(void), void (*at_end)(void)) {
  char* data = malloc((size_t)bytes);
  for (int i = 0; rank == 0 && i < count; ++i) {
    memset(data, 1 + i % 100, (size_t)bytes);
    MPI_Send(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    if (i == count / 2) midway();
  }
  if (rank == 0) at_end();
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; rank == 1 && i < count; ++i) {
    MPI_Recv(data, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(data[0] == 1 + i % 100 && data[bytes - 1] == data[0]);
  }
  free(data);
}

static void report(const char* call, int code) {
  int class = MPI_SUCCESS;
  MPI_Error_class(code, &class);
  if (class == MPI_SUCCESS) return;
  printf("%d %s %s\n", rank, call,
         class == MPI_ERR_IO                      ? "io"
         : class == MPI_ERR_NO_SPACE              ? "no_space"
         : class == MPI_ERR_UNSUPPORTED_OPERATION ? "unsupported"
                                                  : "other");
}

// Each rank has every size-th byte, so writes are sieved. In the end the file reads "abab...".
static void use_file(const char* path) {
  enum { kBytes = 8 };
  char data[kBytes];
  memset(data, 'a' + rank, sizeof data);
  MPI_Datatype mine = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_CHAR, 0, size, &mine);
  MPI_Type_commit(&mine);
  MPI_File file = MPI_FILE_NULL;
  report("open", MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
  if (file == MPI_FILE_NULL) return;
  report("set_size", MPI_File_set_size(file, 1));
  report("preallocate", MPI_File_preallocate(file, 2));
  MPI_File_set_view(file, rank, MPI_CHAR, mine, "native", MPI_INFO_NULL);
  report("write", MPI_File_write_at_all(file, 0, data, kBytes, MPI_CHAR, MPI_STATUS_IGNORE));
  report("sync", MPI_File_sync(file));
  report("read", MPI_File_read_at(file, 0, data, kBytes, MPI_CHAR, MPI_STATUS_IGNORE));
  report("set_atomicity", MPI_File_set_atomicity(file, 1));
  report("atomic_read", MPI_File_read_at(file, 0, data, kBytes, MPI_CHAR, MPI_STATUS_IGNORE));
  report("close", MPI_File_close(&file));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc < 3) return 2;
  const int number = atoi(argv[2]);
  if (strcmp(argv[1], "window") == 0 && argc == 4) {
    use_window((size_t)number << 20U, strcmp(argv[3], "free") == 0);
  } else if (strcmp(argv[1], "messages") == 0 && argc == 4) {
    leave_messages(number, atoi(argv[3]), write_back, write_back);
  } else if (strcmp(argv[1], "crowded_window") == 0) {
    crowd_window((size_t)number << 20U);
  } else if (strcmp(argv[1], "crowded_messages") == 0) {
    leave_messages(number, 1000, fill_disk, write_back);
  } else if (strcmp(argv[1], "file") == 0) {
    use_file(argv[2]);
  } else {
    return 2;
  }
  MPI_Finalize();
  if (rank == 1) puts("ok");
  return 0;
}
