#include "tools/bdmpiexec/child.hpp"

#include <sys/epoll.h>

namespace bdmpi {
namespace {

// Longer than a master waits for its peers after a signal.
constexpr Duration kStopLimit = std::chrono::seconds(4);
constexpr Duration kKeepersLead = std::chrono::seconds(1);  // So that Hydra's keeper has the last word.

}  // namespace

Child::Child(EventLoop& loop, Signals& signals, Kind kind, SpawnRequest request)
    : loop_(loop), kind_(kind), listening_(kind == Kind::kOurs) {
  signals_watch_ = loop.watch(signals.fd(), EPOLLIN, [this, &signals] {
    if (const auto taken = signals.take()) stop(taken->signal);
    inquired_ = signals.take_inquiry() || inquired_;
    if (kind_ == Kind::kOurs && take_inquiry() && !wait_status_) kill(pid_, SIGUSR1);
    descendants_.reap([this](pid_t pid, int status) { note_end(pid, status); });
  });
  request.parent_death_signal = kind == Kind::kOurs ? SIGTERM : SIGKILL;
  request.takes_inquiries = kind == Kind::kOurs;
  pid_ = spawn(request);
}

void Child::stop(int signal) {
  if (stop_signal_) return;
  stop_signal_ = signal;
  deadline_ = Clock::now() + (kind_ == Kind::kHydra ? kStopLimit : kStopLimit + kKeepersLead);
  pass_request_on();
}

void Child::give_up() {
  if (!deadline_) deadline_ = Clock::now() + kKeepersLead;
}

void Child::masters_are_up() {
  listening_ = true;
  pass_request_on();
}

void Child::pass_request_on() {
  if (stop_signal_ && listening_ && !wait_status_) kill(pid_, kind_ == Kind::kOurs ? *stop_signal_ : SIGTERM);
}

void Child::wait() {
  if (wait_status_ && !stop_signal_) deadline_.reset();
  loop_.wait(deadline_ ? std::optional(*deadline_ - Clock::now()) : std::nullopt);
  if (overdue()) end_all();
}

void Child::end_all() {
  descendants_.end_all([this](pid_t pid, int status) { note_end(pid, status); });
}

void Child::note_end(pid_t pid, int wait_status) {
  if (pid == pid_) wait_status_ = wait_status;
}

}  // namespace bdmpi
