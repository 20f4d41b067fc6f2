#include "bdmprun/job/delivery.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "launch/process/handlers.hpp"
#include "launch/process/signal_merger.hpp"
#include "launch/process/signals.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLookEvery = 20ms;

// Python and the shells catch SIGINT from their start, before the program has said what it wants.
constexpr Duration kTimeToSetHandlers = 250ms;
constexpr Duration kTimeToCallInit = 2s;

// An interpreter runs its handler only once the MPI call has returned, and never if the call waits for a rank
// that has left from its own. So a signal waits a little for a moment at which no rank is blocked.
constexpr Duration kLongestWaitForQuiet = 2s;
constexpr Duration kLookForQuietEvery = 1ms;

// The processes of a slave that should be sent the signal; none if it is not handled. A rank that handles it
// is the only one, since its wrapper might pass it on. A wrapper that would die of it is spared, so that it
// can finish its own work, but the command that a wrapper waits for is not.
std::vector<pid_t> takers_of(const Slaves::Life& life, int signal) {
  if (life.rank_process != 0) {
    if (handles(life.rank_process, signal)) return {life.rank_process};
    if (life.rank_process == life.process || signal == SIGINT) return {};
  }
  std::vector<pid_t> takers;
  bool is_handled = false;
  for (std::vector family{life.process}; !family.empty();) {
    const pid_t member = family.back();
    family.pop_back();
    const std::vector<pid_t> children =
        member == life.rank_process ? std::vector<pid_t>() : children_of(member);
    family.insert(family.end(), children.begin(), children.end());
    const bool takes = handles(member, signal) && !(signal == SIGUSR1 && catches_everything(member));
    is_handled = is_handled || takes;
    if (takes || (children.empty() && asks_to_end(signal))) takers.push_back(member);
  }
  return is_handled ? takers : std::vector<pid_t>();
}

// As timeout(1) does. A terminal's signal then misses it.
bool has_left_our_group(pid_t process) {
  const pid_t group = getpgid(process);
  return group >= 0 && group != getpgrp();
}

void send(const std::vector<pid_t>& processes, int signal) {
  for (const pid_t process : processes) {
    if (kill(process, signal) != 0 && errno != ESRCH) {
      sys::throw_errno("cannot pass " + describe_signal(signal) + " on to process " +
                       std::to_string(process));
    }
  }
}

}  // namespace

bool Delivery::deliver(int signal, std::optional<Instant> sent_to_all) {
  const Instant now = Clock::now();
  const bool is_held = asks_to_end(signal) && !sent_to_all && any_blocked();
  if (is_held) held_until_ = now + std::min(kLongestWaitForQuiet, patience_ / 4);
  bool is_handled = false;
  for (int local = 0; local < segment_.config().slaves(); ++local) {
    const Slaves::Life& life = slaves_.life(local);
    const pid_t main = life.rank_process != 0 ? life.rank_process : life.process;
    if (life.ended_at) {
      // Its handler may have been quicker than we are.
      is_handled = is_handled || (sent_to_all && *life.ended_at > *sent_to_all - SignalMerger::kLongestWay &&
                                  life.ended_by != signal);
    } else if (!life.born_at) {
      debts_.push_back({local, signal, now});
    } else if (sent_to_all && *life.born_at < *sent_to_all && !has_left_our_group(main)) {
      is_handled = is_handled || has_withstood(main, signal) || !takers_of(life, signal).empty();
    } else {
      const std::vector<pid_t> takers = takers_of(life, signal);
      is_handled = is_handled || !takers.empty();
      if (!takers.empty() && !is_held && is_settled(local, now)) {
        send(takers, signal);
      } else {
        debts_.push_back({local, signal, now});
      }
    }
  }
  return is_handled;
}

void Delivery::cancel(int signal) {
  std::erase_if(debts_, [&](const Debt& debt) { return debt.signal == signal; });
}

std::optional<Duration> Delivery::step(Instant now) {
  if (debts_.empty()) return {};
  if (now < held_until_ && any_blocked()) return kLookForQuietEvery;
  held_until_ = {};
  if (now >= next_look_) {
    std::vector<Debt> left;
    for (Debt& debt : debts_) {
      if (!pay(debt, now)) left.push_back(debt);
    }
    debts_ = std::move(left);
    next_look_ = now + kLookEvery;
  }
  return next_look_ - now;
}

bool Delivery::any_blocked() const {
  for (int local = 0; local < segment_.config().slaves(); ++local) {
    if ((segment_.slots().flags(local) & (Slots::kReady | Slots::kRunning | Slots::kDone)) == 0) return true;
  }
  return false;
}

bool Delivery::is_settled(int local, Instant now) const {
  const Slaves::Life& life = slaves_.life(local);
  if (life.claimed_at) return now - *life.claimed_at > kTimeToSetHandlers || segment_.rank(local).turns > 1;
  return now - life.born_at.value_or(now) > (slaves_.any_claimed() ? kTimeToCallInit : kTimeToSetHandlers);
}

// True if nothing is owed any more.
bool Delivery::pay(Debt& debt, Instant now) {
  const Slaves::Life& life = slaves_.life(debt.local);
  if (!life.born_at) return false;
  if (life.ended_at || now > std::max(debt.since, *life.born_at) + patience_) return true;
  const uint64_t turns = segment_.rank(debt.local).turns;
  if (debt.idle_at_turn == turns || !is_settled(debt.local, now)) return false;
  if (life.claimed_at && !segment_.slots().running(debt.local)) debt.idle_at_turn = turns;
  const std::vector<pid_t> takers = takers_of(life, debt.signal);
  send(takers, debt.signal);
  return !takers.empty();
}

}  // namespace bdmpi
