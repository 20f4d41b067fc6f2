// The eight memory promises of docs/memory.md, in their order. Sizes are in MiB.
#include <gmock/gmock.h>
#include <linux/magic.h>
#include <sys/statfs.h>

#include "common/sys.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/meter.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Sampled figures, and the kernel's charge for the processes' own tables, need some leeway.
constexpr double kBudget = 96;
constexpr double kLeeway = 1.25;

const Args& small_budget() {
  static const Args options{"-mem", "96M"};
  return options;
}

Command job(const Args& options, int slaves, const Args& scenario) {
  return bdmpiexec(options + Args{"-stats", "-ns", std::to_string(slaves), program("memory")} + scenario);
}

Result succeed(const Command& command) {
  Result result = command.run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("ok\n")) << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
  return result;
}

// Runs the command, and checks its peak as the kernel counts it. The runtime's own figure would miss whatever
// the runtime has lost track of.
Result succeed_within(double mebibytes, const Command& command) {
  const Meter meter;
  Result result = succeed(meter.measuring(command));
  meter.expect_peak_below(mebibytes, result);
  return result;
}

Result paged_job(int slaves, const Args& scenario) { return succeed(job(small_budget(), slaves, scenario)); }

void expect_survives_cap(const Args& options, int slaves, const Args& scenario) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result result = succeed(job(options, slaves, scenario).under(cap));
  EXPECT_EQ(cap.oom_kills(), 0) << result;
}

TEST(Budget, IsDetectedUnderAHardCap) {
  expect_survives_cap({}, 12, {"partial", "32", "32", "16", "2", "1"});
}
TEST(Budget, IsSharedByRunningRanks) { expect_survives_cap({"-nr", "2"}, 8, {"sweep", "malloc", "40", "2"}); }
TEST(Budget, IsDividedAmongMasters) { expect_survives_cap({"-np", "2"}, 6, {"sweep", "malloc", "20", "2"}); }
TEST(Budget, OutrunsOneLargeRead) { expect_survives_cap({}, 3, {"one_read", "100"}); }
TEST(Budget, HoldsBeforeInit) { expect_survives_cap({}, 3, {"before_init", "80"}); }

TEST(Budget, HoldsWhileRanksSleepOutsideMpi) { expect_survives_cap({}, 16, {"sleepy", "12"}); }

Command behind_sleeping_script(const Args& options, const Args& scenario) {
  return bdmpiexec(options +
                   Args{"-stats", "-ns", "4", "sh", "-c", R"(sleep .5; exec "$0" "$@")", program("memory")} +
                   scenario);
}

TEST(Budget, HoldsBehindScriptsThatSleep) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed(behind_sleeping_script({}, {"before_init", "60"}).under(cap));
}

TEST(Budget, IncludesThePageCacheWhenNothingEnforcesIt) {
  succeed_within(kBudget * kLeeway, job(small_budget(), 16, {"partial", "16", "16", "8", "3", "0"}));
}

// The tests of reads and writes below rest on this.
TEST(Stats, AgreeWithTheKernel) {
  const Meter meter;
  // A shell's counters include those of the descendants that have been waited for.
  const Result result = succeed(meter.measuring(
      Command(Args{"sh", "-c", R"("$@" && cat /proc/$$/io)", "sh", tool("bdmpiexec"), "-stats", "-ns", "12"} +
              small_budget() + Args{program("memory"), "sweep", "malloc", "20", "2"})));
  const auto counted = [&](const std::string& name) {
    return std::stod(result.out.substr(result.out.find("\n" + name) + name.size() + 2)) / kMiB;
  };
  const double written = counted("write_bytes") - counted("cancelled_write_bytes");
  EXPECT_GT(written, 240 - kBudget) << result;
  EXPECT_NEAR(stat(result, "written to disk"), written, written * 0.05) << result;
  EXPECT_NEAR(stat(result, "read from disk"), counted("read_bytes"), counted("read_bytes") * 0.05) << result;
  meter.expect_peak_below(stat(result, "peak memory") * kLeeway, result);
}

