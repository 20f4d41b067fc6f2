// Run slots: random events against the rules, then real threads against lost wake-ups.
#include "common/slots.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>
#include <vector>

namespace bdmpi {
namespace {

struct Node final : Slots::Waker {
  Node(int ranks, int size) : words(static_cast<size_t>(ranks)), slots(counts, words, *this) {
    slots.initialize(size);
  }

  void wake_rank(int) override {}
  void wake_master() override { ++master_wakes; }

  int count(unsigned mask, unsigned value) const {
    return static_cast<int>(
        std::ranges::count_if(words, [=](const auto& word) { return (word & mask) == value; }));
  }

  Slots::Counts counts{};
  std::vector<Slots::Word> words;
  Slots slots;
  std::atomic<int> master_wakes = 0;
};

TEST(Slots, RandomEventsKeepTheRules) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const int ranks = 1 + static_cast<int>(random() % 9);
    const int size = 1 + static_cast<int>(random() % 3);
    Node node(ranks, size);
    for (int event = 0; event < 500; ++event) {
      const int rank = static_cast<int>(random() % static_cast<unsigned>(ranks));
      const int shut_out = node.slots.shut_out();
      const int wakes = node.master_wakes;
      const unsigned kind = random() % 100;
      if (kind < 25) {
        node.slots.make_ready(rank);
      } else if (kind < 55) {
        node.slots.release(rank, random() % 3 == 0 ? Slots::kReady : 0, random() % 4 != 0);
      } else if (kind < 80) {
        node.slots.admit(rank);
        node.slots.mark_born(rank);
      } else if (kind < 95) {
        const bool running = node.slots.running(rank);
        ASSERT_EQ(node.slots.revoke(rank), !running);
      } else if (kind < 99) {
        node.slots.reassign(rank);
      } else {
        node.slots.finish(rank);
      }
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", event " << event);
      const int holders = node.count(Slots::kRunning | Slots::kSlotReassigned, Slots::kRunning);
      const int eligible = node.count(Slots::kReady | Slots::kAdmitted, Slots::kReady | Slots::kAdmitted);
      ASSERT_EQ(holders + node.counts.free, size);
      ASSERT_GE(node.counts.free, 0);
      ASSERT_TRUE(node.counts.free == 0 || eligible == 0);
      ASSERT_EQ(node.count(Slots::kRunning | Slots::kAdmitted, Slots::kRunning), 0);
      ASSERT_EQ(node.slots.ready(), node.count(Slots::kReady, Slots::kReady));
      ASSERT_EQ(node.slots.shut_out(), node.slots.ready() - eligible);
      ASSERT_TRUE(kind >= 55 || node.slots.shut_out() <= shut_out || node.master_wakes > wakes);
    }
  }
}

TEST(Slots, YieldingRanksTakeTurnsInOrder) {
  Node node(5, 1);
  for (int rank = 0; rank < 5; ++rank) node.slots.admit(rank);
  for (int turn = 0; turn < 20; ++turn) {
    ASSERT_TRUE(node.slots.running(turn % 5));
    node.slots.release(turn % 5, Slots::kReady, true);
  }
}

TEST(Slots, RacingThreadsLoseNoSlot) {
  constexpr int kRanks = 6;
  Node node(kRanks, 2);
  std::atomic<int> inside = 0;
  std::atomic<bool> crowded = false;
  std::vector<std::thread> ranks;
  for (int rank = 0; rank < kRanks; ++rank) {
    node.slots.mark_born(rank);
    ranks.emplace_back([&, rank] {
      for (int turn = 0; turn < 5000; ++turn) {
        node.slots.make_ready(rank);
        while (!node.slots.running(rank)) std::this_thread::yield();
        if (++inside > 2) crowded = true;
        --inside;
        node.slots.release(rank, turn % 2 == 0 ? 0 : Slots::kReady, true);
      }
      node.slots.finish(rank);
    });
  }
  for (int round = 0; round < 20000; ++round) {
    node.slots.revoke(round % kRanks);
    node.slots.admit(round % kRanks);
  }
  for (std::thread& rank : ranks) rank.join();
  EXPECT_FALSE(crowded);
  EXPECT_EQ(node.counts.free, 2);
}

}  // namespace
}  // namespace bdmpi
