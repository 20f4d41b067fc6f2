// How a rank waits: giving up its slot, sleeping, serving the master, and getting a slot again.
#include <sched.h>
#include <unistd.h>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/abi/pinning.hpp"
#include "libbdmpi/node/client.hpp"
#include "libbdmpi/node/ended_loans.hpp"
#include "libbdmpi/node/time_slice.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// About what sleeping and being woken would cost.
constexpr Duration kSpin = 30us;

// On a spare core a rank lingers for longer than it takes to wake another. Otherwise two ranks that trade
// turns would go on sleeping once one of them had.
constexpr Duration kLinger = 15us;
constexpr Duration kLingerOnSpareCore = 60us;

// A rank that has lingered in vain skips that for twice as many sleeps as the last time, up to this many.
constexpr uint32_t kMostLingerBackoff = 1024;

// Enough to keep the link busy, and little enough to stay in the processor's cache.
constexpr uint64_t kOutboundBytes = 3 * kMiB;
constexpr Duration kLinkPatience = 3ms;

// A blocked thread looks whether the others still use the CPU, at intervals that double between these two.
constexpr Duration kFirstLookAtThreads = 100us;
constexpr Duration kLookAtThreadsEvery = 2ms;
constexpr Duration kSpareSlotAfter = 1s;

// A run of empty polls yields when it has both the number and the length of any one row. A program that
// polls between pieces of real work meets only the last.
struct PollLimit {
  uint64_t polls;
  Duration length;
};
constexpr std::array kCheapYield{PollLimit{64, 0s}, PollLimit{2, 1ms}};
constexpr std::array kCostlyYield{PollLimit{4096, 2ms}, PollLimit{4, 1s}};

// The same for all the empty polls of a turn, whatever the rank does between them.
constexpr std::array kCheapTurn{PollLimit{64, 10ms}, PollLimit{4, 100ms}};
constexpr std::array kCostlyTurn{PollLimit{4096, 1s}, PollLimit{4, 4s}};

void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

}  // namespace

void Client::wait(Wait& wait, CallSite site, bool collective) {
  polls_in_a_row_.count = 0;
  if (!running() || (wait.advance() != 0 && !spin(wait))) return sleep_until_over(wait, site);
  if (!collective && !heap::should_end_stint(static_cast<uint64_t>(site))) return;
  // The last rank to arrive would otherwise run on at once, even if what it needs next is on disk.
  const heap::Outlook outlook = heap::end_stint(static_cast<uint64_t>(site));
  if ((collective ? outlook.has_plan : outlook.moves_on) && launched_ && !threaded_) {
    wait.before_blocking();
    requeue(wait, Slots::kReady, false);
  }
}

bool Client::has_rival_threads() const { return threaded_ && !sys::is_single_threaded(); }

// Worth it only when the answer can come from someone who is running, and nobody wants the slot. Of a rank's
// threads, only the first to wait spins.
bool Client::spin(Wait& wait) {
  const bool someone_runs = segment_.node().slot_counts.free < config().slots - 1;
  if (!someone_runs || spinning_ || !waiting_threads_.empty()) return false;
  spinning_ = true;
  bool over = false;
  std::optional<Instant> deadline;
  for (unsigned round = 1; !over && segment_.slots().ready() <= 0; ++round) {
    unlock();
    relax_cpu();
    lock();
    over = wait.advance() == 0;
    if (round % 32 != 0) continue;
    const Instant now = Clock::now();
    if (!deadline) deadline = now + kSpin;
    if (now > *deadline) break;
  }
  spinning_ = false;
  return over && (!threaded_ || running());
}

// Asks to be woken after `needed` more arrivals. False if they have come already.
bool Client::arm(uint64_t arrivals, uint64_t needed) {
  // Messages behind a half-done push have been counted but not seen.
  const uint64_t target = arrivals + (record_.inbox.drained() ? needed : 1);
  const uint64_t armed = record_.wake_at.load();
  if (!threaded_ || armed == 0 || target < armed) record_.wake_at = target;
  return record_.arrivals.load() < target;
}