TEST(Budget, HoldsOnOverlayfs) {
  const TempDir folder;
  const auto on_overlay = [&](const Args& command) {
    return Command(Args{"unshare", "--map-root-user", "--mount", "sh", "-ec", R"(
        mkdir -p lower upper work top
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work,userxattr overlay top
        trap 'umount top; chmod -R u+rwx work' EXIT
        "$@")",
                        "sh"} +
                   command)
        .in_folder(folder.path());
  };
  if (on_overlay({"true"}).run().status != 0) GTEST_SKIP() << "cannot mount an overlayfs here";
  const Result result = succeed_within(
      kBudget * kLeeway,
      on_overlay(Args{tool("bdmpiexec"), "-wd", folder / "top", "-stats", "-ns", "16"} + small_budget() +
                 Args{program("memory"), "partial", "16", "16", "8", "3", "0"}));
  EXPECT_GT(stat(result, "read ahead"), 0) << result;
  EXPECT_GT(stat(result, "peak memory"), kBudget / 2) << result;
}

TEST(Budget, TooSmallIsRefusedWithOneThatWouldDo) {
  const Result refused = job({"-mem", "8M"}, 20, {"sweep", "malloc", "4", "1"}).run();
  EXPECT_NE(refused.status, 0);
  const size_t advice = refused.err.find("pass -mem ");
  ASSERT_NE(advice, std::string::npos) << refused;
  succeed(job({"-mem", std::to_string(std::stoi(refused.err.substr(advice + 10))) + "M"}, 20,
              {"sweep", "malloc", "4", "1"}));
}

void expect_nothing_paged(const Result& result) {
  EXPECT_EQ(stat(result, "paged out"), 0) << result;
  EXPECT_EQ(stat(result, "read ahead"), 0) << result;
  EXPECT_LT(stat(result, "written to disk"), 1) << result;
}

TEST(JobThatFits, PagesNothing) {
  expect_nothing_paged(paged_job(4, {"partial", "16", "16", "16", "3", "1"}));
}
TEST(JobThatFits, PagesNothingWithTwoRunning) {
  expect_nothing_paged(succeed(job(small_budget() + Args{"-nr", "2"}, 4, {"sweep", "malloc", "14", "3"})));
}
TEST(JobThatFits, IsNotChargedWhatBlockedRanksLeftUntouched) {
  expect_nothing_paged(paged_job(8, {"untouched", "40", "2"}));
}
TEST(JobThatFits, PagesNothingThatSeveralAllocateBeforeInit) {
  expect_nothing_paged(succeed(job({"-mem", "200M", "-nr", "4"}, 4, {"before_init", "28"})));
  expect_nothing_paged(succeed(behind_sleeping_script({"-mem", "200M"}, {"before_init", "28"})));
}
TEST(JobThatFits, PagesNothingThatThreadsAllocate) {
  expect_nothing_paged(succeed(job({"-mem", "4G"}, 1, {"racing", "3000"})));
  expect_nothing_paged(paged_job(2, {"late_thread", "60"}));
}
TEST(JobThatFits, WritesNoMessageThatItHasSpilled) {
  struct statfs scratch {};
  ASSERT_EQ(statfs(sys::default_scratch_folder().c_str(), &scratch), 0);
  if (scratch.f_type != EXT4_SUPER_MAGIC) GTEST_SKIP() << "other file systems may write a range to free it";
  const Result result = succeed(job({"-mem", "200M"}, 2, {"passed_on", "10", "3"}));
  EXPECT_GT(stat(result, "spilled"), 20) << result;
  expect_nothing_paged(result);
}
TEST(JobThatFits, KeepsStaticArraysInMemory) {
  expect_nothing_paged(succeed(bdmpiexec({"-stats", "-mem", "200M", "-ns", "3", program("static_arrays")})));
}

TEST(Writes, UnchangedDataIsWrittenOnce) {
  const Result result = paged_job(12, {"sweep", "malloc", "20", "4"});
  EXPECT_GT(stat(result, "written to disk"), 240 - kBudget) << result;
  EXPECT_LT(stat(result, "written to disk"), 240 * 1.1) << result;
}

