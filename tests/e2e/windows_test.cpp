// One-sided communication, and sessions. The scenarios of tests/programs/windows check their own results.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;

Command job(const Args& options, const Args& scenario) {
  return bdmpiexec(options + Args{program("windows")} + scenario).over_tcp();
}

Result succeed(const Command& command) {
  Result result = command.run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "ok\n") << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
  return result;
}

class Windows : public testing::TestWithParam<std::string> {
 protected:
  static void succeed_in_every_layout(const std::string& scenario, const Args& rest = {}) {
    const Args words = Args{scenario, GetParam()} + rest;
    succeed(job({"-ns", "4"}, words));
    succeed(job({"-ns", "3", "-nr", "2", "-im", "0"}, words));
    if (GetParam() != "shared") succeed(job({"-np", "2", "-ns", "2"}, words));
  }
};

INSTANTIATE_TEST_SUITE_P(Flavours, Windows, testing::Values("create", "allocate", "shared", "dynamic"),
                         [](const auto& each) { return each.param; });

TEST_P(Windows, RandomEpochsAgreeWithAModel) {
  succeed_in_every_layout("random", {std::to_string(GetParam().front() + 0), "40", "0"});
}

TEST_P(Windows, LocksAndAtomicsLoseNoUpdate) { succeed_in_every_layout("contention", {"20"}); }

TEST_P(Windows, TargetsServeHoweverTheyWait) { succeed_in_every_layout("busy_targets"); }

TEST_P(Windows, AFenceCompletesGetsIntoTheWindowItself) { succeed_in_every_layout("relay"); }

TEST_P(Windows, AFlagArrivesHoweverItIsRaisedAndWatched) { succeed_in_every_layout("flags"); }

TEST_P(Windows, WritesArriveHoweverTheirOriginWaits) {
  const TempDir folder;
  succeed_in_every_layout("waiting_origins", {folder.path()});
}

TEST_P(Windows, KeepNoDescriptors) {
  succeed(job({"-ns", "2", "prlimit", "--nofile=100"}, {"many_windows", GetParam(), "200"}));
}

// MPICH 4.0.2 hangs in busy_targets.
TEST(WindowScenarios, HoldUnderMpich) {
  for (const Args& scenario : {Args{"random", "create", "1", "20", "0", "lax"},
                               {"contention", "allocate", "3"},
                               {"empty_parts"},
                               {"relay", "create"}}) {
    succeed(mpich_mpiexec(2, Args{mpich_program("windows")} + scenario));
  }
}

TEST(WindowScenarios, AnEpochMayHaveVeryManyAccesses) {
  succeed(job({"-np", "2", "-ns", "2"}, {"many", "create", "200000"}));
  succeed(job({"-ns", "40"}, {"many", "allocate", "20000"}));
}

TEST(WindowScenarios, AnOriginDoesNotRunFarAheadOfItsTarget) {
  const Result result = succeed(job({"-ns", "2", "-mem", "1G", "-stats"}, {"long_epochs", "create", "300"}));
  EXPECT_LT(stat(result, "spilled"), 100) << result;
}

TEST(WindowScenarios, ThreadsShareAnEpoch) {
  succeed(job({"-np", "2", "-ns", "2"}, {"threads", "allocate"}));
}

TEST(WindowScenarios, MistakesAreNamed) {
  succeed(job({"-ns", "2"}, {"mistakes"}));
  succeed(job({"-np", "2", "-ns", "1"}, {"mistakes"}));
  const Result result = job({"-ns", "2"}, {"unattached"}).run();
  EXPECT_NE(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("memory that rank 1 has not attached"));
}

TEST(PagedWindows, RandomEpochsAgreeWithAModel) {
  const Result result =
      succeed(job({"-np", "2", "-ns", "3", "-mem", "72M", "-stats"}, {"random", "create", "5", "10", "24"}));
  EXPECT_GT(stat(result, "paged out"), 40) << result;
}

// In each case the windows are twice the cap.
class WindowsOverBudget : public testing::TestWithParam<Args> {};

INSTANTIATE_TEST_SUITE_P(Kinds, WindowsOverBudget,
                         testing::Values(Args{"fill_others", "allocate", "32"}, Args{"shared_table", "32"}),
                         [](const auto& each) { return each.param.front(); });

TEST_P(WindowsOverBudget, SurviveAHardCap) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed(job({"-ns", "8"}, GetParam()).under(cap));
  EXPECT_EQ(cap.oom_kills(), 0);
}

TEST_P(WindowsOverBudget, KeepToABudgetThatNothingEnforces) {
  const MemoryCap meter(1024 * kMiB);
  SKIP_WITHOUT_CAP(meter);
  succeed(job({"-ns", "8", "-mem", "128M"}, GetParam()).under(meter));
  if (!meter.peak_bytes()) GTEST_SKIP() << "this kernel keeps no peak";
  EXPECT_LT(meter.peak_bytes().value_or(0), 160 * kMiB);
}

// As when the disk or the machine is busy, the master makes room more slowly than the targets could fill it.
TEST(PagedWindows, AreFilledNoFasterThanRoomIsMade) {
  const MemoryCap meter(1024 * kMiB);
  SKIP_WITHOUT_CAP(meter);
  Process process(
      job({"-ns", "32", "-mem", "128M", "-dl", "2"}, {"fill_others", "allocate", "8"}).under(meter));
  ASSERT_TRUE(process.wait_for_output("rank 31 starts"));
  for (std::vector<pid_t> masters; !(masters = process.processes("bdmprun")).empty(); usleep(5'000)) {
    for (const pid_t master : masters) kill(master, SIGSTOP);
    usleep(60'000);
    for (const pid_t master : masters) kill(master, SIGCONT);
  }
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result;
  if (!meter.peak_bytes()) GTEST_SKIP() << "this kernel keeps no peak";
  EXPECT_LT(meter.peak_bytes().value_or(0), 160 * kMiB);
}

// MPICH 4.0.2 is no oracle here: it ignores the session's error handler.
TEST(Sessions, WorkAloneAgainAndAroundTheWorld) {
  const std::string line = "mpi://WORLD of 3: 3, errors 1 1\n";
  for (const char* order : {"suesue", "ssueue", "isuuef", "suifue", "isufue"}) {
    const Result ours = bdmpiexec({"-np", "2", "-n", "3", program("sessions"), order}).over_tcp().run();
    EXPECT_EQ(ours.status, 0) << ours;
    EXPECT_EQ(ours.out, line + line) << ours;
  }
  EXPECT_THAT(bdmpiexec({program("sessions"), "isf"}).run().err, HasSubstr("without calling MPI_Finalize"));
}

TEST(SharedWindows, MayHaveEmptyParts) { succeed(job({"-ns", "5"}, {"empty_parts"})); }

TEST(SharedWindows, ThatFitAreNotWritten) {
  const Result result = succeed(job({"-ns", "4", "-mem", "256M", "-stats"}, {"shared_table", "8"}));
  EXPECT_LT(stat(result, "written to disk"), 1) << result;
}

}  // namespace
}  // namespace bdmpi::test
