// How a rank tells what it waits for.
#include <unistd.h>

#include "common/proc.hpp"
#include "libbdmpi/node/abandonment.hpp"
#include "libbdmpi/node/client.hpp"

namespace bdmpi {

void Client::answer_inquiry(Wait& wait, uint64_t arrivals, bool polling) {
  Inquiry& inquiry = record_.inquiry;
  const uint32_t asked = inquiry.asked.load();
  if (asked == inquiry.answered.load(std::memory_order_relaxed)) return;
  if (recorder_) recorder_->flush();
  WaitReport report;
  report.arrivals = arrivals;
  report.turns = record_.turns;
  report.empty_polls = empty_polls_;
  report.polling = polling ? 1 : 0;
  const uint64_t alone = has_watching_thread() ? 2 : 1;
  report.threaded = threaded_ && proc::Text("/proc/self/status").number("\nThreads:") != alone ? 1 : 0;
  wait.describe(report);
  inquiry.report = report;
  inquiry.answered = asked;
}

// A world of one has no master to find this out.
void Client::abort_as_deadlocked(Wait& wait) {
  WaitReport report;
  wait.describe(report);
  abort(1, "is alone, and so in a deadlock in " + describe(report, "itself"));
}

}  // namespace bdmpi
