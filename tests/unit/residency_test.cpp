// The residency policy against a simulated node: ranks that sweep their data between barriers, a disk that
// takes time, and a clock.
#include "bdmprun/schedule/residency.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "common/slots.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kFixed = 4 * kMiB;
constexpr int kSweeps = 5;

class SimulatedNode final : Machine, Slots::Waker {
 public:
  SimulatedNode(const Residency::Settings& settings, const std::vector<uint64_t>& sizes, unsigned seed)
      : settings_(settings), words_(sizes.size()), slots_(counts_, words_, *this), random_(seed) {
    slots_.initialize(settings.slots);
    for (const uint64_t size : sizes) ranks_.push_back({.size = size});
  }

  // False if the job gets stuck.
  bool run() {
    while (std::ranges::any_of(ranks_, [](const Rank& rank) { return rank.sweeps <= kSweeps; })) {
      const std::optional<Duration> again = residency_.step(now_);
      check();
      if (now_ > Instant{} + 1h || (!again && events_.empty())) return false;
      const Instant wake = again ? now_ + *again + 1us : Instant::max();
      now_ = events_.empty() ? wake : std::min(wake, events_.begin()->first);
      while (!events_.empty() && events_.begin()->first <= now_) events_.extract(events_.begin()).mapped()();
    }
    return true;
  }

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
    int sweeps = 0;
    bool claimed = false;
  };

  void after(Duration delay, std::function<void()> event) { events_.emplace(now_ + delay, std::move(event)); }
  void after_disk(uint64_t bytes, std::function<void()> event) {
    disk_free_ = std::max(disk_free_, now_) + bytes / kMiB * 1ms + random_() % 500 * 1us;
    events_.emplace(disk_free_, std::move(event));
  }

  void check() {
    uint64_t anonymous = kFixed;
    uint64_t cached = 0;
    for (const Rank& rank : ranks_) anonymous += rank.anonymous, cached += rank.cached;
    peak = std::max(peak, anonymous + cached);
    peak_anonymous = std::max(peak_anonymous, anonymous);
  }

  void finish_turn(int index) {
    Rank& rank = ranks_[index];
    if (++rank.sweeps > kSweeps) {
      rank.anonymous = rank.cached = 0;
      return slots_.finish(index);
    }
    slots_.release(index, 0, rank.in_file == 0);
    if (++arrived_ % ranks_.size() != 0) return;
    for (int other = 0; other < settings_.ranks; ++other) slots_.make_ready(other);
  }

  void wake_rank(int index) override {
    Rank& rank = ranks_[index];
    ++rank.turns;
    after(20ms + random_() % 40 * 1ms, [this, index] { finish_turn(index); });
    // What was not read ahead is read on demand.
    after(15ms, [this, &rank] { read(rank, rank.in_file); });
  }
  void wake_master() override {}

  void read(Rank& rank, uint64_t bytes) {
    bytes = std::min(bytes, rank.in_file - rank.cached);
    rank.cached += bytes;
    bytes_read += bytes;
  }

  RankStatus status(int index) override {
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
  RankMemory measure(int index) override {
    const Rank& rank = ranks_[index];
    return {rank.anonymous, rank.cached, rank.in_file - rank.cached};
  }
  NodeMemory measure_node() override { return {kFixed, 0}; }

  void start(int index, uint64_t) override {
    slots_.mark_born(index);
    after(1ms, [&rank = ranks_[index]] { rank.claimed = true, rank.turns = 1, rank.wanted = rank.size; });
  }
  void answer_growth(int index) override {
    Rank& rank = ranks_[index];
    rank.wanted = 0;
    if (rank.allowed >= rank.size) {
      rank.mapped = rank.anonymous = rank.size;
    } else {
      rank.in_file = rank.size;
    }
    after(30ms, [this, index] { finish_turn(index); });
  }
  void admit(int index) override { slots_.admit(index); }
  bool revoke(int index) override { return slots_.revoke(index); }
  void allow(int index, uint64_t allowance, uint64_t) override { ranks_[index].allowed = allowance; }

  uint64_t load(int index, uint64_t bytes) override {
    after_disk(bytes, [this, index, bytes] {
      if (ranks_[index].sweeps <= kSweeps) read(ranks_[index], bytes);
      residency_.loaded(index, bytes);
    });
    return bytes;
  }
  void evict(int index, const Eviction& eviction) override {
    Rank& rank = ranks_[index];
    const uint64_t converted =
        std::min(rank.anonymous, std::max(eviction.anonymous, excess(rank.mapped, eviction.mapped_limit)));
    after_disk(converted, [this, index, &rank, eviction, converted] {
      EXPECT_EQ(slots_.flags(index) & Slots::kAdmitted, 0);
      rank.mapped = rank.anonymous -= converted;
      rank.in_file += converted;
      rank.cached = excess(rank.cached, eviction.cached);
      bytes_evicted += converted + eviction.cached;
      residency_.evicted(index);
    });
  }
  void trim(int index, uint64_t bytes) override {
    after(1ms, [this, index, bytes] {
      ranks_[index].cached = excess(ranks_[index].cached, bytes);
      residency_.evicted(index);
    });
  }
  bool limit_spill_cache(uint64_t) override { return false; }
  void announce_paging() override {}

  Residency::Settings settings_;
  Slots::Counts counts_{};
  std::vector<Slots::Word> words_;
  Slots slots_;
  Residency residency_{settings_, *this};
  std::vector<Rank> ranks_;
  std::mt19937 random_;
  std::multimap<Instant, std::function<void()>> events_;
  Instant now_;
  Instant disk_free_;
  size_t arrived_ = 0;
};

// Up to 30 ranks of up to `largest` bytes each.
struct RandomJob {
  RandomJob(unsigned seed, uint64_t largest) {
    std::mt19937 random(seed);
    sizes.resize(1 + random() % 30);
    for (uint64_t& size : sizes) data += size = (4 + random() % (largest / kMiB / 2 - 3)) * 2 * kMiB;
    settings = {.ranks = static_cast<int>(sizes.size()),
                .slots = 1 + static_cast<int>(random() % 3),
                .budget = 512 * kMiB};
  }

  std::vector<uint64_t> sizes;
  uint64_t data = 0;
  Residency::Settings settings;
};

TEST(Residency, AJobThatFitsIsLeftAlone) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomJob job(seed, 100 * kMiB);
    job.settings.budget = job.data + kFixed + job.sizes.size() * kMiB / 2 + 32 * kMiB;
    SimulatedNode node(job.settings, job.sizes, seed);
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_EQ(node.bytes_evicted + node.bytes_read, 0) << "seed " << seed;
  }
}

TEST(Residency, SweepsKeepToTheBudgetAndDoNotRereadWhatItHolds) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomJob job(seed, 80 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_LE(node.peak, job.settings.budget) << "seed " << seed;
    ASSERT_LE(node.bytes_read, kSweeps * excess(job.data, job.settings.budget / 2)) << "seed " << seed;
  }
}

TEST(Residency, RanksOfAnySizeFinishWithoutTooMuchAnonymousMemory) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomJob job(seed, 900 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_LE(node.peak_anonymous, job.settings.budget) << "seed " << seed;
  }
}

}  // namespace
}  // namespace bdmpi
