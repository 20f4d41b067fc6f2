#include "bdmprun/job/signalling.hpp"

#include <sys/epoll.h>

#include <cstring>
#include <stdexcept>

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// A batch system signals one process after another. This is its time to reach the ranks by itself.
constexpr Duration kTimeToSpread = 250ms;
constexpr Duration kLookAtWitnessEvery = 10ms;

constexpr Duration kTimeToAnswer = 3s;
constexpr int kFromLauncher = -1;

}  // namespace

Signalling::Signalling(EventLoop& loop, Segment& segment, Slaves& slaves, Witness& witness,
                       std::chrono::seconds grace, Handlers handlers)
    : node_(segment.config().node),
      nodes_(segment.config().shape.nodes),
      slaves_(slaves),
      witness_(witness),
      grace_(grace),
      handlers_(std::move(handlers)),
      delivery_(slaves, segment, grace),
      witness_watch_(loop.watch(witness.fd(), EPOLLIN, [this] { hear_witness(Clock::now()); })) {}

void Signalling::heard(const Signals::Arrival& arrival) {
  if (arrival.at_once) return handlers_.end(judge_signal(arrival.signal));
  expect(arrival.signal, Clock::now());
  if (node_ != 0) return tell(0, Kind::kHeard, arrival.signal);
  request(arrival.signal, arrival.relayed ? kFromLauncher : 0);
}

void Signalling::slave_started(int local) {
  const Instant born = slaves_.life(local).born_at.value_or(Clock::now());
  if (witness_.is_busy()) {
    for (const int signal : {SIGTERM, SIGINT, SIGUSR1, SIGUSR2}) {
      if (witness_.holds(signal)) unreported_since_.emplace(signal, born);
    }
  }
  hear_witness(born);
}

void Signalling::receive(int from, std::string_view note) {
  Note parsed;
  if (note.size() == sizeof parsed) std::memcpy(&parsed, note.data(), sizeof parsed);
  const bool is_expected =
      parsed.kind < Kind::kDeliver ? node_ == 0 : parsed.kind <= Kind::kCancel && from == 0;
  if (!is_expected || !is_for_ranks(parsed.signal)) {
    throw std::runtime_error("node " + std::to_string(from) + " sent a malformed note");
  }
  handle(from, parsed);
}

std::optional<Duration> Signalling::step(Instant now) {
  std::optional<Duration> timeout;
  for (; !orders_.empty(); orders_.pop_front()) {
    const auto [note, due] = orders_.front();
    if (now < due || (now < due + SignalMerger::kLongestWay && witness_.is_busy())) {
      timeout = std::max(due - now, kLookAtWitnessEvery);
      break;
    }
    carry_out(note, now);
  }
  while (!votes_.empty() && votes_.begin()->second.due <= now) {
    conclude_unhandled(votes_.extract(votes_.begin()).mapped().signal);
  }
  if (!votes_.empty()) timeout = sooner(timeout, votes_.begin()->second.due - now);

  // After SIGUSR1 or SIGUSR2 the job may go on for good, but not without one of its ranks.
  if (const std::optional<int> signal = slaves_.left_early_for()) begin_grace(*signal, now);
  if (ending_for_ && deadline_ && *deadline_ <= now) {
    deadline_.reset();
    handlers_.end(judge_grace(*ending_for_, grace_));
  }
  if (deadline_) timeout = sooner(timeout, *deadline_ - now);
  return sooner(timeout, delivery_.step(now));
}

void Signalling::tell(int node, Kind kind, int signal, uint32_t serial) {
  const Note note{.kind = kind, .signal = static_cast<uint16_t>(signal), .serial = serial};
  if (node == node_) return handle(node_, note);
  handlers_.send(node, {reinterpret_cast<const char*>(&note), sizeof note});
}

void Signalling::handle(int from, const Note& note) {
  switch (note.kind) {
    case Kind::kHeard:
      return request(note.signal, from);
    case Kind::kDeliver:
      expect(note.signal, Clock::now());
      return orders_.push_back({note, Clock::now() + kTimeToSpread});
    case Kind::kHandled:
      votes_.erase(note.serial);
      return;
    case Kind::kUnhandled:
      if (const auto vote = votes_.find(note.serial); vote != votes_.end() && --vote->second.missing == 0) {
        conclude_unhandled(votes_.extract(vote).mapped().signal);
      }
      return;
    case Kind::kCancel:
      delivery_.cancel(note.signal);
      return slaves_.expect(note.signal, Instant{});
  }
}

void Signalling::request(int signal, int way) {
  const Instant now = Clock::now();
  if (!merger_.is_new(signal, way, now)) return;
  if (signal == SIGINT && std::exchange(interrupted_, true)) return handlers_.end(judge_signal(signal));
  votes_[++serial_] = {signal, nodes_, now + kTimeToAnswer};
  for (int node = 0; node < nodes_; ++node) tell(node, Kind::kDeliver, signal, serial_);
}

void Signalling::conclude_unhandled(int signal) {
  if (signal != SIGUSR1) return handlers_.end(judge_signal(signal));
  for (int node = 0; node < nodes_; ++node) tell(node, Kind::kCancel, signal);
  handlers_.inquire();
}

void Signalling::expect(int signal, Instant now) {
  slaves_.expect(signal, asks_to_end(signal) ? Instant::max() : now + grace_);
  if (asks_to_end(signal)) begin_grace(signal, now);
}

void Signalling::begin_grace(int signal, Instant now) {
  if (ending_for_) return;
  ending_for_ = signal;
  deadline_ = now + grace_;
}

void Signalling::hear_witness(Instant no_later_than) {
  std::vector<int> signals;
  try {
    if (witness_watch_) signals = witness_.take();
  } catch (const std::exception&) {
    witness_watch_.reset();
    throw;
  }
  for (const int signal : signals) {
    if (!is_for_ranks(signal)) continue;
    std::deque<Instant>& times = witnessed_[signal];
    const auto earlier = unreported_since_.extract(signal);
    const Instant sent = earlier ? earlier.mapped() : no_later_than;
    if (times.empty() || sent - times.back() >= SignalMerger::kStutter) times.push_back(sent);
  }
}

void Signalling::carry_out(const Note& order, Instant now) {
  hear_witness(now);
  unreported_since_.erase(order.signal);
  std::deque<Instant>& times = witnessed_[order.signal];
  std::erase_if(times, [&](Instant time) { return now - time > SignalMerger::kLongestWay; });
  std::optional<Instant> sent_to_all;
  if (!times.empty()) {
    sent_to_all = times.front();
    times.pop_front();
  }
  const bool is_handled = delivery_.deliver(order.signal, sent_to_all);
  if (is_handled && asks_to_end(order.signal)) handlers_.grace_began();
  tell(0, is_handled ? Kind::kHandled : Kind::kUnhandled, order.signal, order.serial);
}

}  // namespace bdmpi
