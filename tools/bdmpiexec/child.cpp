#include "tools/bdmpiexec/child.hpp"

#include <sys/epoll.h>

#include "launch/process/handlers.hpp"

namespace bdmpi {
namespace {

// Longer than a master waits for its peers after a signal.
constexpr Duration kStopLimit = std::chrono::seconds(4);
constexpr Duration kKeepersLead = std::chrono::seconds(1);  // So that Hydra's keeper has the last word.
constexpr Duration kLookAtHydraEvery = std::chrono::milliseconds(500);

}  // namespace

Child::Child(EventLoop& loop, Signals& signals, Kind kind, Duration grace, SpawnRequest request)
    : loop_(loop), kind_(kind), grace_(grace), has_grace_(kind == Kind::kOurs) {
  signals_watch_ = loop.watch(signals.fd(), EPOLLIN, [this, &signals] {
    for (const Signals::Arrival& arrival : signals.take())
      hear(arrival, arrival.relayed ? kRelayed : kDirect);
    descendants_.reap([this](pid_t pid, int status) { note_end(pid, status); });
  });
  request.parent_death_signal = kind == Kind::kOurs ? relay_signal() : SIGKILL;
  request.holds_signals = true;
  pid_ = spawn(request);
}

void Child::hear(Signals::Arrival arrival, Way way) {
  if (!arrival.at_once && !merger_.is_new(arrival.signal, way, Clock::now())) return;
  if (!heard_.insert(arrival.signal).second && arrival.signal == SIGINT) arrival.at_once = true;
  pass_on(arrival);
}

void Child::pass_on(const Signals::Arrival& arrival) {
  if (arrival.at_once && !std::exchange(may_have_grace_, false)) return;
  if (arrival.at_once || asks_to_end(arrival.signal)) {
    if (!stop_signal_) stop_signal_ = arrival.signal;
    end_within((has_grace_ && !arrival.at_once ? grace_ : Duration::zero()) + kStopLimit +
               (kind_ == Kind::kOurs ? kKeepersLead : Duration::zero()));
  }
  if (kind_ == Kind::kHydra) return for_masters_.push_back(arrival);
  if (!wait_status_) relay(pid_, arrival);
}

void Child::allow_grace() {
  if (!std::exchange(has_grace_, true) && may_have_grace_ && deadline_) *deadline_ += grace_;
}

void Child::give_up() {
  may_have_grace_ = false;
  end_within(kKeepersLead);
}

void Child::end_within(Duration limit) {
  deadline_ = std::min(deadline_.value_or(Instant::max()), Clock::now() + limit);
}

void Child::wait() {
  if (wait_status_ && !stop_signal_) deadline_.reset();
  const bool hydra_runs = kind_ == Kind::kHydra && !wait_status_;
  loop_.wait(sooner(deadline_ ? std::optional(*deadline_ - Clock::now()) : std::nullopt,
                    hydra_runs ? std::optional(kLookAtHydraEvery) : std::nullopt));
  if (overdue()) end_all();
  if (!hydra_runs || wait_status_ || Clock::now() < next_look_at_hydra_) return;
  // A user may take Hydra for the launcher. What it is sent stays pending for good.
  next_look_at_hydra_ = Clock::now() + kLookAtHydraEvery;
  for (const int signal : {SIGINT, SIGTERM}) {
    if (!heard_.contains(signal) && is_pending(pid_, signal)) hear({.signal = signal}, kToHydra);
  }
}

void Child::end_all() {
  descendants_.end_all([this](pid_t pid, int status) { note_end(pid, status); });
}

void Child::note_end(pid_t pid, int wait_status) {
  if (pid == pid_) wait_status_ = wait_status;
}

}  // namespace bdmpi
