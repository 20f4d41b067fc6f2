#include "libbdmpi/trace/call_log.hpp"

#include <algorithm>
#include <utility>

namespace bdmpi::trace {
namespace {

using namespace std::chrono_literals;

// On average a call is written no more often than this, and no more than so many for each doubling of the
// job's age. A burst may follow a pause, so the calls that pass a delay on are all there.
constexpr uint64_t kShortestSpacing = nanoseconds(50us);
constexpr uint64_t kCallsInTheJobSoFar = 100'000;
constexpr uint64_t kBurst = 1024;

// The clock is read at one empty poll of so many. A rank that takes longer for each is working between them,
// unless it naps.
constexpr uint64_t kPollsALook = 16;
constexpr uint64_t kLongestPoll = nanoseconds(2us);
constexpr uint64_t kLongestNap = nanoseconds(20ms);

}  // namespace

// Ranks start side by side and wait for their master, so only processor time counts so far.
CallLog::CallLog(Logbook& book, Outlet& outlet, Sites& sites, const NodeRecord& node)
    : book_(book), outlet_(outlet), sites_(sites), node_(node) {
  book_.account_until(book_.now());
  book_.charge(Doing::kWorking, nanoseconds(sys::cpu_time(CLOCK_THREAD_CPUTIME_ID)));
}

bool CallLog::may_write() {
  const uint64_t now = book_.accounted();
  const uint64_t spacing = std::max(kShortestSpacing, now / kCallsInTheJobSoFar);
  if (paid_until_ > now + kBurst * spacing) return false;
  paid_until_ = std::max(paid_until_, now) + spacing;
  return true;
}

void CallLog::write(Link link, uint64_t peer, uint64_t number) {
  Call& call = book_.call();
  has_waited_ = false;
  if (!may_write()) {
    call.joins = false;
    return;
  }
  Call record = std::exchange(call, {.site = call.site, .from = call.site});
  record.link = link;
  record.peer = peer;
  record.number = number;
  outlet_.write(record);
  ++written_;
}

void CallLog::write_open_call() {
  const Call& call = book_.call();
  if (call.joins || has_waited_) write(Link::kNone, call.joins ? call.peer : 0, call.joins ? call.number : 0);
}

bool CallLog::was_polling(uint64_t site, WorkMeter::Reading reading) {
  const uint64_t polls = std::exchange(polls_, 0);
  if (polls == 0) return false;
  if (reading.work <= (polls + 1) * kLongestPoll) return true;
  return site == book_.call().site && 2 * reading.naps >= polls && reading.work <= reading.naps * kLongestNap;
}

void CallLog::arrive() {
  if (!Sites::is_new_call()) return;
  const uint64_t site = sites_.current();
  book_.account_until(book_.now());
  Call& call = book_.call();
  const WorkMeter::Reading reading =
      meter_.read(book_.uncharged_running(), node_.paging.load(std::memory_order_relaxed));
  if (was_polling(site, reading)) {
    meter_.skip(book_.uncharged_time() - book_.uncharged_running());
    book_.charge(Doing::kPolling);
    has_waited_ = true;
    if (site == call.site) return;
  }
  write_open_call();
  // Work between polls is written only now, and it came before the open call's site.
  if (call.work >= kShortestSpacing && call.site != 0) write(Link::kNone, 0, 0);
  call.from = std::exchange(call.site, site);
  book_.doing() = Doing::kWorking;
  book_.charge(Doing::kWorking, reading.work);
}

uint64_t CallLog::sent() {
  arrive();
  book_.call().joins ? write_open_call() : write(Link::kNone, 0, 0);
  return written_;
}

void CallLog::received(int sender, uint64_t senders_calls) {
  arrive();
  if (book_.call().joins) write_open_call();
  write(Link::kMessage, static_cast<uint64_t>(sender), senders_calls);
}

void CallLog::got_receipt(int receiver, uint64_t calls_when_sent) {
  arrive();
  if (book_.call().joins) write_open_call();
  write(Link::kReceipt, static_cast<uint64_t>(receiver), calls_when_sent);
}

void CallLog::begin_wait() {
  arrive();
  book_.doing() = Doing::kWaiting;
}

void CallLog::end_wait() {
  book_.account_until(book_.now());
  meter_.skip(book_.uncharged_time());
  book_.charge(Doing::kWaiting);
  book_.doing() = Doing::kWorking;
  has_waited_ = true;
}

void CallLog::polled(bool found) {
  if (found) {
    if (polls_ != 0) arrive();
    book_.doing() = Doing::kWorking;
    return;
  }
  if (polls_ == 0 || polls_ == kPollsALook) arrive();
  book_.doing() = Doing::kPolling;
  ++polls_;
}

void CallLog::join(CollectiveName name) {
  arrive();
  Call& call = book_.call();
  if (call.joins) write_open_call();
  call.joins = true;
  call.peer = name.communicator;
  call.number = name.number;
}

void CallLog::leave(CollectiveName name) {
  arrive();
  const Call& call = book_.call();
  if (call.joins && (call.peer != name.communicator || call.number != name.number)) write_open_call();
  write(Link::kCollective, name.communicator, name.number);
}

}  // namespace bdmpi::trace
