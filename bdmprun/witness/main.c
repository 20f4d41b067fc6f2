/* signal-witness: writes a byte with the number of each signal that it is sent. See process/witness.hpp. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

int main(int argc, char** argv) {
  /* A pattern that picks BDMPI's own commands by their path must not pick this one. */
  if (argc > 0) strncpy(argv[0], "signal-witness", strlen(argv[0]));
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  struct pollfd any = {signalfd(-1, &all, 0), POLLIN, 0};
  while (any.fd >= 0 && (poll(&any, 1, -1) > 0 || errno == EINTR)) {
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; ++number) {
      if (sigismember(&pending, number) != 1) continue;
      /* It is taken only afterwards, so that the master can always find it in one place or the other. */
      const unsigned char byte = (unsigned char)number;
      if (write(STDOUT_FILENO, &byte, 1) != 1) return 1;
      sigset_t one;
      sigemptyset(&one);
      sigaddset(&one, number);
      sigtimedwait(&one, NULL, &(struct timespec){0, 0});
    }
  }
  return 1;
}
