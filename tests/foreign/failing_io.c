/* Preloaded, it makes one call of one of BDMPI's commands fail with EIO. $FAILING names them:
 *   "bdmprun pread"   reads from a nameless file
 *   "NAME read"       reads from a pipe that bring $POISON, or by default the word "poison"
 *   "NAME main_read"  the same, on the main thread alone
 *   "NAME write"      writes of that word to a pipe
 *   "NAME kill"       all that send SIGUSR2
 *   "NAME dup2"       all */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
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

static int is_poisoned(int fd, const void* buffer, size_t bytes) {
  const char* poison = getenv("POISON");
  if (poison == NULL) poison = "poison";
  struct stat file;
  return memmem(buffer, bytes, poison, strlen(poison)) != NULL && fstat(fd, &file) == 0 &&
         S_ISFIFO(file.st_mode);
}

ssize_t read(int fd, void* buffer, size_t bytes) {
  const ssize_t got = syscall(SYS_read, fd, buffer, bytes);
  const int is_chosen = fails("read") || (fails("main_read") && gettid() == getpid());
  return got > 0 && is_chosen && is_poisoned(fd, buffer, (size_t)got) ? failure() : got;
}

ssize_t write(int fd, const void* buffer, size_t bytes) {
  if (fails("write") && is_poisoned(fd, buffer, bytes)) return failure();
  return syscall(SYS_write, fd, buffer, bytes);
}

int kill(pid_t process, int number) {
  if (fails("kill") && number == SIGUSR2) return failure();
  return (int)syscall(SYS_kill, process, number);
}

int dup2(int from, int to) {
  if (fails("dup2")) return failure();
  return from == to ? to : dup3(from, to, 0);
}
