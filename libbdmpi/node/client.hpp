// A rank's side of its node: its messages, its slot and its end. Knows nothing of MPI.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "common/handshake.hpp"
#include "common/segment.hpp"
#include "common/store/store.hpp"
#include "libbdmpi/abi/call_site.hpp"
#include "libbdmpi/heap/pager.hpp"
#include "libbdmpi/trace/recorder.hpp"

namespace bdmpi {

// One thread's wait.
class Wait {
 public:
  // Takes what has arrived and returns 0 when the wait is over. Otherwise returns a lower bound, at least
  // 1, on the messages and notifications still needed: the rank sleeps through fewer, unless one is urgent.
  // Runs under the lock but perhaps without a slot, so it must not touch the program's memory. It is called
  // again after it has returned 0, and must then return 0.
  virtual uint64_t advance() = 0;

  // Called at most once, under the slot, just before the rank gives it up.
  virtual void before_blocking() {}

  // Says what is awaited. It may run without a slot.
  virtual void describe(WaitReport& report) = 0;

 protected:
  ~Wait() = default;
};

// All calls but `abort` need the lock.
class Client {
 public:
  // Claims this process's rank, or makes a world of one. Throws std::exception.
  Client();

  const NodeConfig& config() const { return segment_.config(); }
  int rank() const { return config().first_rank() + local_; }
  bool is_local(int world_rank) const {
    return world_rank >= config().first_rank() && world_rank < config().first_rank() + config().slaves();
  }
  Segment& segment() { return segment_; }
  MessageStore& store() { return store_; }
  trace::Recorder* recorder() { return recorder_.get(); }  // Null unless the job is traced.

  // The library's one lock. It costs a branch until `allow_threads` has been called.
  void allow_threads() { threaded_ = true; }
  void lock() {
    if (threaded_) mutex_.lock();
    in_library_.store(true, std::memory_order_relaxed);
  }
  void unlock() {
    in_library_.store(false, std::memory_order_relaxed);
    if (threaded_) mutex_.unlock();
  }

  void post(Ref message) {
    polls_in_a_row_.count = 0;
    segment_.post(store_, message);
  }
  // Before a large send to another node: waits, briefly and only while nobody wants the slot, for the master
  // to catch up. That costs less than spilling what a fast network is about to take.
  void pace();

  // Counts as an arrival, for a thread that waits for what another has just done.
  void notify_self() { segment_.notify(local_); }

  Ref take() { return record_.inbox.pop(store_); }

  // Returns, under a slot, once `wait` is over. The lock is released while the thread sleeps.
  // `collective` marks the start of a new stint of the program even when the rank does not block.
  void wait(Wait& wait, CallSite site, bool collective = false);

  // Reports a Test or Iprobe; empty ones yield the slot. `yield` does so at once, for a sender that has
  // buffered too much. While the rank awaits its next turn, `duties.advance()` serves urgent messages; its
  // result is ignored.
  void polled(bool found, Wait& duties, CallSite site);
  void yield(Wait& duties, CallSite site);

  void enter_critical(Wait& duties, CallSite site);
  void exit_critical();

  // A collective over all ranks needs nothing more, which the rank may see without a slot; it has returned;
  // and the program has called BDMPI_Superstep. -stats and a trace count supersteps from these.
  void end_superstep();
  void leave_collective() { left_collective_ = Clock::now(); }
  void mark(std::string_view label);

  void finalize();

  // Flushes stdio and ends the job. `reason` completes "rank 3 ...".
  [[noreturn]] void abort(int code, std::string_view reason);

 private:
  explicit Client(std::optional<Claim> claim);

  bool running() { return segment_.slots().running(local_); }
  bool has_rival_threads() const;
  bool spin(Wait& wait);
  bool arm(uint64_t arrivals, uint64_t needed);
  bool others_use_cpu(std::optional<Instant>& since);
  bool may_stay_admitted(const heap::Outlook& outlook) const;
  void requeue(Wait& duties, uint8_t becomes, bool stay_admitted);
  void sleep_until_over(Wait& wait, CallSite site);
  void sleep(uint32_t bell, std::optional<Duration> timeout);
  bool linger(uint32_t bell);
  bool poll_limit_reached(bool costly);
  bool serve_order();
  void answer_inquiry(Wait& wait, uint64_t arrivals, bool polling);
  [[noreturn]] void abort_as_deadlocked(Wait& wait);
  void begin_turn();
  bool end_turn(bool stays_ready);

  bool launched_;
  int local_;
  sys::Fd lifeline_;
  Segment segment_;
  RankRecord& record_;
  MessageStore store_;
  std::unique_ptr<trace::Recorder> recorder_;
  std::mutex mutex_;
  std::atomic<bool> in_library_ = false;  // Some thread has the lock.
  bool threaded_ = false;
  bool spinning_ = false;
  std::vector<pid_t> waiting_threads_;  // Those that are blocked in MPI, if there may be several.
  int threads_done_waiting_ = 0;        // They need only the slot, which no other thread may then give up.
  bool in_turn_ = false;
  int critical_depth_ = 0;
  bool has_critical_place_ = false;
  // Empty polls while another rank was ready: since this one last did anything else, and since its turn
  // began.
  struct Polls {
    uint64_t count = 0;
    Instant first;
  };
  Polls polls_in_a_row_;
  Polls polls_in_turn_;
  uint64_t lonely_polls_ = 0;
  uint64_t empty_polls_ = 0;

  Instant left_collective_;
  uint32_t sleeps_until_linger_ = 0;
  uint32_t linger_backoff_ = 1;
  std::optional<uint32_t> link_stalled_at_;  // The outbound bell, when pacing last began to wait.
};

}  // namespace bdmpi
