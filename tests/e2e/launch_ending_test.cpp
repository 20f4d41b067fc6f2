// How jobs end: statuses, crashes, aborts, signals and kills, on one node and on two over TCP.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Four ranks. Rank 3 is on the last node.
class Ending : public testing::TestWithParam<int> {
 protected:
  Command job(const Args& args) const {
    const Args options{"-np", std::to_string(GetParam()), "-n", "4", "-wd", scratch_.path()};
    return bdmpiexec(options + args).over_tcp().timeout(std::chrono::seconds(60));
  }
  Result run(const Args& scenario) const { return job(Args{program("launch")} + scenario).run(); }
  static std::string from_last_node(const std::string& text) {
    return "bdmprun: node " + std::to_string(GetParam() - 1) + ": " + text + '\n';
  }

  void expect_end(const Result& result, int status) const {
    EXPECT_EQ(result.status, status) << result;
    EXPECT_THAT(result.leftovers, IsEmpty()) << result;
    EXPECT_THAT(scratch_.entries(), IsEmpty());
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("BAD TERMINATION")));
  }

  // Whatever the job has open or mapped in /dev/shm or the scratch folder. Other jobs use /dev/shm too.
  std::vector<std::string> files_of(const Process& process) const {
    std::vector<std::string> files;
    for (const pid_t pid : process.processes()) {
      const std::string proc = "/proc/" + std::to_string(pid);
      std::vector<std::string> uses = lines(read_file(proc + "/maps"));
      std::error_code gone;
      for (const auto& fd : std::filesystem::directory_iterator(proc + "/fd", gone)) {
        uses.push_back(std::filesystem::read_symlink(fd, gone));
      }
      for (const std::string& use : uses) {
        const size_t at = std::min(use.find("/dev/shm/"), use.find(scratch_.path()));
        if (at != std::string::npos) files.push_back(use.substr(at));
      }
    }
    return files;
  }

  // Lets every rank block, then does `act` to the job.
  template <class Act>
  Result interrupt(int status, Act act, const Args& wrapper = {}) const {
    Process process(job(wrapper + Args{program("launch"), "hang"}));
    EXPECT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
    const std::vector<std::string> files = files_of(process);
    EXPECT_THAT(files, Not(IsEmpty()));
    act(process);
    Result result = process.wait();
    expect_end(result, status);
    EXPECT_EQ(result.out, "ready\nready\nready\nready\n");
    for (const std::string& file : files) EXPECT_FALSE(std::filesystem::exists(file)) << file;
    return result;
  }

 private:
  TempDir scratch_;
};

INSTANTIATE_TEST_SUITE_P(Nodes, Ending, testing::Values(1, 2), testing::PrintToStringParamName());

Args in_shell(const std::string& script) { return {"sh", "-c", script, "sh"}; }

TEST_P(Ending, SuccessIsSilent) {
  const Result result = run({"hello"});
  expect_end(result, 0);
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("0 of 4", "1 of 4", "2 of 4", "3 of 4"));
  EXPECT_EQ(result.err, "");
}

TEST_P(Ending, AFailingRankIsNamedOnceAndItsOutputKept) {
  struct Case {
    Args scenario;
    int status;
    std::string message;
  };
  for (const auto& [scenario, status, message] : std::vector<Case>{
           {{"abort", "3", "7"}, 7, "called MPI_Abort with code 7"},
           {{"abort", "3", "0"}, 1, "called MPI_Abort with code 0"},
           {{"abort", "3", "512"}, 1, "called MPI_Abort with code 512"},
           {{"abort", "3", "-1"}, 255, "called MPI_Abort with code -1"},
           {{"exit", "3", "5"}, 5, "exited with status 5"},
           {{"exit", "3", "0"}, 1, "exited without calling MPI_Finalize"},
           {{"signal", "3", "11"}, 139, "was killed by SIGSEGV (Segmentation fault)"},
       }) {
    const Result result = run(scenario);
    expect_end(result, status);
    EXPECT_EQ(result.err, from_last_node("rank 3 " + message));
    EXPECT_EQ(result.out, "last words");
  }
}

TEST_P(Ending, ARankThatSkipsInitDoesNotLeaveTheOthersHanging) {
  const Result result = run({"no-init", "3"});
  expect_end(result, 1);
  EXPECT_EQ(result.err, from_last_node("rank 3 exited without calling MPI_Init, which others called"));
  expect_end(job({"true"}).run(), 0);
}