TEST(Writes, OnlyWhatChangedIsWrittenAgain) {
  const Result result = paged_job(12, {"partial", "20", "20", "4", "4", "0"});
  EXPECT_LT(stat(result, "written to disk"), (240 + 4 * 12 * 4) * 1.1) << result;
}

TEST(Writes, DataThatIsStoredAgainUnchangedIsSoonLeftOut) {
  // Writing whatever was stored to would take 11 times what the budget does not hold.
  const Result result = paged_job(12, {"rewritten", "16", "10"});
  EXPECT_LT(stat(result, "written to disk"), 5 * 192) << result;
}

TEST(Writes, FreedDataIsNeverWritten) {
  const Result result = paged_job(12, {"freed", "10", "20"});
  EXPECT_GT(stat(result, "paged out"), 0) << result;
  EXPECT_LT(stat(result, "written to disk"), 120 * 1.25) << result;
}

TEST(Writes, UntouchedMemoryCostsNothing) {
  const Result result = succeed_within(kBudget * kLeeway, job(small_budget(), 6, {"untouched", "512", "20"}));
  EXPECT_LT(stat(result, "written to disk"), 120 * 1.25) << result;
  EXPECT_LT(stat(result, "read from disk"), 2 * 120 * 1.25) << result;
}

TEST(Writes, ABufferThatIsAboutToBeOverwrittenIsNotWritten) {
  // Writing each rank's 12 MiB copy of the result in each sweep would add 576 MiB.
  const Result result = paged_job(12, {"gathered", "12", "1", "4"});
  EXPECT_LT(stat(result, "written to disk"), 144 + 200) << result;
}

TEST(Writes, ALargeResultIsKeptOnceANode) {
  // A copy for each rank would add 192 MiB to what is written, and to what each sweep reads.
  const Result result = paged_job(12, {"table", "10", "16", "3"});
  EXPECT_LT(stat(result, "written to disk"), 120 + 80) << result;
  EXPECT_LT(stat(result, "read from disk"), 3 * (120 + 60)) << result;
}

TEST(Reads, PassesThatTakeAPieceATurnAreReadAhead) {
  const Result result = paged_job(3, {"pieces", "126", "7", "4"});
  EXPECT_GT(stat(result, "read ahead"), 2 * (378 - kBudget)) << result;
  EXPECT_LT(stat(result, "read from disk"), 4 * 378 * 1.15) << result;
}

TEST(Reads, WhatTheBudgetHoldsIsNotReadAgain) {
  const Result result = paged_job(20, {"sweep", "mmap", "10", "4"});
  EXPECT_GT(stat(result, "read from disk"), 4 * (200 - kBudget)) << result;
  EXPECT_LT(stat(result, "read from disk"), 4 * (200 - kBudget / 3)) << result;
}

TEST(Reads, AHotSetStaysInWhileTheRestOfItsRankGoesPast) {
  const Result result = paged_job(1, {"hot_and_cold", "40", "320"});
  EXPECT_LT(stat(result, "read from disk"), 2 * 40) << result;
}

TEST(Reads, BuffersOfWhichLittleIsUsedDoNotCrowdOutAHotSet) {
  // With a huge page for each buffer, every sweep would read at least 24 MiB.
  const Result result = paged_job(1, {"roomy_buffers", "30", "60", "300"});
  EXPECT_LT(stat(result, "read from disk"), 300 * 24 / 4) << result;
}

TEST(Reads, ZerosAreNotReadBack) {
  const Result result = paged_job(1, {"cleared", "200", "4"});
  EXPECT_LT(stat(result, "read from disk"), 200) << result;
}

TEST(Reads, ScatteredUpdatesMovePagesAndNotExtents) {
  // Beside filling and checking the table, whole extents would move over 1 MiB for each update.
  const Result result = paged_job(1, {"scattered", "160", "60000"});
  EXPECT_LT(stat(result, "read from disk") + stat(result, "written to disk"), 2 * 160 + 60000 * 0.064)
      << result;
}

TEST(Reads, ATurnReadsWhatItTouches) {
  const Result result = paged_job(12, {"partial", "48", "12", "0", "3", "0"});
  EXPECT_LT(stat(result, "read from disk"), 3 * 12 * (12 + 4)) << result;
}

