#include "bdmprun/process/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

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
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&taken, number);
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
    if (request || info.ssi_signo == SIGCHLD) continue;
    request = {static_cast<int>(info.ssi_signo), static_cast<pid_t>(info.ssi_pid) == getppid()};
  }
  return request;
}

void start_background_thread(std::function<void()> work) {
  std::thread([work = std::move(work)] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    work();
  }).detach();
}

}  // namespace bdmpi
