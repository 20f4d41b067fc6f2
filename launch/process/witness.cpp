#include "launch/process/witness.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "common/proc.hpp"
#include "launch/process/environment.hpp"
#include "launch/process/handlers.hpp"
#include "launch/process/preload.hpp"
#include "launch/process/spawn.hpp"

namespace bdmpi {

Witness::Witness(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) sys::throw_errno("cannot create a pipe");
  reports_.reset(ends[0]);
  const sys::Fd its_end(ends[1]);
  if (fcntl(fd(), F_SETFL, O_NONBLOCK) != 0) sys::throw_errno("cannot set up a pipe");
  command.insert(command.begin(), library_folder() + "/bdmpi/signal-witness");
  std::vector<std::string> environment = users_environment();
  set_variable(environment, "LD_PRELOAD", "");
  pid_ = spawn({.command = command,
                .environment = environment,
                .standard = {ends[1], ends[1], STDERR_FILENO},
                .close_other_descriptors = true,
                .holds_signals = true});
}

// Once it has closed the pipe it may have been reaped, and its pid may be another's.
Witness::~Witness() {
  pollfd closed{fd(), 0, 0};
  if (poll(&closed, 1, 0) == 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
}

std::vector<int> Witness::take() {
  std::array<unsigned char, 256> bytes{};
  const ssize_t got = read(fd(), bytes.data(), bytes.size());
  if (got == 0) throw std::runtime_error("the master's helper signal-witness was killed");
  if (got < 0 && errno != EAGAIN) sys::throw_errno("cannot read from signal-witness");
  return {bytes.begin(), bytes.begin() + std::max<ssize_t>(got, 0)};
}

bool Witness::holds(int signal) const { return is_pending(pid_, signal); }

bool Witness::is_busy() const {
  const char state = proc::state_of(pid_, pid_);
  return state == 'R' || state == 'D' || state == 'T';
}

}  // namespace bdmpi
