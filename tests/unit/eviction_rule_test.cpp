// The rule of eviction, on made-up looks at a rank's page tables.
#include "libbdmpi/heap/eviction_rule.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// A running rank whose extents are all in the file, of which `room` may be in memory.
class Rank {
 public:
  Rank(uint64_t extents, uint64_t room) : extents_(extents), table(extents_), room_(room) {
    table.mark_used({0, extents * kExtentPages});
    for (Extent& extent : extents_) extent.traits.backing = Backing::kFile;
  }

  // Returns how many extents had to be read.
  int use(const std::function<uint16_t(uint64_t extent)>& pages_of) {
    at.last_look += 10ms;
    int reads = 0;
    uint64_t held = 0;
    for (uint64_t index = 0; index < extents_.size(); ++index) {
      ExtentUse& use = table[index].use;
      const uint16_t pages = pages_of(index);
      if (pages != 0 && use.resident_bytes() == 0) ++reads, use.note_resident(kExtentPages, at.last_look);
      use.note_look({static_cast<uint16_t>(use.resident_bytes() / kPageBytes), pages, false, false},
                    at.last_look);
      held += use.resident_bytes();
    }
    choose(table, at, holdings_of(table, at).furthest(excess(held, room_ * kExtentBytes), {}));
    for (Extent& extent : extents_) {
      if (std::exchange(extent.traits.chosen, false)) extent.use.note_eviction();
    }
    return reads;
  }

  int use_range(uint64_t first, uint64_t end) {
    return use([=](uint64_t index) -> uint16_t { return first <= index && index < end ? kExtentPages : 0; });
  }

 private:
  std::vector<Extent> extents_;

 public:
  ExtentTable table;
  Standpoint at{.is_running = true, .stint_began = {}, .last_look = {}};

 private:
  uint64_t room_;
};

TEST(EvictionRule, ScoresRiseWithDistanceAndWaitAndFallWithCost) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Duration distance = random() % (1U << random() % 26) * 1us;
    const Duration wait = random() % 100 * 1ms;
    const Duration score = Bin(Cost::kRead, distance).score(wait);
    ASSERT_LE(score, wait + distance + Bin::kNearest);
    ASSERT_GE(score, wait + distance / 2);
    ASSERT_LT(score, Bin(Cost::kRead, 2 * distance + 2 * Bin::kNearest).score(wait));
    ASSERT_LT(Bin(Cost::kWrite, distance).score(wait), score);
    ASSERT_LT(Bin(Cost::kScattered, distance).score(wait), Bin(Cost::kWrite, distance).score(wait));
  }
}

TEST(EvictionRule, TakesExactlyWhatIsAskedFromTheHighestScores) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Holdings all{};
    for (int count = 0; count < 20; ++count) all.add(Bin(random() % Bin::kCount), kMiB);
    const uint64_t wanted = random() % 30 * kMiB;
    const Duration wait = random() % 50 * 1ms;
    const Holdings taken = all.furthest(wanted, wait);
    uint64_t bytes = 0;
    Duration lowest_taken = Duration::max();
    Duration highest_left{};
    for (size_t index = 0; index < Bin::kCount; ++index) {
      const Bin bin(index);
      bytes += taken.bytes(bin);
      if (taken.bytes(bin) != 0) lowest_taken = std::min(lowest_taken, bin.score(wait));
      if (taken.bytes(bin) != all.bytes(bin)) highest_left = std::max(highest_left, bin.score(wait));
    }
    ASSERT_EQ(bytes, std::min(wanted, 20 * kMiB)) << "seed " << seed;
    ASSERT_GE(lowest_taken, highest_left) << "seed " << seed;
  }
}

TEST(EvictionRule, WhatComesBackInSinglePagesGoesLastHoweverOftenItIsUsed) {
  for (const uint16_t pages : {1, 30, 100, 255}) {
    Rank rank(2, 2);
    rank.table[1].traits.grain = Grain::kPage;
    for (int look = 0; look < 8; ++look) {
      for (const uint64_t index : {0, 1}) {
        const uint16_t used = index == 0 ? kExtentPages : pages;
        rank.table[index].use.note_resident(used, {});
        rank.table[index].use.note_look({used, used, true, false}, {});
      }
    }
    choose(rank.table, rank.at, holdings_of(rank.table, rank.at).furthest(kExtentBytes, 100ms));
    EXPECT_TRUE(rank.table[0].traits.chosen) << pages;
    EXPECT_FALSE(rank.table[1].traits.chosen) << pages;
  }
}

TEST(EvictionRule, AHotSetStaysInWhileOtherMemoryStreamsPast) {
  Rank rank(400, 40);
  rank.use_range(0, 20);
  for (uint64_t first = 20; first < 400; first += 10) {
    ASSERT_EQ(rank.use_range(first, first + 10), 10);
    ASSERT_EQ(rank.use_range(0, 20), 0) << first;
  }
}

TEST(EvictionRule, RepeatedPassesKeepPartOfAnArrayThatDoesNotFit) {
  Rank rank(100, 60);
  int reads = 0;
  for (int pass = 0; pass < 10; ++pass) {
    for (uint64_t first = 0; first < 100; first += 5) {
      const int now = rank.use_range(first, first + 5);
      reads += pass >= 2 ? now : 0;
    }
  }
  // Evicting what was used longest ago would read 100 in each pass, and the optimum is 40.
  EXPECT_LT(reads, 8 * 55);
}

TEST(EvictionRule, AnExtentOfWhichLittleIsUsedGoesBeforeOneThatIsUsedLessOften) {
  Rank rank(3, 2);
  for (int look = 0; look < 40; ++look)
    rank.use([=](uint64_t index) -> uint16_t {
      return index == 0 ? 8 : index == 1 && look % 2 == 0 ? kExtentPages : 0;
    });
  rank.use([](uint64_t index) -> uint16_t { return index == 0 ? 8 : index == 2 ? kExtentPages : 0; });
  EXPECT_EQ(rank.table[0].use.resident_bytes(), 0);
  EXPECT_EQ(rank.table[1].use.resident_bytes(), kExtentBytes);
}

TEST(EvictionRule, OnlyWhatAStintComesBackToIsItsWorkingSet) {
  Rank rank(100, 100);
  for (uint64_t first = 10; first < 90; first += 10)
    rank.use([=](uint64_t index) -> uint16_t { return index < 4 || index - first < 12 ? kExtentPages : 0; });
  EXPECT_EQ(working_set_of(rank.table), 4 * kExtentBytes);
  for (Extent& extent : rank.table.around(rank.table.all())) extent.use.end_stint();
  EXPECT_EQ(working_set_of(rank.table), 0);
}

}  // namespace
}  // namespace bdmpi::heap
