// A program cannot tell that it is paged: not by signals, nor through the kernel's I/O, nor by where its
// memory came from. Sizes are in MiB.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/outcomes.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::ContainsRegex;
using testing::IsEmpty;

constexpr auto kNamed = [](const auto& test) { return test.param; };

void succeed(const Command& command) { expect_ok(command.run()); }

// The scenarios check that their own memory has been paged out.
Args crowded(const Args& command) { return Args{tool("bdmpiexec"), "-mem", "80M", "-ns", "4"} + command; }
void succeed_crowded(const Args& scenario) { succeed(Command(crowded(Args{program("memory")} + scenario))); }

Command with_deep_stack(const Args& command) {
  return Command(Args{"prlimit", "--stack=unlimited"} + command);
}

TEST(Unseen, NoSignalReachesAHandlerOfTheProgram) {
  succeed_crowded({"handlers", "early"});
  succeed_crowded({"handlers", "late"});
}
TEST(Unseen, NoWaitOfAThreadIsCutShort) { succeed_crowded({"sleepers"}); }
TEST(Unseen, NoWaitIsCutShortByHoldsInARow) { succeed_crowded({"holds_in_a_row"}); }
TEST(Unseen, NoWaitThatHasOnlyJustBegunIsCutShort) { succeed_crowded({"short_waits"}); }
TEST(Unseen, NoTransferOfAThreadIsCutShort) { succeed_crowded({"transfers"}); }
TEST(Unseen, CancellingAndChangingIdsStillWork) { succeed_crowded({"glibcs_signals"}); }
TEST(Unseen, ARankWhoseThreadCannotBeHeldStaysInMemory) { succeed_crowded({"unholdable_thread"}); }
TEST(Unseen, AForkWithoutHandlersGivesASnapshot) { succeed_crowded({"forks_past_handlers"}); }

class HelperThread : public testing::TestWithParam<const char*> {};
TEST_P(HelperThread, StopsNeitherPagingNorAFork) { succeed_crowded({"helper", GetParam()}); }
INSTANTIATE_TEST_SUITE_P(Unseen, HelperThread, testing::Values("blocking", "sigwait", "timer", "aio"),
                         kNamed);

TEST(Unseen, MemoryThatWasGivenUpIsZeros) {
  for (const char* how : {"munmap", "dontneed", "dontneed_locked"}) succeed_crowded({"reused_zeros", how});
}

class KernelIo : public testing::TestWithParam<const char*> {};

#define SKIP_WITHOUT_IO_URING() \
  if (Command({foreign("kernel_io")}).run().status != 0) GTEST_SKIP() << "io_uring is not allowed here"

TEST_P(KernelIo, LosesNothing) {
  SKIP_WITHOUT_IO_URING();
  if (rlimit locked{}; std::string(GetParam()).starts_with("registered") && geteuid() != 0 &&
                       getrlimit(RLIMIT_MEMLOCK, &locked) == 0 && locked.rlim_cur < 64 * kMiB)
    GTEST_SKIP() << "registering these buffers needs root, or 64 MiB of `ulimit -l`";
  const TempDir folder;
  succeed(Command(crowded({foreign("kernel_io"), GetParam(), folder.path()})));
}
INSTANTIATE_TEST_SUITE_P(Unseen, KernelIo,
                         testing::Values("registered", "registered_when_paged", "registered_receive",
                                         "registered_fork", "buffer_ring", "aio_in_flight", "uring_in_flight",
                                         "uring_worker", "uring_waits"),
                         kNamed);

// The cap is the judge: the ranks hold several times as much.
void expect_paged(const Args& options, const Args& command, const std::string& preload = "") {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed(with_deep_stack(Args{tool("bdmpiexec"), "-genv", "LD_PRELOAD", preload} + options + command)
              .under(cap));
  EXPECT_EQ(cap.oom_kills(), 0);
}

class Source : public testing::TestWithParam<const char*> {
 protected:
  static Args scenario(const char* size) {
    return {program("memory"), "source", GetParam(), size, foreign("liblarge_plug_in.so")};
  }
};
TEST_P(Source, IsPagedInManyRanks) { expect_paged({"-ns", "8"}, scenario("32")); }
TEST_P(Source, IsPagedInARankAboveTheCap) { expect_paged({"-ns", "1"}, scenario("160")); }
INSTANTIATE_TEST_SUITE_P(Memory, Source,
                         testing::Values("stack", "thread_stack", "map_stack", "executable", "opened",
                                         "opened_in_steps", "committed", "sbrk", "sbrk_in_steps", "syscall",
                                         "plug_in", "shared", "reprotected", "mlock", "mlockall"),
                         kNamed);

TEST(Sources, ThreadLocalArraysArePaged) { expect_paged({"-ns", "10"}, {foreign("thread_local_array")}); }

