#include "launch/process/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

namespace bdmpi {

std::string describe_signal(int signal) {
  // sigabbrev_np needs glibc 2.32. x86-64 and aarch64 number their signals alike.
  static constexpr std::array kNames{"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                                     "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                                     "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                                     "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(kNames.size() == SIGSYS);
  if (signal < 1 || signal > SIGSYS) return "signal " + std::to_string(signal);
  return std::string("SIG") + kNames[signal - 1] + " (" + strsignal(signal) + ")";
}

bool hangups_ignored() {
  struct sigaction action {};
  return sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

sigset_t supervised_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGUSR1, SIGUSR2, SIGINT, SIGTERM, SIGQUIT, relay_signal()})
    sigaddset(&set, number);
  if (!hangups_ignored()) sigaddset(&set, SIGHUP);
  return set;
}

Signals::Signals() {
  sigset_t taken = supervised_signals();
  sigaddset(&taken, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &taken, nullptr);

  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the kernel would discard exit statuses.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  fd_.reset(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) sys::throw_errno("cannot create a signalfd");
}

std::vector<Signals::Arrival> Signals::take() {
  std::vector<Arrival> arrivals;
  signalfd_siginfo info{};
  while (read(fd_.get(), &info, sizeof(info)) > 0) {
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == relay_signal()) {
      arrivals.push_back(info.ssi_code == SI_QUEUE ? Arrival::unpack(info.ssi_int) : Arrival{SIGKILL, true});
    } else if (signal != SIGCHLD) {
      arrivals.push_back({signal, !is_for_ranks(signal)});
    }
  }
  return arrivals;
}

// Only a queued signal can be refused, for ulimit -i.
void relay(pid_t process, const Signals::Arrival& arrival) {
  if (sigqueue(process, relay_signal(), {.sival_int = arrival.packed()}) != 0) kill(process, arrival.signal);
}

std::thread start_thread(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread thread;
  std::error_code failure;
  try {
    thread = std::thread(std::move(work));
  } catch (const std::system_error& error) {
    failure = error.code();
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure) throw std::system_error(failure, "cannot start a thread (see ulimit -u and -v)");
  return thread;
}

}  // namespace bdmpi
