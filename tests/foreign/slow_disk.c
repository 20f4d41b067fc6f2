// Preloaded, it makes writing back take as long as on a disk of 200 MB/s. For each page that it delays, it
// adds a byte to the file $SLOW_DISK_LOG, so that a test can tell that it worked. It is safe in a signal
// handler.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kCachestat = 451, kPageBytes = 4096, kMicrosecondsPerPage = 20 };

static void delay(uint64_t pages) {
  static const char marks[1024];
  const int error = errno;
  const char* path = getenv("SLOW_DISK_LOG");
  const int log = path != NULL && pages > 0 ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  for (uint64_t step = 0; pages > 0; pages -= step) {
    step = pages < sizeof marks ? pages : sizeof marks;
    usleep((useconds_t)(step * kMicrosecondsPerPage));
    if (log >= 0 && write(log, marks, step) < 0) abort();
  }
  if (log >= 0) close(log);
  errno = error;
}

static uint64_t pages_written_by_all(void) {
  static const char label[] = "\nnr_written ";
  char text[4096] = {0};
  const int file = open("/proc/vmstat", O_RDONLY | O_CLOEXEC);
  const char* at = read(file, text, sizeof text - 1) > 0 ? strstr(text, label) : NULL;
  if (at == NULL) abort();
  close(file);
  return strtoull(at + strlen(label), NULL, 10);
}

// Where the kernel cannot say beforehand what is dirty: before Linux 6.5, and on overlayfs. What others write
// meanwhile counts too, so the disk may be slower than promised.
static int call_and_delay(uint64_t bytes, long call, long a, long b, long c, long d) {
  const uint64_t before = pages_written_by_all();
  if (syscall(call, a, b, c, d) != 0) return -1;
  const uint64_t pages = pages_written_by_all() - before;
  delay(pages < bytes / kPageBytes ? pages : bytes / kPageBytes);
  return 0;
}

int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags) {
  const off64_t range[] = {offset, count};
  struct {
    uint64_t cached, dirty, writeback, evicted, recently_evicted;
  } pages = {0};
  if (syscall(kCachestat, fd, range, &pages, 0) != 0)
    return call_and_delay((uint64_t)count, SYS_sync_file_range, fd, offset, count, flags);
  // Starting a write is slow even if the kernel has done it already, which other work on the host decides.
  delay(flags == SYNC_FILE_RANGE_WRITE ? pages.cached : pages.dirty);
  return (int)syscall(SYS_sync_file_range, fd, offset, count, flags);
}

int msync(void* address, size_t bytes, int flags) {
  return call_and_delay(bytes, SYS_msync, (long)address, (long)bytes, flags, 0);
}
