/* Hydra starts this on each host in place of its proxy, which would die of a batch system's SIGUSR2. A signal
   mask does not pass through ssh or srun, so it is set again here. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  sigset_t held;
  sigemptyset(&held);
  const int for_ranks[] = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2};
  for (size_t i = 0; i < sizeof for_ranks / sizeof *for_ranks; ++i) sigaddset(&held, for_ranks[i]);
  sigprocmask(SIG_BLOCK, &held, NULL);
  if (argc > 0) argv[0] = BDMPI_HYDRA_PROXY;
  execv(BDMPI_HYDRA_PROXY, argv);
  perror("bdmpiexec: cannot run " BDMPI_HYDRA_PROXY);
  return 127;
}
