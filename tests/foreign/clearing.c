/* clearing CALL PROGRAM: a wrapper that empties its environment, and runs the program by that call of libc.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char* call;

static int is(const char* name) { return strcmp(call, name) == 0; }

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  call = argv[1];
  const char* path = argv[2];
  char** words = argv + 2;
  char* none[] = {NULL};
  clearenv();

  if (is("execl")) execl(path, path, "hello", NULL);
  if (is("execle")) execle(path, path, "hello", NULL, none);
  if (is("execlp")) execlp(path, path, NULL);
  if (is("execv")) execv(path, words);
  if (is("execvpe")) execvpe(path, words, none);
  if (is("fexecve")) fexecve(open(path, O_PATH), words, none);
  if (is("execveat")) execveat(AT_FDCWD, path, words, none, 0);

  int status = 1;
  pid_t child = 0;
  if (is("posix_spawn") && posix_spawn(&child, path, NULL, NULL, words, none) == 0) wait(&status);
  if (is("posix_spawnp") && posix_spawnp(&child, path, NULL, NULL, words, none) == 0) wait(&status);
  if (is("system")) status = system(path);
  if (is("popen")) status = pclose(popen(path, "w"));
  return status != 0;
}
