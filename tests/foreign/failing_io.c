/* Preloaded, it makes one call of one of BDMPI's commands fail with EIO. $FAILING names them:
 *   "bdmprun pread"   reads from a nameless file
 *   "NAME read"       reads from a pipe that bring the word "poison"
 *   "NAME dup2"       all */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int fails(const char* call) {
  const char* failing = getenv("FAILING");
  const size_t length = strlen(program_invocation_short_name);
  return failing != NULL && strncmp(failing, program_invocation_short_name, length) == 0 &&
         failing[length] == ' ' && strcmp(failing + length + 1, call) == 0;
}

static int failure(void) {
  errno = EIO;
  return -1;
}

ssize_t pread(int fd, void* buffer, size_t bytes, off_t offset) {
  struct stat file;
  if (fails("pread") && fstat(fd, &file) == 0 && file.st_nlink == 0) return failure();
  return syscall(SYS_pread64, fd, buffer, bytes, offset);
}

ssize_t read(int fd, void* buffer, size_t bytes) {
  const ssize_t got = syscall(SYS_read, fd, buffer, bytes);
  struct stat file;
  const int is_hit = got > 0 && fails("read") && memmem(buffer, (size_t)got, "poison", 6) != NULL &&
                     fstat(fd, &file) == 0 && S_ISFIFO(file.st_mode);
  return is_hit ? failure() : got;
}

int dup2(int from, int to) {
  if (fails("dup2")) return failure();
  return from == to ? to : dup3(from, to, 0);
}