TEST(Reads, TurnsBetweenScalarReductionsReadNextToNothing) {
  // All seven turns of a round come from one call site, and it takes two rounds to tell them apart.
  const Result without = paged_job(12, {"partial", "20", "20", "0", "7", "0"});
  const Result with = paged_job(12, {"partial", "20", "20", "0", "7", "6"});
  EXPECT_LT(stat(with, "read from disk"), stat(without, "read from disk") * 1.35) << with << without;
}

TEST(Overlap, RoomIsMadeAndTheNextRankReadWhileOneComputes) {
  const TempDir folder;
  const Result result = paged_job(10, {"overlap", "20", "96", folder / "turns"});
  EXPECT_GT(stat(result, "read ahead"), 200) << result;
}

TEST(Overlap, GoesOnWhenRanksLoseTheCpuInsideMpi) {
  // The first two sweeps are what the plans are learnt from.
  const Result result = paged_job(10, {"preempted", "20", "12"});
  EXPECT_GT(stat(result, "read ahead"), stat(result, "read from disk") * 0.7) << result;
}

class Covers : public testing::TestWithParam<const char*> {};

TEST_P(Covers, Allocation) {
  const Result result =
      succeed_within(kBudget * kLeeway, job(small_budget(), 8, {"sweep", GetParam(), "24", "1"}));
  EXPECT_GT(stat(result, "paged out"), 192 - kBudget) << result;
}

INSTANTIATE_TEST_SUITE_P(Kinds, Covers,
                         testing::Values("small", "calloc", "realloc", "aligned", "new", "mmap"),
                         [](const auto& kind) { return kind.param; });

TEST(StaticArrays, ArePaged) {
  const Result result = succeed_within(
      kBudget * kLeeway, bdmpiexec(small_budget() + Args{"-stats", "-ns", "4", program("static_arrays")}));
  EXPECT_GT(stat(result, "written to disk"), 192 - kBudget) << result;
}

