// The residency policy against a simulated node, whose ranks sweep their data between barriers.
#include "tests/unit/fake_machine.hpp"

namespace bdmpi::test {
namespace {

constexpr int kSweeps = 5;

class SimulatedNode final : Slots::Waker {
  Timeline time_;
  Slots::Counts counts_{};
  std::vector<Slots::Word> words_;
  Slots slots_;

 public:
  SimulatedNode(const Residency::Settings& settings, const std::vector<uint64_t>& sizes, unsigned seed)
      : words_(sizes.size()),
        slots_(counts_, words_, *this),
        machine(settings, sizes, slots_, time_, seed,
                {[this](int index) { finish_turn(index); }, [] {}, [this](int index) { interrupt(index); }}),
        sweeps_(sizes.size()),
        stints_(sizes.size()),
        random_(seed) {
    slots_.initialize(settings.slots);
  }

  // False if the job gets stuck.
  bool run() {
    for (Instant alarm; std::ranges::min(sweeps_) <= kSweeps;) {
      const std::optional<Duration> again = machine.step();
      if (again && (alarm <= time_.now() || time_.now() + *again + 1us < alarm))
        time_.at(alarm = time_.now() + *again + 1us, [] {});
      if (time_.now() > Instant{} + 1h || !time_.run_next()) return false;
    }
    return true;
  }

  Instant now() const { return time_.now(); }
  void after(Duration delay, Timeline::Event event) { time_.after(delay, std::move(event)); }

  FakeMachine machine;
  bool ranks_poll_and_sleep = false;
  Duration time_side_by_side{};  // That turns have begun with another rank running, and in all.
  Duration time_in_turns{};

 private:
  void finish_turn(int index) {
    if (++sweeps_[index] > kSweeps) return machine.exit(index);
    machine.block(index);
    if (++arrived_ % sweeps_.size() != 0) return;
    for (size_t other = 0; other < sweeps_.size(); ++other) slots_.make_ready(static_cast<int>(other));
  }

  void interrupt(int index) {
    if (!slots_.running(index) || sweeps_[index] == 0) return;
    ++stints_[index];
    slots_.release(index, Slots::kReady | Slots::kPolling, false);
  }

  void wake_rank(int index) override {
    machine.begin_turn(index);
    const auto in_this_stint = [&](Duration delay, Timeline::Event event) {
      time_.after(delay, [this, index, stint = stints_[index], event = std::move(event)] {
        if (stint == stints_[index]) event();
      });
    };
    const Duration length = 20ms + random_() % 40 * 1ms;
    in_this_stint(length, [this, index, length] {
      time_in_turns += length;
      for (int other = 0; other < std::ssize(sweeps_); ++other)
        time_side_by_side += other != index && slots_.running(other) ? length : Duration{};
      finish_turn(index);
    });
    if (!ranks_poll_and_sleep) return;
    if (random_() % 4 == 0) in_this_stint(2ms, [this, index] { slots_.reassign(index); });
    if (random_() % 4 == 0) in_this_stint(5ms, [this, index] { interrupt(index); });
  }
  void wake_master() override {}

  std::vector<int> sweeps_;
  std::vector<int> stints_;  // Rises when a turn is cut short.
  std::mt19937 random_;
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
                .budget = 512 * kMiB,
                .full_step_every = seed % 3 * 20ms};
  }

  std::vector<uint64_t> sizes;
  uint64_t data = 0;
  Residency::Settings settings;
};

TEST(Residency, AJobThatFitsIsLeftAlone) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomJob job(seed, 100 * kMiB);
    job.settings.budget = job.data + FakeMachine::kFixed + job.sizes.size() * kMiB / 2 + 32 * kMiB;
    SimulatedNode node(job.settings, job.sizes, seed);
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_EQ(node.machine.bytes_evicted + node.machine.bytes_read, 0) << "seed " << seed;
  }
}

TEST(Residency, LooksAtRanksAboutAsOftenInALargeJobAsInASmallOne) {
  const auto looks_a_rank = [](int ranks) {
    SimulatedNode node({.ranks = ranks, .budget = 64 * kGiB, .full_step_every = ranks * 10ms},
                       std::vector<uint64_t>(static_cast<size_t>(ranks), 8 * kMiB), 1);
    EXPECT_TRUE(node.run());
    return node.machine.looks / static_cast<uint64_t>(ranks);
  };
  EXPECT_LT(looks_a_rank(1000), 2 * looks_a_rank(100));
}