TEST(Sources, AnotherAllocatorIsPaged) {
  for (const char* library : {"libtcmalloc_minimal.so.4", "libmimalloc.so.2"}) {
    if (!Command({"true"}).env("LD_PRELOAD", library).run().err.empty()) GTEST_SKIP() << "no " << library;
    for (const char* kind : {"malloc", "small"})
      expect_paged({"-ns", "8"}, {program("memory"), "sweep", kind, "32", "2"}, library);
  }
}

TEST(Sources, AutomaticArraysOfFortranArePaged) {
  if (!std::filesystem::exists(tool("bdmpifort"))) GTEST_SKIP() << "no Fortran compiler";
  const TempDir folder;
  const Result built = Command({tool("bdmpifort"), "-O2", "-fstack-arrays", "-o", folder / "automatic",
                                source_path("tests/paging/automatic_array.f90")})
                           .run();
  ASSERT_EQ(built.status, 0) << built;
  expect_paged({"-ns", "8"}, {folder / "automatic"});
}

TEST(Sources, AStackThatFitsPagesNothing) {
  const Result result = with_deep_stack({tool("bdmpiexec"), "-stats", "-mem", "200M", "-ns", "4",
                                         program("memory"), "source", "stack", "24"})
                            .run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(stat(result, "paged out"), 0) << result;
}

TEST(Sources, AThreadsStackIsHandedBackWhenItEnds) { succeed_crowded({"stacks_end"}); }
TEST(Sources, ALibraryThatIsLoadedAgainStartsAfresh) {
  succeed_crowded({"reload", foreign("liblarge_plug_in.so")});
}
TEST(Sources, TheBreakGivesZerosAfterItShrank) { succeed_crowded({"break_shrinks"}); }
TEST(Sources, AReservationCanBeResized) { succeed_crowded({"reservation_grows"}); }
TEST(Sources, AForkOnAPagedStackGivesASnapshot) {
  succeed(with_deep_stack(crowded({program("memory"), "fork_on_paged_stack"})));
}
TEST(Sources, RandomCallsOnAReservationAgreeWithAModel) {
  for (const char* seed : {"1", "2"}) succeed_crowded({"random_reservation", seed});
}

void expect_named(const Args& command, const std::string& pattern) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result result = bdmpiexec(command).under(cap).run();
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err,
              ContainsRegex("no memory left .* holds [0-9]+ MiB that cannot be paged.*" + pattern))
      << result;
  EXPECT_EQ(cap.oom_kills(), 0) << result;
  EXPECT_THAT(result.leftovers, IsEmpty());
}

TEST(Unpageable, MemoryIsNamedBeforeTheKernelKills) {
  const TempDir folder;
  for (const Args& job : {Args{"-ns", "1", program("memory"), "source", "private_file", "400"},
                          Args{"-ns", "12", program("memory"), "source", "private_file", "24"}})
    expect_named(job + Args{folder.path()}, "private mapping of a file; take it from malloc");
}

TEST(Unpageable, MemoryThatTheProgramMadeSpecialIsNamed) {
  for (const char* kind : {"dontfork", "dontfork_filled_later", "guarded"})
    expect_named({"-ns", "8", program("memory"), "source", kind, "32"},
                 "mixed protections or special advice");
}

TEST(Unpageable, MemoryThatIsFilledBeforeTheNextTickIsNamed) {
  for (const char* kind : {"dontfork", "guarded_untouched", "dontfork_after_spin"})
    expect_named({"-ns", "8", program("memory"), "unticked", kind, "32"}, "special advice");
}

TEST(Unpageable, MemoryThatSeveralRanksFillAtOnceIsNamed) {
  expect_named({"-ns", "6", "-nr", "2", program("memory"), "source", "dontfork_filled_later", "24"},
               "special advice");
}

TEST(Unpageable, MemoryThatIsNeverTouchedStopsNoJob) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result result =
      bdmpiexec({"-n", "2", program("memory"), "untouched_special", "200"}).under(cap).run();
  EXPECT_EQ(result.out, "ok\n") << result;
  EXPECT_EQ(cap.oom_kills(), 0) << result;
}

TEST(ForkedChildren, KeepTheirSnapshotsOnDiskWhenTheNodeCannotHoldThem) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result result = bdmpiexec({"-ns", "8", program("memory"), "forking", "32", "0"}).under(cap).run();
  EXPECT_EQ(result.out, "ok\n") << result;
  EXPECT_EQ(cap.oom_kills(), 0) << result;
}

TEST(Unpageable, MemoryOfForkedChildrenIsNamed) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result result = bdmpiexec({"-ns", "1", program("memory"), "forking", "32", "400"}).under(cap).run();
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, ContainsRegex("what forked processes hold cannot be paged")) << result;
  EXPECT_EQ(cap.oom_kills(), 0) << result;
}

TEST(Unpageable, RegisteredBuffersAreNamedBeforeTheKernelKills) {
  SKIP_WITHOUT_IO_URING();
  if (geteuid() != 0) GTEST_SKIP() << "an ordinary user may register little";
  expect_named({"-ns", "12", foreign("kernel_io"), "registered_much", "-", "24"}, "registered buffers");
}

}  // namespace
}  // namespace bdmpi::test
