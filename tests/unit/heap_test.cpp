// The paged heap's parts that make no system calls.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "libbdmpi/heap/extent_table.hpp"
#include "libbdmpi/heap/turn_history.hpp"

namespace bdmpi::heap {
namespace {

TEST(ExtentTable, RandomMappingsNeverOverlapAndReuseTheirRoom) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    std::vector<Extent> extents(400);
    ExtentTable table(extents);
    std::vector<bool> model(table.capacity_pages());
    std::vector<Pages> live;
    for (int step = 0; step < 2000; ++step) {
      if (live.size() < 30) {
        const uint64_t count = 1 + random() % (random() % 4 == 0 ? 2000 : 100);
        const std::optional<Pages> found = table.find(count);
        ASSERT_TRUE(found && found->count() == count && table.is_free(*found)) << "seed " << seed;
        ASSERT_TRUE(count < kExtentPages || found->first % kExtentPages == 0);
        for (uint64_t page = found->first; page < found->end; ++page) {
          ASSERT_FALSE(model[page]) << "seed " << seed;
          model[page] = true;
        }
        table.mark_used(*found);
        if (count < kExtentPages) table[found->first_extent()].shared = true;
        live.push_back(*found);
      }
      if (random() % 8 == 0) continue;
      std::swap(live[random() % live.size()], live.back());
      const Pages freed{live.back().first + (random() % 2) * (random() % live.back().count()),
                        live.back().end};
      ASSERT_TRUE(table.is_used(freed));
      table.mark_free(freed);
      std::fill_n(model.begin() + static_cast<long>(freed.first), freed.count(), false);
      live.back().end = freed.first;
      if (live.back().empty()) live.pop_back();
    }
    EXPECT_LT(table.all().end_extent(), 100) << "seed " << seed;
    EXPECT_FALSE(table.find(table.capacity_pages() + 1));
  }
}

TEST(TurnPlan, CoversEveryRunAndJoinsTheClosest) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::set<uint32_t> granules;
    TurnPlan plan{};
    bool was_full = false;
    for (unsigned count = random() % 300; count > 0; --count) {
      const uint32_t first = random() % 800 + (count % 2) * 100000;
      const uint32_t end = first + random() % 5;
      for (uint32_t at = first; at < end; ++at) granules.insert(at);
      add_to_plan(plan, {first, end});
      was_full = was_full || plan.size == plan.runs.size();
    }
    for (const uint32_t at : granules) {
      EXPECT_EQ(std::ranges::count_if(plan.used(), [=](auto run) { return at - run.first < run.count(); }),
                1);
    }
    for (size_t i = 1; i < plan.size; ++i) EXPECT_LT(plan.runs[i - 1].end, plan.runs[i].first);
    EXPECT_LE(plan.bytes() / kGranuleBytes, was_full ? 1610 : granules.size()) << "seed " << seed;
  }
}

TurnPlan plan_of(std::initializer_list<TurnPlan::Run> runs) {
  TurnPlan plan{};
  for (const TurnPlan::Run run : runs) add_to_plan(plan, run);
  return plan;
}

TEST(TurnHistory, TellsHeavyStintsFromLightOnesAtOneCallSite) {
  const TurnPlan heavy = plan_of({{160, 480}});
  for (int period = 1; period <= 12; ++period) {
    TurnHistory history;
    for (int stint = 0; stint < 6 * period; ++stint) {
      const uint64_t expected = history.begin(7).bytes();
      const bool is_heavy = stint % period == 0;
      if (stint > 2 * period || !is_heavy) {
        EXPECT_EQ(expected, is_heavy ? heavy.bytes() : 0) << "period " << period << ", stint " << stint;
      }
      history.record(is_heavy ? &heavy : nullptr, !is_heavy);
    }
  }
}

TEST(TurnHistory, KeepsTheLittleThatBriefStintsTouchOnlyBetweenLongOnes) {
  const TurnPlan heavy = plan_of({{160, 480}});
  const TurnPlan little = plan_of({{3, 5}});
  TurnHistory history;
  for (int round = 0; round < 6; ++round) {
    history.begin(1);
    history.record(&heavy, false);
    EXPECT_EQ(history.begin(2).bytes(), round == 0 ? 0 : little.bytes());
    // It takes long the first time, when its pages come from the disk.
    history.record(round == 0 || history.wants_look() ? &little : nullptr, round != 0);
  }
  for (int round = 0; round < 20; ++round) {
    history.begin(2);
    history.record(history.wants_look() ? &little : nullptr, true);
  }
  EXPECT_EQ(history.begin(2).bytes(), 0);
}

TEST(TurnHistory, DoesNotTakeNeighbouringArraysForAPass) {
  const TurnPlan both = plan_of({{160, 320}, {336, 480}});
  TurnHistory history;
  for (int stint = 0; stint < 6; ++stint) {
    const TurnPlan expected = history.begin(1);
    if (stint > 1) {
      EXPECT_EQ(bytes_beyond(both, expected) + bytes_beyond(expected, both), 0);
    }
    history.record(&both, false);
  }
}

// Each pass begins at one call site and goes on at another, through two arrays of different sizes.
TEST(TurnHistory, FollowsPassesThatTakeAPieceOfAnArrayEachStint) {
  const auto piece = [](uint32_t base, uint32_t length, uint32_t step) {
    return TurnPlan::Run{base + step * length / 16 * 16, base + ((step + 1) * length + 15) / 16 * 16};
  };
  for (uint32_t length = 14; length < 400; length += 7) {
    TurnHistory history;
    uint64_t needed = 0;
    uint64_t unforeseen = 0;
    uint64_t in_vain = 0;
    for (uint32_t stint = 0; stint < 5 * 12; ++stint) {
      const uint32_t step = stint % 12;
      const TurnPlan touched = plan_of({{5, 9}, piece(160, length, step), piece(16000, 2 * length, step)});
      const TurnPlan expected = history.begin(step == 0 ? 1 : 2);
      history.record(&touched, false);
      if (step == 11) {
        history.begin(2);
        history.record(nullptr, true);
      }
      if (stint < 24) continue;
      needed += touched.bytes();
      unforeseen += bytes_beyond(touched, expected);
      in_vain += bytes_beyond(expected, touched);
      EXPECT_EQ(expected.moving, step != 0) << "length " << length;
    }
    EXPECT_LE(unforeseen, needed / 50) << "length " << length;
    EXPECT_LE(in_vain, 36 * 4 * kExtentBytes) << "length " << length;
  }
}

}  // namespace
}  // namespace bdmpi::heap
