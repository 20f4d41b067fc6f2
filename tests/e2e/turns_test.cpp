// The scheduler, as programs see it.
#include <gmock/gmock.h>

#include "tests/support/outcomes.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

Result run(const Args& options, const std::string& scenario, int number = 0) {
  const TempDir folder;
  Result result =
      bdmpiexec(options + Args{program("turns"), scenario, folder / "shared", std::to_string(number)}).run();
  EXPECT_EQ(result.status, 0) << result;
  return result;
}

TEST(Turns, OneSlaveRunsAtATimeByDefault) { EXPECT_EQ(run({"-ns", "8"}, "together", 1).out, "1\n"); }
TEST(Turns, AsManyRunAsThereAreSlots) { EXPECT_EQ(run({"-ns", "8", "-nr", "3"}, "together", 3).out, "3\n"); }
TEST(Turns, EachNodeHasItsOwnSlots) { EXPECT_EQ(run({"-np", "2", "-ns", "3"}, "together", 2).out, "2\n"); }

TEST(Turns, PollingLoopsEnd) {
  EXPECT_EQ(run({"-ns", "6"}, "polls").out, "6\n");
  EXPECT_EQ(run({"-np", "2", "-ns", "3"}, "polls").out, "6\n");
  EXPECT_EQ(run({"-ns", "6", "-mem", "64M"}, "polls", 24).out, "6\n");
}

TEST(Turns, LoopsThatMixPollsWithOtherCallsEnd) { EXPECT_EQ(run({"-ns", "5"}, "mixed_polls").out, "5\n"); }

TEST(Turns, TwoBusyRanksStarveNobody) {
  EXPECT_EQ(run({"-ns", "8"}, "hogs").out, "all ran\n");
  EXPECT_EQ(run({"-ns", "6", "-mem", "64M"}, "hogs", 24).out, "all ran\n");
}

TEST(Turns, ASlotIsReassignedWhileItsHolderSleepsOutsideMpi) {
  EXPECT_EQ(run({"-ns", "3"}, "pipe").out, "y\n");
}
TEST(Turns, ASpinningThreadDoesNotKeepTheSlotForEver) {
  EXPECT_EQ(run({"-ns", "2"}, "spinning_thread").out, "back\n");
}

class Spinning : public testing::TestWithParam<const char*> {};

TEST_P(Spinning, RankLosesItsSlot) {
  const TempDir folder;
  const char* ranks = GetParam() == std::string("child") ? "2" : "3";
  expect_ok(bdmpiexec({"-ns", ranks, program("spinning"), GetParam(), folder / "flag"}).run());
}
INSTANTIATE_TEST_SUITE_P(Turns, Spinning,
                         testing::Values("memory", "yield", "file", "working", "thread", "child"),
                         [](const auto& how) { return how.param; });

TEST(Turns, SpinningRanksArePagedOut) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const TempDir folder;
  expect_ok(bdmpiexec({"-ns", "6", program("spinning"), "memory", folder / "flag", "48"}).under(cap).run());
}

TEST(Turns, ARanksThreadsShareItsPlaceInTheCriticalSection) {
  EXPECT_EQ(run({"-ns", "4"}, "critical_threads").out, "1\n");
}

TEST(Turns, AnIdleThreadDoesNotGiveAwayTheTurnOfAnother) {
  EXPECT_LT(turns(run({"-stats", "-ns", "2"}, "idle_threads", 100)), 6 * 100);
}

TEST(Turns, BlockedRanksDoNotSpin) {
  // Ranks that spun would use both seconds of at least one core.
  EXPECT_LT(run({"-ns", "16", "-nr", "2"}, "idle", 2).cpu_seconds, 1);
}

TEST(Turns, ACollectiveRunsEachRankOnce) {
  // One turn to start, and at most one after each of the hundred collectives and after MPI_Finalize.
  EXPECT_LE(turns(run({"-stats", "-ns", "12"}, "collectives", 10)), 12 * 102);
  EXPECT_LE(turns(run({"-stats", "-np", "3", "-ns", "4"}, "collectives", 10)), 12 * 102);
  // The leaders of an intercommunicator's groups take one more to swap their members.
  EXPECT_LE(turns(run({"-stats", "-ns", "12"}, "more_collectives", 10)), 12 * 105 + 2);
  EXPECT_LE(turns(run({"-stats", "-np", "3", "-ns", "4"}, "more_collectives", 10)), 12 * 105 + 2);
}

}  // namespace
}  // namespace bdmpi::test