// A thread that spins until this one returns from MPI would keep the slot for ever, so after a while the
// master is told that it may reassign it.
bool Client::others_use_cpu(std::optional<Instant>& since) {
  if (sys::is_single_threaded()) return false;
  if (threads_done_waiting_ > 0) return true;
  const pid_t process = getpid();
  const pid_t self = sys::gettid();
  bool busy = false;
  proc::for_each_thread(process, [&](pid_t thread) {
    if (busy || thread == self || std::ranges::find(waiting_threads_, thread) != waiting_threads_.end())
      return;
    const char state = proc::state_of(process, thread);
    busy = state == 'R' || state == 'D';
  });
  if (!since) since = Clock::now();
  record_.spare_slot = busy && Clock::now() - *since > kSpareSlotAfter;
  return busy;
}

bool Client::may_stay_admitted(const heap::Outlook& outlook) const {
  const MemoryAccount& memory = record_.memory;
  return !launched_ ||
         (!outlook.has_plan && !outlook.changed && memory.anonymous_mapped <= memory.anonymous_allowed);
}

void Client::sleep_until_over(Wait& wait, CallSite site) {
  bool prepared = false;
  bool is_over = false;
  std::optional<Instant> busy_since;
  Duration look_after = kFirstLookAtThreads;
  const pid_t thread = has_rival_threads() ? sys::gettid() : 0;
  if (thread != 0) waiting_threads_.push_back(thread);
  for (;;) {
    const uint32_t bell = record_.bell.load();
    const uint64_t arrivals = record_.arrivals.load();
    const uint64_t needed = wait.advance();
    std::optional<Duration> timeout;
    if (needed == 0) {
      if (!std::exchange(is_over, true)) ++threads_done_waiting_;
      segment_.make_ready(local_);
      if (running()) break;
    } else if (!arm(arrivals, needed)) {
      continue;
    } else if (!launched_ && !has_rival_threads()) {
      abort_as_deadlocked(wait);
    } else if (!running()) {
      answer_inquiry(wait, arrivals, false);
    } else {
      if (others_use_cpu(busy_since)) {
        timeout = std::exchange(look_after, std::min(2 * look_after, kLookAtThreadsEvery));
      } else {
        if (!std::exchange(prepared, true)) wait.before_blocking();
        const heap::Outlook outlook =
            end_turn(false) ? heap::end_stint(static_cast<uint64_t>(site)) : heap::Outlook{};
        segment_.slots().release(local_, 0, may_stay_admitted(outlook));
      }
    }
    if (!serve_order()) sleep(bell, timeout);
  }
  --threads_done_waiting_;
  if (!threaded_) record_.wake_at.store(0, std::memory_order_relaxed);
  if (thread != 0) std::erase(waiting_threads_, thread);
  if (busy_since) record_.spare_slot = false;
  begin_turn();
}

void Client::requeue(Wait& duties, uint8_t becomes, bool stay_admitted) {
  end_turn(true);
  segment_.slots().release(local_, becomes, stay_admitted);
  for (;;) {
    const uint32_t bell = record_.bell.load();
    duties.advance();
    segment_.slots().make_ready(local_);  // Another thread may have taken the turn, and blocked.
    if (running()) break;
    if (!serve_order()) sleep(bell, std::nullopt);
  }
  begin_turn();
}

// Watches the bell for a moment. With a core to spare, ranks that trade short turns then never sleep.
bool Client::linger(uint32_t bell) {
  if (has_rival_threads()) return false;
  if (sleeps_until_linger_ > 0) {
    --sleeps_until_linger_;
    return false;
  }
  const Duration patience = config().has_spare_core ? kLingerOnSpareCore : kLinger;
  for (const Instant deadline = Clock::now() + patience; Clock::now() < deadline; relax_cpu()) {
    if (record_.bell.load() == bell) continue;
    linger_backoff_ = 1;
    return true;
  }
  sleeps_until_linger_ = linger_backoff_;
  linger_backoff_ = std::min(2 * linger_backoff_, kMostLingerBackoff);
  return false;
}