TEST(StaticArrays, LargerThanTheCapAreBornInTheFile) {
  const MemoryCap cap(48 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed(bdmpiexec({"-ns", "2", program("static_arrays")}).under(cap));
}

Result crowded_job(const Args& scenario) { return succeed(job({"-mem", "80M"}, 4, scenario)); }

TEST(Meaning, SystemCallsWorkOnPagedOutMemory) { crowded_job({"system_calls", TempDir().path()}); }
TEST(Meaning, OtherThreadsLoseNoWrite) { crowded_job({"threads", "40"}); }

// An extent is empty while it is fetched or tested for pins, so no code but the pager's may run meanwhile.
TEST(Meaning, AWrapperOfLibcNeverSeesEmptiedMemory) {
  for (const char* kind : {"plain", "aio"})
    succeed(job(small_budget(), 12, {"traced", "16", kind}).env("LD_PRELOAD", foreign("libio_tracer.so")));
}

// Its tables are in the heap once the program has called dlopen.
TEST(Meaning, ThePagerNeverEntersTheDynamicLinker) {
  EXPECT_THAT(Command({"readelf", "--dynamic", BDMPI_BUILD_DIR "/lib/libbdmpi.so"}).run().out,
              HasSubstr("BIND_NOW"));
}

TEST(Meaning, AStackInTheHeapStaysWhole) { crowded_job({"stack_on_heap"}); }
TEST(Meaning, AForkedChildSeesASnapshot) { crowded_job({"fork"}); }
TEST(Meaning, CallocAndDontneedGiveZeros) { crowded_job({"zeros"}); }
TEST(Meaning, ProtectionsSurvive) { crowded_job({"protection"}); }
TEST(Meaning, ProtectionsMoveWithTheirMappingAndNoFurther) { crowded_job({"moved_protection"}); }
TEST(Meaning, ACoroutineMayProtectTheMemoryAroundItsStack) { crowded_job({"coroutine"}); }

TEST(Meaning, PagedMemoryCanBeMoved) { crowded_job({"moved"}); }

TEST(Meaning, RandomChangesSurviveEveryWayInAndOut) {
  paged_job(8, {"changing", "20", "12", "1"});
  paged_job(1, {"changing", "140", "6", "2"});
}

TEST(Meaning, ASharedResultBehavesAsACopy) {
  for (const char* action :
       {"write", "dontneed", "munmap", "mremap", "dontfork", "mprotect", "again", "fork", "fork_near_stack"})
    succeed(job({"-mem", "80M"}, 3, {"borrowed", action}));
}

TEST(Meaning, AMappingMayMoveAgainAndAgain) { succeed(job({}, 1, {"moved_again"})); }

TEST(Meaning, RandomMappingCallsAgreeWithAModel) {
  for (const char* seed : {"1", "2"}) crowded_job({"random_mappings", seed});
}

TEST(Meaning, GdbRunsAThreadedRankThatIsPagedOut) {
  if (Command({"gdb", "-batch", "-ex", "run", "true"}).run().out.find("exited normally") ==
      std::string::npos) {
    GTEST_SKIP() << "gdb cannot run programs here";
  }
  const Result result = succeed(bdmpiexec({"-mem", "200M", "-ns", "2", "gdb", "-batch",
                                           "-return-child-result", "-ex", "set print thread-events off",
                                           "-ex", "run", "--args", program("memory"), "threads", "180"}));
  EXPECT_THAT(result.out, Not(HasSubstr("received signal")));
}

TEST(OversizedRank, SurvivesAHardCap) {
  expect_survives_cap({}, 1, {"partial", "400", "400", "100", "2", "0"});
}
TEST(OversizedRank, LosesNoWriteOfThreadsWhosePassesAreReadAhead) {
  expect_survives_cap({}, 1, {"passes", "96", "3", "4"});
}
TEST(OversizedRank, OfSmallObjectsSurvivesAHardCap) {
  expect_survives_cap({}, 2, {"sweep", "small", "200", "1"});
}

TEST(OversizedRank, IsTrimmedWhenNothingEnforcesTheBudget) {
  const Result result =
      succeed_within(2 * kBudget, job(small_budget(), 1, {"partial", "600", "600", "0", "2", "0"}));
  EXPECT_GT(stat(result, "read from disk"), 600) << result;
}

TEST(OversizedRank, ChangesPagesNoFasterThanASlowDiskTakesThem) {
  const TempDir folder;
  const std::string log = folder.write("slowed", "");
  succeed_within(300, job(small_budget(), 1, {"partial", "600", "600", "0", "1", "0"})
                          .env("LD_PRELOAD", foreign("libslow_disk.so"))
                          .env("SLOW_DISK_LOG", log));
  EXPECT_GT(std::filesystem::file_size(log) * kPageBytes, 300 * kMiB) << "the disk was not slowed";
}

TEST(OversizedRank, IsTrimmedWithoutBeingWoken) { paged_job(1, {"naps", "400"}); }

// The new program has no handler for the pager's signals. It is over the budget, and waits in page faults.
TEST(OversizedRank, GetsNoSignalOnceItIsAnotherProgram) {
  constexpr const char* kScript = R"(
import mmap, os, tempfile
held = b"x" * (120 << 20)
with tempfile.TemporaryFile(buffering=0) as file:
    file.write(held[:16 << 20])
    os.fsync(file.fileno())
    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    mapped = mmap.mmap(file.fileno(), 0)
    mapped.madvise(mmap.MADV_RANDOM)
    print("ok" if set(mapped[::4096]) == set(b"x") else "wrong")
)";
  paged_job(1, {"replaced", "200", "python3", "-c", kScript});
}

TEST(FullScratch, MakesMallocFail) {
  const Result result = succeed(Command(Args{"prlimit", "--fsize=1000000000", tool("bdmpiexec")} +
                                        small_budget() + Args{program("memory"), "exhaust", "2000"}));
  EXPECT_THAT(result.err, HasSubstr("rank 0 is refused memory"));
}

TEST(FullScratch, EndsTheJobWhenARankCannotBePagedOut) {
  const Result result = bdmpiexec(small_budget() + Args{"-ns", "4", "prlimit", "--fsize=20000000",
                                                        program("memory"), "sweep", "malloc", "40", "1"})
                            .run();
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, HasSubstr("cannot be paged out: cannot write to scratch folder"));
}

}  // namespace
}  // namespace bdmpi::test
