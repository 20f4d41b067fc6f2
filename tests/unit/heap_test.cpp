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

TEST(TurnPlan, CoversEveryExtentAndJoinsTheClosestRuns) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::set<uint32_t> extents;
    for (unsigned count = random() % 300; count > 0; --count)
      extents.insert(random() % 400 + (count % 2) * 100000);
    TurnPlan plan{};
    for (const uint32_t extent : extents) add_to_plan(plan, extent);
    for (const uint32_t extent : extents) {
      EXPECT_EQ(std::ranges::count_if(plan.used(), [=](auto run) { return extent - run.first < run.count; }),
                1);
    }
    EXPECT_LE(plan.extents(), plan.size < plan.runs.size() ? extents.size() : 800) << "seed " << seed;
  }
}

TEST(TurnHistory, TellsHeavyPhasesFromLightOnesAtOneCallSite) {
  TurnPlan heavy{};
  for (uint32_t extent = 10; extent < 30; ++extent) add_to_plan(heavy, extent);
  for (int period = 1; period <= 12; ++period) {
    TurnHistory history;
    for (int phase = 0; phase < 6 * period; ++phase) {
      const uint64_t expected = history.begin(7).extents();
      const bool is_heavy = phase % period == 0;
      if (phase > 2 * period || !is_heavy) {
        EXPECT_EQ(expected, is_heavy ? 20 : 0) << "period " << period << ", phase " << phase;
      }
      history.record(is_heavy ? &heavy : nullptr);
    }
  }
}

}  // namespace
}  // namespace bdmpi::heap
