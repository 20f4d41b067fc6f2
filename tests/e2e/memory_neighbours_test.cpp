// Default budgets under a cap that a job shares with another, or with a program that is no job of ours.
#include "tests/support/outcomes.hpp"

namespace bdmpi::test {
namespace {

Command sweeping_job(const MemoryCap& cap, const char* sweeps = "2") {
  return bdmpiexec({"-ns", "8", program("memory"), "sweep", "malloc", "32", sweeps}).under(cap);
}

TEST(Neighbours, TwoJobsThatStartTogetherBothFinish) {
  const MemoryCap cap(256 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  Process first(sweeping_job(cap));
  expect_ok(sweeping_job(cap).run());
  expect_ok(first.wait());
  EXPECT_EQ(cap.oom_kills(), 0);
}

// The job has filled the cap with memory that fits, and then computes until its input ends.
void expect_room_for(const MemoryCap& cap, const Command& neighbour) {
  Process first(bdmpiexec({"-ns", "3", program("memory"), "hold", "64"}).under(cap).input("", true));
  ASSERT_TRUE(first.wait_for_output("holding\n")) << first.err();
  expect_ok(neighbour.run());
  first.close_input();
  expect_ok(first.wait());
  EXPECT_EQ(cap.oom_kills(), 0);
}

TEST(Neighbours, AJobMakesWayForALaterOne) {
  const MemoryCap cap(256 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  expect_room_for(cap, sweeping_job(cap));
}

TEST(Neighbours, ABudgetShrinksAsAnotherProgramGrows) {
  const MemoryCap cap(256 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  expect_room_for(cap, Command({program("memory"), "grow_into_room", "180", cap.folder()}).under(cap));
}

}  // namespace
}  // namespace bdmpi::test
