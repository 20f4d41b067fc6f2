// What /proc says that another process will do with a signal.
#pragma once

#include <sys/types.h>

namespace bdmpi {

// Whether the process has prepared for the signal: it has a handler, waits for it with sigwait or a signalfd,
// or has chosen to block it. Ignoring SIGTERM or SIGUSR2 counts too. Ignoring SIGINT does not, since a shell
// arranges that for a background command, nor does ignoring SIGUSR1.
bool handles(pid_t process, int signal);

// Whether a process that has been sent the signal goes on, and not because it ignores it as above.
bool has_withstood(pid_t process, int signal);

// Whether it catches every fatal signal, which says nothing about any one. Bash does, to run an EXIT trap.
bool catches_everything(pid_t process);

// Whether the process has the signal blocked and waiting.
bool is_pending(pid_t process, int signal);

}  // namespace bdmpi