TEST_P(Ending, AFailureAfterFinalizeLetsTheOthersFinish) {
  const Result result = run({"late", "3", "9"});
  expect_end(result, 9);
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("0 finished", "1 finished", "2 finished"));
  EXPECT_EQ(result.err, from_last_node("rank 3 exited with status 9 after MPI_Finalize"));
}

TEST_P(Ending, AWrapperCannotHideAFailure) {
  const auto wrapped = [&](const std::string& script, const Args& scenario, int status) {
    const Result result = job(in_shell(script) + Args{program("launch")} + scenario).run();
    expect_end(result, status);
    return result.err;
  };
  EXPECT_EQ(wrapped(R"("$@"; exit $?)", {"hello"}, 0), "");
  EXPECT_THAT(wrapped(R"("$@"; exit $?)", {"signal", "3", "11"}, 139),
              HasSubstr("rank 3 exited with status"));
  EXPECT_THAT(wrapped(R"("$@"; true)", {"exit", "3", "5"}, 1), HasSubstr("rank 3 exited without"));
  EXPECT_THAT(wrapped(R"("$@"; sleep 300)", {"abort", "3", "7"}, 7), HasSubstr("rank 3 called MPI_Abort"));
  EXPECT_THAT(wrapped(R"("$@"; sleep 300)", {"exit", "3", "5"}, 1), HasSubstr("rank 3 ended without"));
  EXPECT_THAT(wrapped(R"("$@"; "$@" || exit 6)", {"hello"}, 6), HasSubstr("is already claimed"));
}

TEST_P(Ending, AProgramThatCannotRunIsOneMessage) {
  const TempDir folder;
  for (const auto& [path, status] : std::map<std::string, int>{
           {"no-such-program", 127}, {folder.write("plain", "text"), 126}, {folder.path(), 126}}) {
    const Result result = job({path}).run();
    expect_end(result, status);
    EXPECT_THAT(lines(result.err), ElementsAre(HasSubstr("cannot run '" + path + "'")));
  }
}

TEST_P(Ending, WhatASuccessfulRankLeavesRunningHasAMomentAndThenEnds) {
  const Result result = job(in_shell("(sleep 0.2; echo late) & setsid sleep 300 &")).run();
  expect_end(result, 0);
  EXPECT_EQ(result.out, "late\nlate\nlate\nlate\n");
  EXPECT_THAT(result.err, HasSubstr("ending processes that the ranks left running"));
}

TEST_P(Ending, SignalsEndEverything) {
  for (const auto& signal : std::map<int, std::string>{{SIGINT, "INT"}, {SIGTERM, "TERM"}, {SIGHUP, "HUP"}}) {
    const Result result = interrupt(128 + signal.first, [&](Process& job) { job.signal(signal.first); });
    EXPECT_THAT(lines(result.err), ElementsAre(HasSubstr("job ended by SIG" + signal.second)));
  }
}

TEST_P(Ending, CtrlCIsNotBlamedOnARank) {
  const Result result = interrupt(130, [](Process& job) { job.signal_group(SIGINT); });
  EXPECT_THAT(lines(result.err), ElementsAre(HasSubstr("job ended by SIGINT")));
}

TEST_P(Ending, KillingTheLauncherLeavesNothing) {
  interrupt(
      137, [](Process& job) { job.signal(SIGKILL); }, in_shell(R"("$@"; exit $?)"));
}

TEST_P(Ending, ASignalAtAnyMomentOfTheStartLeavesNothing) {
  for (int trial = 0; trial < 12; ++trial) {
    const int signal = trial % 3 == 0 ? SIGTERM : SIGKILL;
    Process process(job({program("launch"), "hang"}));
    usleep(static_cast<useconds_t>(trial * trial * 400));
    process.signal(signal);
    expect_end(process.wait(), 128 + signal);
  }
}

TEST_P(Ending, KillingAnyMasterLeavesNothing) {
  for (int node = 0; node < GetParam(); ++node) {
    for (const int signal : {SIGTERM, SIGKILL}) {
      const Result result = interrupt(
          128 + signal, [&](Process& job) { kill(job.processes("bdmprun").at(node), signal); },
          in_shell(R"("$@"; exit $?)"));
      EXPECT_THAT(result.err, HasSubstr(signal == SIGKILL ? "a master was killed by SIGKILL" : "SIGTERM"));
    }
  }
}

