// Preloaded, it stands for a tool that wraps libc's file calls and keeps its tables in the program's heap.
// Each wrapper reads one word of every 2 MiB of the table that the program has given it, and aborts at a
// zero.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kWordsApart = (2 << 20) / sizeof(uint64_t) };

static const volatile uint64_t* table;
static size_t table_words;

void io_tracer_use(const uint64_t* words, size_t count) {
  table = words;
  table_words = count;
}

static void consult(void) {
  for (size_t at = 0; at < table_words; at += kWordsApart) {
    if (table[at] == 0) abort();
  }
}

off_t lseek(int fd, off_t offset, int whence) {
  consult();
  return syscall(SYS_lseek, fd, offset, whence);
}

ssize_t pread(int fd, void* buffer, size_t bytes, off_t offset) {
  consult();
  return syscall(SYS_pread64, fd, buffer, bytes, offset);
}

int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags) {
  consult();
  return (int)syscall(SYS_sync_file_range, fd, offset, count, flags);
}
