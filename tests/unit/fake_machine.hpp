// A clock, and a node's memory and disk on it, for the real residency policy to steer.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "bdmprun/schedule/residency.hpp"
#include "common/slots.hpp"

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

// Each rank allocates its size when it starts, and touches all of that in every turn.
class FakeMachine final : Machine {
 public:
  static constexpr uint64_t kFixed = 4 * kMiB;

  struct Hooks {
    std::function<void(int rank)> started;  // It has its data, and is still in its first turn.
    std::function<void()> changed;          // The master has something to look at.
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
  uint64_t looks = 0;             // At a rank's status.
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
    std::optional<Eviction> held_order = {};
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
            .unborn = has(Slots::kUnborn),
            .claimed = rank.claimed,
            .has_file = rank.in_file != 0,
            .turns = rank.turns,
            .mapped = rank.mapped,
            .wanted = rank.wanted};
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
    return {rank.anonymous, rank.cached, rank.in_file - rank.cached};
  }
  NodeMemory measure_node() override { return {kFixed, 0}; }

  std::optional<uint64_t> claim_budget(uint64_t, bool) override { return budget; }

  void start(int index, uint64_t) override {
    slots_.mark_born(index);
    after(1ms, [&rank = ranks_[index]] { rank.claimed = true, rank.turns = 1, rank.wanted = rank.size; });
  }
  void answer_growth(int index, bool) override {
    Rank& rank = ranks_[index];
    rank.wanted = 0;
    if (const auto order = std::exchange(rank.held_order, std::nullopt)) return page_out(index, *order);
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
  void evict(int index, const Eviction& eviction) override {
    if (!orders_need_room) return page_out(index, eviction);
    ranks_[index].held_order = eviction;
    after(100us, [&rank = ranks_[index]] { rank.wanted = rank.mapped + 8 * kMiB; });
  }
  void page_out(int index, const Eviction& eviction) {
    Rank& rank = ranks_[index];
    const uint64_t converted =
        std::min(rank.anonymous, std::max(eviction.anonymous, excess(rank.mapped, eviction.mapped_limit)));
    after_disk(converted, [this, index, &rank, eviction, converted] {
      EXPECT_EQ(slots_.flags(index) & Slots::kAdmitted, 0);
      rank.mapped = rank.anonymous -= converted;
      rank.in_file += converted;
      rank.cached = excess(rank.cached, eviction.cached);
      bytes_evicted += converted + eviction.cached;
      residency.evicted(index);
    });
  }
  void trim(int index, uint64_t bytes) override {
    after(1ms, [this, index, bytes] {
      ranks_[index].cached = excess(ranks_[index].cached, bytes);
      residency.evicted(index);
    });
  }
  void shrink(int index) override {
    after(1ms, [&rank = ranks_[index]] {
      if (rank.exited) return;
      const uint64_t converted = excess(rank.mapped, rank.allowed);
      rank.mapped = rank.anonymous -= converted;
      rank.in_file += converted;
    });
  }
  void hold_to_disk(int) override {}
  bool limit_spill_cache(uint64_t) override { return false; }
  void announce_paging() override {}

  Slots& slots_;
  Timeline& time_;
  std::mt19937 random_;
  Hooks hooks_;
  std::vector<Rank> ranks_;
  Instant disk_free_;
};

}  // namespace bdmpi::test
