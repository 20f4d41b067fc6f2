/* signal-witness: writes a byte with the number of each signal that it is sent. See process/witness.hpp. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  /* A pattern that picks BDMPI's own commands by their path must not pick this one. */
  if (argc > 0) strncpy(argv[0], "signal-witness", strlen(argv[0]));
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  for (;;) {
    const int number = sigwaitinfo(&all, NULL);
    const unsigned char byte = (unsigned char)number;
    if (number > 0 && write(STDOUT_FILENO, &byte, 1) != 1) return 1;
  }
}
