// Preloaded, it makes writing back take as long as on a disk of 200 MB/s. It needs Linux 6.5.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kCachestat = 451, kMicrosecondsPerPage = 20 };

int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags) {
  const off64_t range[] = {offset, count};
  struct {
    uint64_t cached, dirty, writeback, evicted, recently_evicted;
  } pages = {0};
  syscall(kCachestat, fd, range, &pages, 0);
  usleep((useconds_t)(pages.dirty * kMicrosecondsPerPage));
  return (int)syscall(SYS_sync_file_range, fd, offset, count, flags);
}
