// Floods of messages to a blocked rank: order is kept and the job stays within its budget.
#include <gtest/gtest.h>

#include "tests/support/jobs.hpp"
#include "tests/support/meter.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

constexpr int kBudgetMiB = 48;

struct Load {
  const char* name;
  int nodes;
  uint64_t count;  // From each of three senders.
  uint64_t bytes;
};

Command flood(const Load& load, const Args& options) {
  return bdmpiexec(options + Args{"-np", std::to_string(load.nodes), "-n", "4", program("flood"),
                                  std::to_string(load.count), std::to_string(load.bytes)})
      .over_tcp();
}

void expect_delivered(const Load& load, const Result& result) {
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, std::to_string(3 * load.count) + " messages in order\n");
  EXPECT_TRUE(result.leftovers.empty()) << result;
}

class Flood : public testing::TestWithParam<Load> {};

INSTANTIATE_TEST_SUITE_P(, Flood,
                         testing::Values(Load{"OneByteOnOneNode", 1, 3'333'334, 1},
                                         Load{"OneByteAcrossNodes", 2, 3'333'334, 1},
                                         Load{"TenBudgetsOnOneNode", 1, 80, 2 * kMiB + 1},
                                         Load{"TenBudgetsAcrossNodes", 2, 80, 2 * kMiB + 1}),
                         [](const auto& test) { return test.param.name; });

TEST_P(Flood, KeepsOrderAndBudget) {
  const Meter meter;
  const Result result =
      meter.measuring(flood(GetParam(), {"-mem", std::to_string(kBudgetMiB) + "M", "-nr", "2"})).run();
  expect_delivered(GetParam(), result);
  constexpr int kLaunchersMiB = 8;
  meter.expect_peak_below(GetParam().nodes * kBudgetMiB + kLaunchersMiB, result);
}

// These two can fail only where the system gives huge pages to all, as Debian's kernel does.
TEST(MastersWithPeers, KeepTheirBuffersWithinTheBudget) {
  const Load load{"", 2, 4, 2 * kMiB + 1};
  const Result result = flood(load, {"-mem", std::to_string(kBudgetMiB) + "M", "-stats"}).run();
  expect_delivered(load, result);
  // The sum of both nodes, of which only one receives.
  EXPECT_LT(stat(result, "peak memory"), 1.5 * kBudgetMiB) << result;
}

TEST(MastersWithPeers, LeaveHugePagesToTheRanks) {
  const Args ask{"grep", "THP_enabled", "/proc/self/status"};
  const std::string alone = Command(ask).run().out;
  ASSERT_FALSE(alone.empty());
  EXPECT_EQ(bdmpiexec(Args{"-np", "2", "-ns", "1"} + ask).over_tcp().run().out, alone + alone);
}

TEST(FloodUnderHardCap, IsNotKilled) {
  const MemoryCap cap(64 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Load load{"", 1, 54, 4 * kMiB};
  expect_delivered(load, flood(load, {}).under(cap).run());
  EXPECT_EQ(cap.oom_kills(), 0U);
}

TEST(HugeTransfers, ArriveWhole) {
  if (std::filesystem::space(TempDir().path()).available < 16 * kGiB)
    GTEST_SKIP() << "needs 16 GiB of free disk";
  for (const Args& job :
       {Args{"-np", "2", program("huge"), "message"}, Args{"-ns", "3", program("huge"), "gather"}}) {
    const Result result = bdmpiexec(job).timeout(std::chrono::seconds(280)).run();
    EXPECT_EQ(result.out, "4302012906 bytes, 4302 tiles right\n") << result;
  }
}

TEST(FloodWithTinySettings, KeepsOrder) {
  const Load load{"", 3, 300, 9000};
  expect_delivered(load, flood(load, {"-sm", "16K", "-im", "4K", "-mm", "4K"}).run());
  expect_delivered(load, flood(load, {"-sm", "16K", "-im", "128K"}).run());
}

}  // namespace
}  // namespace bdmpi::test
