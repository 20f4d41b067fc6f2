// A clock, and a node's memory and disk on it, for the real residency policy to steer.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "bdmprun/schedule/residency.hpp"
#include "common/slots.hpp"
#include "common/turn_plan.hpp"

namespace bdmpi::test {

using namespace std::chrono_literals;

class Timeline {
 public:
  using Event = std::function<void()>;

  Instant now() const { return now_; }
  void at(Instant time, Event event) { events_.emplace(time, std::move(event)); }
  void after(Duration delay, Event event) { at(now_ + delay, std::move(event)); }

  // Events of one time run in the order of their making. False if there is none.
  bool run_next() {
    if (events_.empty()) return false;
    const auto next = events_.extract(events_.begin());
    now_ = next.key();
    next.mapped()();
    return true;
  }

 private:
  Instant now_;
  std::multimap<Instant, Event> events_;
};

// Each rank allocates its size when it starts, and touches all of that in every turn. Every third one fetches
// its memory, and the others leave that to the page cache.
class FakeMachine final : Machine {
 public:
  static constexpr uint64_t kFixed = 4 * kMiB;

  struct Hooks {
    std::function<void(int rank)> started;         // It has its data, and is still in its first turn.
    std::function<void()> changed;                 // The master has something to look at.
    std::function<void(int rank)> preempted = {};  // It is to give up its slot.
  };

  FakeMachine(const Residency::Settings& settings, const std::vector<uint64_t>& sizes, Slots& slots,
              Timeline& time, unsigned seed, Hooks hooks)
      : residency(settings, *this), slots_(slots), time_(time), random_(seed), hooks_(std::move(hooks)) {
    for (const uint64_t size : sizes) ranks_.push_back({.size = size});
  }

  // What was not read ahead is read on demand.
  void begin_turn(int index) {
    ++ranks_[index].turns;
    after(15ms, [this, &rank = ranks_[index]] { read(rank, rank.in_file); });
  }
  void block(int index) { slots_.release(index, 0, ranks_[index].in_file == 0); }
  void exit(int index) {
    ranks_[index].exited = true;
    ranks_[index].anonymous = ranks_[index].cached = 0;
    slots_.finish(index);
  }

  std::optional<Duration> step() {
    const std::optional<Duration> again = residency.step(time_.now());
    uint64_t anonymous = kFixed;
    uint64_t cached = 0;
    for (const Rank& rank : ranks_) anonymous += rank.anonymous, cached += rank.cached;
    peak = std::max(peak, anonymous + cached);
    peak_anonymous = std::max(peak_anonymous, anonymous);
    return again;
  }

  Residency residency;
  std::optional<uint64_t> budget;  // Replaces the first.
  Duration time_for_a_mib = 1ms;
  bool orders_need_room = false;  // Told to page out, a rank first asks for more, as its malloc may.
  bool ranks_reuse = false;       // A turn goes over the rank's memory again and again.
  bool ranks_borrow = false;
  bool some_ignore_orders = false;  // While they run, as in a long system call.
  uint64_t spill_cached = 0;
  uint64_t unpageable = 0;     // The node's, beside kFixed.
  uint64_t touched_again = 0;  // Of its file, by a rank that has carried out an order.
  uint64_t orders = 0;
  uint64_t bytes_fetched = 0;
  uint64_t looks = 0;  // At a rank's status.
  uint64_t bytes_read = 0;
  uint64_t bytes_evicted = 0;
  uint64_t peak = 0;
  uint64_t peak_anonymous = 0;

 private:
  struct Rank {
    uint64_t size;
    uint64_t mapped = 0;
    uint64_t anonymous = 0;
    uint64_t in_file = 0;
    uint64_t cached = 0;
    uint64_t allowed = 0;
    uint64_t wanted = 0;
    uint64_t turns = 0;
    bool claimed = false;
    bool exited = false;
    bool has_order = false;
  };

  void after(Duration delay, Timeline::Event event) {
    time_.after(delay, [this, event = std::move(event)] {
      event();
      hooks_.changed();
    });
  }
  void after_disk(uint64_t bytes, Timeline::Event event) {
    disk_free_ = std::max(disk_free_, time_.now()) + bytes / kMiB * time_for_a_mib + random_() % 500 * 1us;
    after(disk_free_ - time_.now(), std::move(event));
  }

  void read(Rank& rank, uint64_t bytes) {
    bytes = std::min(bytes, rank.in_file - rank.cached);
    rank.cached += bytes;
    bytes_read += bytes;
  }

