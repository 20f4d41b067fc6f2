#include "bdmprun/stall/census.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRoundEvery = 1s;
constexpr Duration kTimeToAnswer = 200ms;
constexpr Duration kWarnAfter = 10s;
constexpr Duration kTimeForThreads = 5s;  // After a signal, for sleeping threads to make a call.
constexpr Duration kLongestStep = 2s;

std::string in_seconds(Duration time) { return std::to_string(time / 1s) + " s"; }

}  // namespace

Duration Census::step(Instant now) {
  clock_ += std::min(now - std::exchange(last_step_, now).value_or(now), kLongestStep);
  check_heartbeat();
  if (node_ != 0) return kRoundEvery;
  if (answers_missing_ == 0 && inquiry_waits_ && next_round_ != Kind::kViews) {
    open_round(Kind::kAsk);
  } else if (answers_missing_ == 0 && clock_ >= next_round_at_) {
    open_round(next_round_);
  }
  return answers_missing_ == 0 ? next_round_at_ - clock_ : kRoundEvery;
}

void Census::check_heartbeat() {
  const bool expects_note = node_ != 0 || answers_missing_ > 0;
  const Duration limit = link_timeout_ + (node_ == 0 ? 0s : kMastersLead);
  if (!expects_note || clock_ - heard_at_ < limit || std::exchange(is_cut_off_, true)) return;
  const auto silent = node_ == 0 ? static_cast<int>(std::ranges::find(awaited_, true) - awaited_.begin()) : 0;
  const int first = shape_.first_rank(silent);
  own_.cut_off("node " + std::to_string(silent) + ", with ranks " + std::to_string(first) + " to " +
               std::to_string(first + shape_.slaves(silent) - 1) + ", has been silent for " +
               in_seconds(limit) +
               (answers_missing_ > 1 ? ", like " + std::to_string(answers_missing_ - 1) + " more" : "") +
               "; check the host and the network, or raise -link-timeout");
}

void Census::inquire() {
  if (node_ != 0) return send(0, {.kind = Kind::kInquiry});
  inquiry_waits_ = true;
}

void Census::send(int node, const Note& note, std::span<const RankView> views) {
  std::string bytes(reinterpret_cast<const char*>(&note), sizeof note);
  if (!views.empty()) bytes.append(reinterpret_cast<const char*>(views.data()), views.size_bytes());
  own_.send(node, bytes);
}

void Census::receive(int from, std::string_view note) {
  Note head;
  std::vector<RankView> views(excess(note.size(), sizeof head) / sizeof(RankView));
  const bool is_whole = note.size() == sizeof head + views.size() * sizeof(RankView);
  if (is_whole) std::memcpy(&head, note.data(), sizeof head);
  const bool wants_views = round_ == Kind::kCountAndViews || round_ == Kind::kViews;
  const bool is_expected =
      head.kind == Kind::kAnswer ? node_ == 0 && answers_missing_ > 0 && awaited_.at(from) &&
                                       std::cmp_equal(views.size(), wants_views ? shape_.slaves(from) : 0)
      : head.kind == Kind::kInquiry ? node_ == 0
                                    : head.kind < Kind::kAnswer && from == 0 && node_ != 0;
  if (!is_whole || !is_expected)
    throw std::runtime_error("node " + std::to_string(from) + " sent a malformed note");

  if (!views.empty()) std::memcpy(views.data(), note.data() + sizeof head, note.size() - sizeof head);
  if (head.kind == Kind::kAnswer) return record(from, head.count, views);
  if (head.kind == Kind::kInquiry) return inquire();
  heard_at_ = clock_;
  answer(head.kind);
}

// The views come first, since counting asks the ranks that poll again.
void Census::answer(Kind question) {
  if (question == Kind::kAsk) own_.ask_all();
  if (question == Kind::kGiveUp) own_.give_up();
  const std::vector<RankView> views =
      question == Kind::kCountAndViews || question == Kind::kViews ? own_.views() : std::vector<RankView>();
  const Headcount count = question <= Kind::kCountAndViews ? own_.count() : Headcount{};
  node_ == 0 ? record(0, count, views) : send(0, {.kind = Kind::kAnswer, .count = count}, views);
}

void Census::open_round(Kind kind) {
  round_ = kind;
  heard_at_ = clock_;
  answers_missing_ = shape_.nodes;
  awaited_.assign(static_cast<size_t>(shape_.nodes), true);
  sum_ = {};
  for (int node = 1; node < shape_.nodes; ++node) send(node, {.kind = kind});
  answer(kind);
}

void Census::record(int from, const Headcount& count, std::span<const RankView> views) {
  awaited_[static_cast<size_t>(from)] = false;
  sum_ = {std::max(sum_.state, count.state), sum_.arrivals + count.arrivals, sum_.turns + count.turns,
          sum_.sent + count.sent, sum_.received + count.received};
  if (!views.empty()) {
    views_.resize(static_cast<size_t>(shape_.ranks));
    std::ranges::copy(views, views_.begin() + shape_.first_rank(from));
  }
  if (--answers_missing_ == 0) conclude();
}

void Census::conclude() {
  next_round_ = round_ == Kind::kAsk ? Kind::kViews : Kind::kCount;
  next_round_at_ = clock_ + (round_ == Kind::kAsk ? kTimeToAnswer : kRoundEvery);
  if (round_ == Kind::kViews) {
    inquiry_waits_ = false;
    own_.say("what the ranks are doing:" + wait_table(shape_, views_));
  } else if (round_ == Kind::kGiveUp) {
    gave_up_ = true;
    last_sum_ = {Headcount::kBusy};
  } else if (round_ != Kind::kAsk && judging_) {
    judge();
  }
  views_ = {};
}

void Census::judge() {
  const Headcount last = std::exchange(last_sum_, sum_);
  const Headcount::State state = std::max(last.state, sum_.state);
  const bool is_unchanged =
      sum_.arrivals == last.arrivals && sum_.sent == last.sent && sum_.received == last.received;
  if (!is_unchanged) warned_ = false;
  if (!is_unchanged || state > Headcount::kPolling || sum_.state == Headcount::kExited) {
    stalled_since_ = clock_;
    if (is_unchanged && state == Headcount::kUnconfirmed) next_round_at_ = clock_ + kTimeToAnswer;
    return;
  }

  const Duration stalled_for = clock_ - stalled_since_;
  if (sum_.sent != sum_.received) {
    if (stalled_for < link_timeout_ || std::exchange(is_cut_off_, true)) return;
    return own_.cut_off("all ranks wait, and messages between nodes have not arrived for " +
                        in_seconds(link_timeout_) + "; check the network, or raise -link-timeout");
  }
  const bool is_deadlock = state == Headcount::kStuck && sum_.turns == last.turns;
  if (expects_leavers_ && !gave_up_ &&
      (is_deadlock || (state == Headcount::kThreaded && stalled_for >= kTimeForThreads))) {
    next_round_ = Kind::kGiveUp;
    next_round_at_ = clock_;
    return;
  }
  if (!is_deadlock && (warned_ || stalled_for < kWarnAfter)) return;
  if (views_.empty()) {
    next_round_ = Kind::kCountAndViews;
    next_round_at_ = clock_ + kTimeToAnswer;
  } else if (is_deadlock) {
    judging_ = false;
    own_.deadlocked("deadlock: no rank can go on" + wait_table(shape_, views_), wait_cycle(views_));
  } else {
    warned_ = true;
    own_.say("warning: the job may be stuck: all ranks have waited or polled for " + in_seconds(kWarnAfter) +
             " with no message" + wait_table(shape_, views_));
  }
}

}  // namespace bdmpi