// The waker raises the bell and then reads `sleepers`; we raise `sleepers` and the kernel then reads the
// bell.
void Client::sleep(uint32_t bell, std::optional<Duration> timeout) {
  release_ended_loans(store_);
  if (linger(bell)) return;
  store_.rest();
  unlock();
  ++record_.sleepers;
  sys::futex_wait(record_.bell, bell, timeout);
  --record_.sleepers;
  lock();
}

bool Client::serve_order() {
  if (record_.memory.order_given == record_.memory.order_done) return false;
  if (store_.spill_is_crowded()) heap::end_loans();
  return heap::serve_order(segment_, local_, heap::Context::kCall);
}

void Client::begin_turn() {
  if (std::exchange(in_turn_, true)) return;
  if (launched_ && record_.turns == 0) start_time_slices({&segment_, local_, &in_library_});
  record_.turns.store(record_.turns.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (abi::is_pinned.load(std::memory_order_relaxed) && config().slaves() > config().slots) abi::unpin();
  polls_in_a_row_.count = polls_in_turn_.count = 0;
  heap::resume();
  if (recorder_) recorder_->begin_turn();
}

// False if none had begun: the rank was given a slot for a wait that was not over.
bool Client::end_turn(bool stays_ready) {
  if (recorder_) recorder_->end_turn(stays_ready);
  return std::exchange(in_turn_, false);
}

void Client::pace() {
  NodeRecord& node = segment_.node();
  for (;;) {
    const uint32_t bell = node.outbound_bell.load();
    if (node.outbound_bytes.load() < kOutboundBytes || segment_.slots().ready() > 0) return;
    if (link_stalled_at_ == bell) return;
    link_stalled_at_ = bell;
    ++node.outbound_sleepers;
    sys::futex_wait(node.outbound_bell, bell, kLinkPatience);
    --node.outbound_sleepers;
  }
}

bool Client::poll_limit_reached(bool costly) {
  const Instant now = Clock::now();
  const auto count_against = [&](Polls& polls, const auto& limits) {
    if (++polls.count == 1) polls.first = now;
    return std::ranges::any_of(limits, [&](const PollLimit& limit) {
      return polls.count >= limit.polls && now - polls.first >= limit.length;
    });
  };
  return count_against(polls_in_a_row_, costly ? kCostlyYield : kCheapYield) ||
         count_against(polls_in_turn_, costly ? kCostlyTurn : kCheapTurn);
}

void Client::polled(bool found, Wait& duties, CallSite site) {
  if (!running()) return requeue(duties, Slots::kReady, true);
  if (found) {
    polls_in_a_row_.count = 0;
    return;
  }
  ++empty_polls_;
  answer_inquiry(duties, record_.arrivals.load(), true);
  if (segment_.slots().ready() <= 0) {
    // What the rank polls for may have to come from a master or a thread that is short of a core.
    if (++lonely_polls_ % (has_rival_threads() ? 16 : 256) != 0) return;
    unlock();
    sched_yield();
    lock();
    return;
  }
  const bool others_shut_out = segment_.slots().shut_out() > 0;
  if (!poll_limit_reached(others_shut_out && segment_.node().paging)) return;
  const heap::Outlook outlook = heap::end_stint(static_cast<uint64_t>(site));
  requeue(duties, Slots::kReady | Slots::kPolling, !others_shut_out && may_stay_admitted(outlook));
}

void Client::yield(Wait& duties, CallSite site) {
  if (segment_.slots().ready() <= 0) return;
  const heap::Outlook outlook = heap::end_stint(static_cast<uint64_t>(site));
  requeue(duties, Slots::kReady | Slots::kPolling,
          segment_.slots().shut_out() <= 0 && may_stay_admitted(outlook));
}

}  // namespace bdmpi
