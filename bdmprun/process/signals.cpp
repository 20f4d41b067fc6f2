#include "bdmprun/process/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace bdmpi {

std::string describe_signal(int signal) {
  const char* name = sigabbrev_np(signal);
  if (name == nullptr) return "signal " + std::to_string(signal);
  return std::string("SIG") + name + " (" + sigdescr_np(signal) + ")";
}

bool hangups_ignored() {
  struct sigaction action {};
  return sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

Signals::Signals() {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int number : {SIGCHLD, SIGUSR1, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&taken, number);
  if (!hangups_ignored()) sigaddset(&taken, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &taken, nullptr);

  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the kernel would discard exit statuses.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  fd_.reset(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) sys::throw_errno("cannot create a signalfd");
}

std::optional<Signals::Request> Signals::take() {
  std::optional<Request> request;
  signalfd_siginfo info{};
  while (read(fd_.get(), &info, sizeof(info)) > 0) {
    inquired_ = inquired_ || info.ssi_signo == SIGUSR1;
    if (request || info.ssi_signo == SIGCHLD || info.ssi_signo == SIGUSR1) continue;
    request = {static_cast<int>(info.ssi_signo), static_cast<pid_t>(info.ssi_pid) == getppid()};
  }
  return request;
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