  RankStatus status(int index) override {
    ++looks;
    const Rank& rank = ranks_[index];
    const auto has = [flags = slots_.flags(index)](Slots::Flag flag) { return (flags & flag) != 0; };
    const auto state = has(Slots::kDone)      ? RankStatus::kDone
                       : has(Slots::kRunning) ? RankStatus::kRunning
                       : has(Slots::kReady)   ? RankStatus::kReady
                                              : RankStatus::kBlocked;
    return {.state = state,
            .admitted = has(Slots::kAdmitted),
            .polling = has(Slots::kPolling),
            .slot_reassigned = has(Slots::kSlotReassigned),
            .unborn = has(Slots::kUnborn),
            .claimed = rank.claimed,
            .has_file = rank.in_file != 0,
            .turns = rank.turns,
            .mapped = rank.mapped,
            .outside_heap = rank.claimed ? 256 * kKiB : 0,
            .wanted = rank.wanted,
            .borrows = ranks_borrow ? rank.mapped / 4 : 0,
            .working_set = ranks_reuse && rank.turns > 1 ? rank.size : 0};
  }
  std::vector<int> running() override {
    std::vector<int> found;
    for (int index = 0; index < std::ssize(ranks_); ++index) {
      if (slots_.running(index)) found.push_back(index);
    }
    return found;
  }
  RankMemory measure(int index) override {
    const Rank& rank = ranks_[index];
    const uint64_t on_disk = slots_.running(index) ? 0 : rank.in_file - rank.cached;
    const uint64_t to_fetch = index % 3 == 2 ? round_down(on_disk, kExtentBytes) : 0;
    return {rank.anonymous, rank.cached, on_disk - to_fetch, to_fetch};
  }
  Holdings holdings(int index) override {
    Holdings holdings{};
    holdings.add({Cost::kRead, {}}, ranks_[index].cached);
    holdings.add({Cost::kWrite, {}}, ranks_[index].anonymous);
    return holdings;
  }
  NodeMemory measure_node() override { return {kFixed + unpageable, spill_cached}; }

  std::optional<uint64_t> claim_budget(uint64_t, bool) override { return budget; }

  void start(int index, uint64_t) override {
    slots_.mark_born(index);
    after(1ms, [&rank = ranks_[index]] { rank.claimed = true, rank.turns = 1, rank.wanted = rank.size; });
  }
  void answer_growth(int index, bool) override {
    Rank& rank = ranks_[index];
    rank.wanted = 0;
    if (rank.mapped + rank.in_file != 0) return;
    if (rank.allowed >= rank.size) {
      rank.mapped = rank.anonymous = rank.size;
    } else {
      rank.in_file = rank.size;
    }
    after(30ms, [this, index] { hooks_.started(index); });
  }
  void settle_growth(int, uint32_t) override {}
  void admit(int index) override { slots_.admit(index); }
  bool revoke(int index) override { return slots_.revoke(index); }
  void allow(int index, uint64_t allowance, uint64_t) override { ranks_[index].allowed = allowance; }

  uint64_t load(int index, uint64_t bytes) override {
    after_disk(bytes, [this, index, bytes] {
      if (!ranks_[index].exited) read(ranks_[index], bytes);
      residency.loaded(index, bytes);
    });
    return bytes;
  }
  void give_order(int index, const Order& order) override {
    Rank& rank = ranks_[index];
    ++orders;
    EXPECT_FALSE(std::exchange(rank.has_order, true));
    const bool is_running = slots_.running(index);
    EXPECT_TRUE(is_running ? order.fetch == 0 : (slots_.flags(index) & Slots::kAdmitted) == 0);
    if (is_running && some_ignore_orders && index % 2 == 0) {
      return after(100ms, [this, index, &rank] {
        rank.has_order = false;
        residency.order_done(index, std::nullopt);
      });
    }
    if (orders_need_room && !is_running && order.release != 0 && rank.wanted == 0)
      rank.wanted = rank.mapped + 8 * kMiB;
    const uint64_t dropped = std::min(rank.cached, order.release);
    const uint64_t converted = std::min(
        rank.anonymous,
        round_up(std::max(order.release - dropped, excess(rank.mapped, order.mapped_limit)), kExtentBytes));
    after_disk(converted + order.fetch, [=, this, &rank] {
      rank.has_order = false;
      if (rank.exited) return residency.order_done(index, 0);
      const uint64_t fetched = std::min(order.fetch, rank.in_file - rank.cached);
      rank.mapped = rank.anonymous += fetched - converted;
      rank.in_file += converted - fetched;
      rank.cached -= dropped;
      bytes_evicted += converted + dropped;
      bytes_read += fetched;
      bytes_fetched += fetched;
      read(rank, excess(touched_again, rank.cached));
      residency.order_done(index, converted + dropped);
    });
  }
  void preempt(int index) override {
    after(1ms, [this, index] { hooks_.preempted(index); });
  }
  bool limit_spill_cache(uint64_t bytes) override {
    if (bytes >= spill_cached) return false;
    after(1ms, [this, bytes] { spill_cached = std::min(spill_cached, bytes); });
    return true;
  }
  void announce_paging() override {}

  Slots& slots_;
  Timeline& time_;
  std::mt19937 random_;
  Hooks hooks_;
  std::vector<Rank> ranks_;
  Instant disk_free_;
};

}  // namespace bdmpi::test
