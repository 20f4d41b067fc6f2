// Deadlocks, stalls and the table of a live job, on one node and on two over TCP.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Command job(const Args& layout, const std::string& scenario) {
  return bdmpiexec(layout + Args{program("stuck"), scenario}).over_tcp();
}

std::string failure_of(const Result& result) {
  EXPECT_GT(result.status, 0) << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
  return result.err;
}

// Most of a case's time is spent waiting, so they run side by side.
struct Case {
  Args layout;
  std::string scenario;
  std::vector<std::string> patterns;
};
void expect_reports(const std::vector<Case>& cases) {
  std::vector<std::unique_ptr<Process>> jobs;
  jobs.reserve(cases.size());
  for (const Case& each : cases) jobs.push_back(std::make_unique<Process>(job(each.layout, each.scenario)));
  for (size_t index = 0; index < cases.size(); ++index) {
    const std::string report = failure_of(jobs[index]->wait());
    for (const std::string& pattern : cases[index].patterns)
      EXPECT_THAT(report, ContainsRegex(pattern)) << cases[index].scenario;
  }
}

TEST(Deadlock, IsOneMessageWithEveryWaitAndTheCycle) {
  const Result result = job({"-np", "2", "-ns", "2"}, "barrier").run();
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(failure_of(result),
            "bdmprun: node 0: deadlock: no rank can go on\n"
            "  ranks 0-2 (nodes 0-1): MPI_Barrier on MPI_COMM_WORLD, in its collective 1: Barrier\n"
            "  rank 3 (node 1): MPI_Recv from rank 0 with tag 0 on MPI_COMM_WORLD\n"
            "  missing from collective 1 of MPI_COMM_WORLD: rank 3\n"
            "  cycle, each waiting for the next: 0 > 3 > 0\n");
}

TEST(Deadlock, InMessagesNamesCallPeerTagAndCommunicator) {
  expect_reports({
      {{"-np", "2", "-ns", "50"},
       "ring",
       {R"(ranks 0-99 \(nodes 0-1\): MPI_Recv from \(own rank \+ 1\) mod 100 with tag 5)",
        R"(> 7 > \(92 more\) > 0)"}},
      {{"-ns", "2"}, "ssend", {"rank 0 .*MPI_Ssend to rank 1 with tag 6", "0 > 1 > 0"}},
      {{"-ns", "3", "-nr", "2"}, "probe", {"ranks 0-2 .*MPI_Probe from any rank with any tag"}},
      {{"-np", "2", "-ns", "1"},
       "tag",
       {"from rank 0 with tag 7 on MPI_COMM_WORLD; a message with tag 8 has come", "rank 0 .*MPI_Finalize"}},
      {{"-ns", "3"},
       "waitall",
       {R"(ranks 0-2 .*MPI_Waitall from rank 2 with tag 0 on back\?wards, and 2 more requests)"}},
  });
}

TEST(Deadlock, InCollectivesNamesWhoDisagrees) {
  expect_reports({
      {{"-np", "2", "-ns", "1"},
       "reduce_roots",
       {R"(rank 0 called Reduce\(root 0, MPI_SUM, 4 bytes\) but rank 1 called Reduce\(root 1)"}},
      {{"-np", "2", "-ns", "1"},
       "bcast_no_root",
       {R"(rank 0 called Bcast\(root 1, 4 bytes\) but rank 1 called Bcast\(root 0)"}},
      {{"-np", "2", "-ns", "1"},
       "bcast_all_roots",
       {"called Bcast as collective 1 of MPI_COMM_WORLD .* with the same root"}},
      {{"-np", "3", "-ns", "1"}, "bcast_other_root", {"rank 2 .*root is 1, but rank 0 passed 0"}},
      {{"-ns", "3"}, "two_comms", {"missing from collective 1 of communicator 0.1: ranks 0-1", "0 > 2 > 0"}},
      {{"-ns", "2"}, "fence", {"rank 0 .*MPI_Win_fence", "0 > 1 > 0"}},
  });
}

TEST(Deadlock, OfAProgramWithNoLauncherIsNamedToo) {
  EXPECT_THAT(failure_of(Command({program("stuck"), "ring"}).run()),
              HasSubstr("deadlock in MPI_Recv from itself with tag 5"));
}

void expect_goes_on(Process& process) {
  process.send_input("\n");
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, Not(HasSubstr("deadlock")));
}

TEST(Stall, OfThreadsOrPollsIsAWarningAndASlowRankIsNothing) {
  const Args layout{"-np", "2", "-n", "3"};
  Process slow(job(layout, "slow").input("", true));
  Process threaded(job(layout, "thread").input("", true));
  Process polling(job(layout, "endless_poll"));
  ASSERT_TRUE(threaded.wait_for_output("with tag 1")) << threaded.err();
  ASSERT_TRUE(polling.wait_for_output("with tag 3")) << polling.err();
  EXPECT_THAT(threaded.err(),
              AllOf(HasSubstr("warning: the job may be stuck"), HasSubstr("has other threads")));
  EXPECT_THAT(polling.err(), HasSubstr("rank 0 (node 0): polling in MPI_Iprobe from rank 1 with tag 2"));
  expect_goes_on(threaded);
  EXPECT_EQ(slow.err(), "");
  expect_goes_on(slow);
  polling.signal(SIGTERM);
  EXPECT_EQ(polling.wait().status, 128 + SIGTERM);
}

TEST(LiveJob, TellsWhatItsRanksDoOnSigusr1) {
  for (const char* nodes : {"1", "2"}) {
    Process process(job({"-np", nodes, "-n", "4", "-nr", "2"}, "poll").input("", true));
    ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
    for (int times = 1; times <= 2; ++times) {
      process.signal(SIGUSR1);
      ASSERT_TRUE(process.wait_for_output("ranks 2-3", times)) << process.err();
    }
    EXPECT_THAT(process.err(), AllOf(HasSubstr("rank 0 (node 0): running"),
                                     HasSubstr("rank 1 (node 0): polling in MPI_Iprobe"),
                                     HasSubstr("): MPI_Recv from rank 0 with tag 1 on MPI_COMM_WORLD")));
    expect_goes_on(process);
  }
}

TEST(LiveJob, SurvivesSigusr1AtAnyMomentOfItsStart) {
  for (const char* nodes : {"1", "2"}) {
    Process process(job({"-np", nodes, "-ns", "1"}, "slow").input("", true));
    while (process.processes().size() < 2) std::this_thread::yield();
    for (; process.out().empty(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      process.signal(SIGUSR1);
    expect_goes_on(process);
  }
}

}  // namespace
}  // namespace bdmpi::test
