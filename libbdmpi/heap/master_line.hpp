// The paged heap's dealings with the master: how much anonymous memory it may map, and what it reports.
// Never allocates.
#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <mutex>

#include "common/segment.hpp"

namespace bdmpi::heap {

// Until `attach`, it keeps an account of its own, with the allowance that the environment gives and what the
// master adds. Without one, or after `detach`, the allowance is unlimited. Call with the heap's lock.
class MasterLine {
 public:
  void start();
  void attach(Segment& segment, int local);
  void detach();

  MemoryAccount& account() { return record_ != nullptr ? record_.load()->memory : own_; }
  const char* scratch_folder() const { return folder_.data(); }
  bool has_master() const { return own_.anonymous_limit != UINT64_MAX || record_ != nullptr; }
  const NodeRecord* node() const { return record_ != nullptr ? &segment_->node() : nullptr; }
  uint64_t ranks_on_node() const { return static_cast<uint64_t>(segment_->config().slaves()); }
  bool is_running() const { return segment_->slots().running(local_); }
  uint64_t bytes_read_ahead() const { return record_.load()->trace.read_ahead_bytes; }
  void wake_master() { segment_->wake_master(); }
  bool is_forked_child() const { return segment_ != nullptr && record_ == nullptr; }
  bool node_is_paging() const { return record_ != nullptr && segment_->node().paging; }

  bool covers(uint64_t more) { return account().anonymous_mapped + more <= account().anonymous_allowed; }

  // The rank may then fill the last of the host before its next tick.
  bool could_overrun_host() { return record_ != nullptr && segment_->node().host_is_tight && !covers(0); }

  // Unless there is room for `more`, asks the master for it and waits for the answer, without the heap's
  // lock. True if the lock was released.
  bool ask_for_room(uint64_t more, std::unique_lock<std::mutex>& lock);

  // Tells the master of anonymous memory outside the heap, and asks for room for it and for `more` within.
  // It releases the lock meanwhile.
  GrowthAnswer announce(uint64_t outside_heap, uint64_t more, std::unique_lock<std::mutex>& lock);

  // Waits until the node has room for `more`, or cannot be brought to. It releases the lock meanwhile.
  void wait_for_room(uint64_t more, std::unique_lock<std::mutex>& lock) { ask(more, lock); }

  // The room may have to come from the rank that waits for it, so this is called then, with the lock.
  void serve_orders_with(void (*serve)()) { serve_order_ = serve; }

  // Tells it what the process held before any of the library's code ran.
  void announce_start(uint64_t anonymous);

  // The account that the master sees, even before `attach`. Null if there is none.
  MemoryAccount* shared_account();

  // Both take printf formats that complete "rank 3 ...".
  __attribute__((format(printf, 2, 3))) void warn(const char* format, ...);
  [[noreturn]] __attribute__((format(printf, 2, 3))) void fail(const char* format, ...);

  // Why `bytes` more could not go to the scratch file, and what to do; for the calls above.
  std::array<char, 768> explain(int error, uint64_t bytes) const;

 private:
  bool ask(uint64_t more, std::unique_lock<std::mutex>& lock);
  void print(const char* text);
  MemoryAccount* account_before_init();

  MemoryAccount own_{};
  Segment* segment_ = nullptr;
  std::atomic<RankRecord*> record_ = nullptr;
  int local_ = 0;
  void (*serve_order_)() = nullptr;
  uint64_t asked_for_ = 0;  // By the threads that are waiting for room.

  // Where the rank's record is, for a process that has not claimed it.
  std::array<char, 64> segment_path_{};
  uint64_t record_offset_ = 0;
  RankRecord* unclaimed_ = nullptr;
  std::array<char, PATH_MAX> folder_{};
};

}  // namespace bdmpi::heap