// The ranks write nothing, so no broken pipe would tell their masters.
TEST_P(Ending, KillingAnyProcessOfMpichsLauncherEndsTheJob) {
  const std::string launcher = std::filesystem::path(BDMPI_TEST_MPICH_MPIEXEC).filename();
  const Args hosts{"-launcher", "fork", "-hosts", GetParam() == 1 ? "localhost" : "localhost,127.0.0.1"};
  for (int victim = 0; victim <= GetParam(); ++victim) {
    Process process(job(hosts + Args{program("launch"), "hang"}));
    ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
    kill(
        victim == 0 ? process.processes(launcher).at(0) : process.processes("hydra_pmi_proxy").at(victim - 1),
        SIGKILL);
    const Result result = process.wait();
    // A master's status can come only through a proxy that is left.
    const bool is_lost = result.err.find("one was lost") != std::string::npos;
    expect_end(result, is_lost ? 1 : 128 + SIGKILL);
    EXPECT_THAT(result.err, Not(IsEmpty()));
  }
}

TEST_P(Ending, ASignalToMpichsLauncherIsNamed) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Result result = interrupt(
        128 + signal,
        [&](Process& job) {
          kill(job.processes(std::filesystem::path(BDMPI_TEST_MPICH_MPIEXEC).filename()).at(0), signal);
        },
        Args{"-launcher", "fork"} + in_shell(R"("$@"; exit $?)"));
    EXPECT_THAT(result.err, HasSubstr("job ended by SIG"));
  }
}

TEST_P(Ending, AStalledReaderCostsLittleMemoryAndCannotBlockASignal) {
  const TempDir folder;
  const std::string script = R"(mkfifo "$0"; exec "$@" 3<>"$0" >&3)";
  const Args flood = Args{tool("bdmpiexec"), "-np", std::to_string(GetParam()), "-ns", "1"} +
                     in_shell("echo started >&2; sleep 0.5; exec yes");
  Process process(Command(Args{"sh", "-c", script, folder / "fifo"} + flood).over_tcp());
  ASSERT_TRUE(process.wait_for_output("started"));
  sleep(2);
  for (const pid_t pid : process.processes()) {
    const std::string status = read_file("/proc/" + std::to_string(pid) + "/status");
    EXPECT_LT(std::stol(status.substr(status.find("RssAnon:") + 8)), 32 * 1024) << status;
  }
  process.signal(SIGTERM);
  expect_end(process.wait(), 143);
}

TEST(EndingAlone, AKillForMemorySaysSo) {
  const MemoryCap cap(128 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result result = bdmpiexec({"-mem", "1G", "tail", "/dev/zero"}).under(cap).run();
  EXPECT_EQ(result.status, 137) << result;
  EXPECT_THAT(lines(result.err), ElementsAre(HasSubstr("above this host's cgroup limit of 128 MiB"),
                                             HasSubstr("SIGKILL (Killed); the kernel ran out of memory")));
}

TEST(EndingAlone, NohupIsRespected) {
  Process process(Command({"nohup", tool("bdmpiexec"), "sh", "-c", "echo ready; cat"}).input("", true));
  ASSERT_TRUE(process.wait_for_output("ready"));
  process.signal_group(SIGHUP);
  process.close_input();
  EXPECT_EQ(process.wait().status, 0);
}

TEST(EndingAlone, TheShellsOwnChildrenAreSpared) {
  const Result result =
      Command({"bash", "-c", R"({ "$0" echo hello > >(sleep 0.5; cat); true; } | cat)", tool("bdmpiexec")})
          .run();
  EXPECT_EQ(result.out, "hello\n") << result;
}

TEST(EndingUnderMpiexec, EveryMasterExitsWithTheOneStatus) {
  const Args command{tool("bdmprun"), "-ns", "2", program("launch")};
  const Result fine = mpich_mpiexec(2, command).over_tcp().run();
  EXPECT_EQ(fine.status, 0) << fine;
  EXPECT_EQ(lines(fine.out).size(), 4) << fine;
  const Result crash = mpich_mpiexec(2, command + Args{"signal", "2", "6"}).over_tcp().run();
  EXPECT_EQ(crash.status, 134) << crash;
  EXPECT_EQ(crash.err, "bdmprun: node 1: rank 2 was killed by SIGABRT (Aborted)\n");
  EXPECT_THAT(crash.leftovers, IsEmpty());
}

}  // namespace
}  // namespace bdmpi::test
