#include "bdmprun/stall/node_watch.hpp"

#include <utility>

namespace bdmpi {
namespace {

// Ranks that poll less often than this, all told, do work in between.
constexpr Duration kSlowestPoll = std::chrono::microseconds(100);

}  // namespace

RankView::State NodeWatch::state_of(int local) const {
  const uint8_t flags = segment_.slots().flags(local);
  if ((flags & Slots::kDone) != 0) return RankView::kDone;
  if ((flags & Slots::kUnborn) != 0) return RankView::kUnborn;
  const RankRecord& record = segment_.rank(local);
  const Inquiry& inquiry = record.inquiry;
  const bool has_answered = inquiry.asked != 0 && inquiry.answered == inquiry.asked;
  const bool is_current = has_answered && inquiry.report.arrivals == record.arrivals;
  if ((flags & (Slots::kReady | Slots::kRunning)) == 0) {
    return is_current && inquiry.report.polling == 0 && inquiry.report.turns == record.turns
               ? RankView::kWaiting
               : RankView::kSilent;
  }
  if (is_current && inquiry.report.polling != 0) return RankView::kWaiting;
  return (flags & Slots::kRunning) != 0 ? RankView::kRunning : RankView::kReady;
}

// A rank that polls sees the question by itself.
void NodeWatch::ask(int local) {
  ++segment_.rank(local).inquiry.asked;
  if ((segment_.slots().flags(local) & (Slots::kReady | Slots::kRunning)) == 0) segment_.wake_rank(local);
}

Headcount NodeWatch::count(Instant now) {
  Headcount count;
  uint64_t polls = 0;
  std::vector<int> active;
  std::vector<int> silent;
  for (int local = 0; local < segment_.config().slaves(); ++local) {
    const RankRecord& record = segment_.rank(local);
    const RankView::State state = state_of(local);
    Headcount::State liveliness = Headcount::kBusy;
    if (state == RankView::kDone) {
      liveliness = Headcount::kExited;
    } else if (state == RankView::kSilent) {
      liveliness = Headcount::kUnconfirmed;
      silent.push_back(local);
    } else if (state == RankView::kWaiting && record.inquiry.report.polling == 0) {
      liveliness = record.inquiry.report.threaded != 0 ? Headcount::kThreaded : Headcount::kStuck;
    } else if (state == RankView::kWaiting) {
      liveliness = Headcount::kPolling;
      polls += record.inquiry.report.empty_polls;
      active.push_back(local);
    } else if (state != RankView::kUnborn) {
      active.push_back(local);
    }
    count.state = std::max(count.state, liveliness);
    count.arrivals += record.arrivals;
    count.turns += record.turns;
  }
  const Duration elapsed = now - std::exchange(last_count_, now);
  const uint64_t new_polls = excess(polls, std::exchange(last_polls_, polls));
  if ((polls != 0 && std::cmp_less(new_polls, elapsed / kSlowestPoll)) || !segment_.node().outbox.drained())
    count.state = Headcount::kBusy;

  if (std::exchange(last_arrivals_, count.arrivals) != count.arrivals) return count;
  for (const int local : active) ask(local);
  if (count.state == Headcount::kBusy) return count;
  for (const int local : silent) ask(local);
  return count;
}

void NodeWatch::ask_all() {
  for (int local = 0; local < segment_.config().slaves(); ++local) ask(local);
}

void NodeWatch::give_up() {
  for (int local = 0; local < segment_.config().slaves(); ++local) {
    segment_.rank(local).inquiry.is_hopeless = true;
    ask(local);
  }
}

std::vector<RankView> NodeWatch::views() const {
  std::vector<RankView> views(static_cast<size_t>(segment_.config().slaves()));
  for (int local = 0; RankView & view : views) {
    view.state = state_of(local);
    if (view.state == RankView::kWaiting) view.report = segment_.rank(local).inquiry.report;
    ++local;
  }
  return views;
}

}  // namespace bdmpi