TEST(Residency, SweepsKeepToTheBudgetAndDoNotRereadWhatItHolds) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomJob job(seed, 80 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_LE(node.machine.peak, job.settings.budget) << "seed " << seed;
    ASSERT_LE(node.machine.bytes_read, kSweeps * excess(job.data, job.settings.budget / 2))
        << "seed " << seed;
  }
}

TEST(Residency, RanksOfAnySizeFinishWithoutTooMuchAnonymousMemory) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomJob job(seed, 900 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_LE(node.machine.peak_anonymous, job.settings.budget) << "seed " << seed;
  }
}

TEST(Residency, RanksWithEveryHabitFinishWithoutTooMuchAnonymousMemory) {
  uint64_t fetched = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomJob job(seed, 300 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    node.ranks_poll_and_sleep = (seed & 1U) != 0;
    node.machine.ranks_reuse = (seed & 2U) != 0;
    node.machine.ranks_borrow = (seed & 4U) != 0;
    node.machine.some_ignore_orders = (seed & 8U) != 0;
    node.machine.spill_cached = (seed & 16U) != 0 ? 200 * kMiB : 0;
    ASSERT_TRUE(node.run()) << "seed " << seed;
    ASSERT_LE(node.machine.peak_anonymous, job.settings.budget) << "seed " << seed;
    fetched += node.machine.bytes_fetched;
  }
  EXPECT_GT(fetched, 0);
}

TEST(Residency, RanksRunSideBySideOnlyIfWhatTheyKeepUsingFits) {
  const auto part_side_by_side = [](uint64_t size) {
    SimulatedNode node({.ranks = 4, .slots = 2, .budget = 512 * kMiB}, std::vector<uint64_t>(4, size), 1);
    node.machine.ranks_reuse = true;
    node.machine.time_for_a_mib = 10us;
    EXPECT_TRUE(node.run());
    return 1.0 * node.time_side_by_side / node.time_in_turns;
  };
  EXPECT_GT(part_side_by_side(200 * kMiB), 0.5);
  EXPECT_LT(part_side_by_side(300 * kMiB), 0.1);
}

TEST(Residency, KeepsToABudgetThatFalls) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    RandomJob job(seed, 400 * kMiB);
    job.settings.budget = 2 * job.data + 256 * kMiB;
    SimulatedNode node(job.settings, job.sizes, seed);
    node.machine.time_for_a_mib = 10us;
    const Duration falls = seed % 10 * 10ms;
    node.after(falls, [&] { node.machine.budget = 128 * kMiB; });
    node.after(falls + 300ms, [&] { node.machine.peak_anonymous = 0; });
    ASSERT_TRUE(node.run()) << "seed " << seed;
    if (!node.machine.budget || node.now() < Instant{} + falls + 300ms) continue;
    ASSERT_LE(node.machine.peak_anonymous, 128 * kMiB) << "seed " << seed;
  }
}

TEST(Residency, ARankThatNeedsRoomToPageOutDoesNotWaitForItself) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomJob job(seed, 200 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    node.machine.orders_need_room = true;
    ASSERT_TRUE(node.run()) << "seed " << seed;
  }
}

// The budget is beyond reach, and yet every order seems to help.
TEST(Residency, NoRankWaitsForEverForRoomThatOthersKeepTakingBack) {
  for (unsigned seed = 0; seed < 42; ++seed) {
    const RandomJob job(seed, 100 * kMiB);
    SimulatedNode node(job.settings, job.sizes, seed);
    node.machine.touched_again = 512 * kKiB << (seed % 6);
    node.after(seed % 7 * 50ms, [&] { node.machine.unpageable = job.settings.budget; });
    ASSERT_TRUE(node.run()) << "seed " << seed;
  }
}

TEST(Residency, ARankIsNotOrderedAgainAndAgainToGiveUpItsLastPages) {
  const auto orders = [](uint64_t touched_again) {
    SimulatedNode node({.ranks = 4, .budget = 128 * kMiB}, std::vector<uint64_t>(4, 64 * kMiB), 1);
    node.machine.touched_again = touched_again;
    node.machine.unpageable = 128 * kMiB;
    EXPECT_TRUE(node.run());
    return node.machine.orders;
  };
  EXPECT_LT(orders(kMiB), 8 * orders(0));
}

}  // namespace
}  // namespace bdmpi::test
