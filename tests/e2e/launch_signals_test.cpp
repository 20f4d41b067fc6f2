// Signals that ask a job to save its work, sent in each way, on one node and on two over TCP.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

enum class To : uint8_t { kLauncher, kGroup, kEveryProcess, kLastMaster };

void send(const Process& job, int signal, To to) {
  if (to == To::kLauncher) job.signal(signal);
  if (to == To::kGroup) job.signal_group(signal);
  if (to == To::kLastMaster) kill(job.processes("bdmprun").back(), signal);
  for (const pid_t pid : to == To::kEveryProcess ? job.processes() : std::vector<pid_t>()) kill(pid, signal);
}

Args checkpoint(const std::string& way, int signal) {
  return {program("checkpoint"), way, std::to_string(signal)};
}

Args in_shell(const std::string& script) { return {"sh", "-c", script, "sh"}; }

Args saved(const Result& result) {
  Args found = sorted_lines(result.out);
  std::erase(found, "ready");
  return found;
}

// Four ranks.
class Signalled : public testing::TestWithParam<int> {
 protected:
  static Command job(const Args& args) {
    // Less than the default grace, so that a job which sits it out fails.
    return bdmpiexec(Args{"-np", std::to_string(GetParam()), "-n", "4"} + args)
        .over_tcp()
        .timeout(std::chrono::seconds(50));
  }

  static Result run(const Args& args, int signal, To to, int ready = 4) {
    Process process(job(args));
    EXPECT_TRUE(process.wait_for_output("ready\n", ready)) << process.err();
    send(process, signal, to);
    Result result = process.wait();
    result.command +=
        " (signal " + std::to_string(signal) + ", way " + std::to_string(static_cast<int>(to)) + ")";
    EXPECT_THAT(result.leftovers, IsEmpty()) << result;
    return result;
  }

  static void expect_saved_once(const Result& result, int status = 0) {
    EXPECT_EQ(result.status, status) << result;
    EXPECT_EQ(saved(result), Args(4, "saved 1")) << result;
  }

  static void expect_ended_by(const Result& result, int signal) {
    EXPECT_EQ(result.status, 128 + signal) << result;
    EXPECT_THAT(lines(result.err),
                ElementsAre(HasSubstr(std::string("job ended by SIG") + sigabbrev_np(signal))));
  }
};

INSTANTIATE_TEST_SUITE_P(Nodes, Signalled, testing::Values(1, 2), testing::PrintToStringParamName());

TEST_P(Signalled, EachRankSeesEachSignalOnceHoweverItIsSent) {
  for (const auto& [signal, to] : {std::pair{SIGTERM, To::kLauncher},
                                   {SIGTERM, To::kEveryProcess},
                                   {SIGTERM, To::kLastMaster},
                                   {SIGINT, To::kLauncher},
                                   {SIGINT, To::kGroup},
                                   {SIGUSR1, To::kLauncher},
                                   {SIGUSR1, To::kEveryProcess},
                                   {SIGUSR2, To::kGroup},
                                   {SIGUSR2, To::kEveryProcess}}) {
    const Result result = run(checkpoint("handler", signal), signal, to);
    expect_saved_once(result);
    EXPECT_EQ(result.err, "");
  }
}

TEST_P(Signalled, RanksMayWaitForItInsteadOfHandlingIt) {
  expect_saved_once(run(checkpoint("sigwait", SIGUSR1), SIGUSR1, To::kLauncher));
  expect_saved_once(run(checkpoint("signalfd", SIGTERM), SIGTERM, To::kLauncher));
}

TEST_P(Signalled, RanksThatHaveNotStartedGetItLater) {
  for (const To to : {To::kLauncher, To::kEveryProcess}) {
    expect_saved_once(run(checkpoint("early", SIGTERM), SIGTERM, to, GetParam() == 1 ? 1 : 3));
  }
}

TEST_P(Signalled, OneRankMayHandleItForAll) {
  const Result result = run(checkpoint("first", SIGTERM), SIGTERM, To::kLauncher);
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(saved(result), ElementsAre("saved 0", "saved 0", "saved 0", "saved 1"));
}

TEST_P(Signalled, ARankThatLeavesFromItsHandlerDoesNotEndTheOthers) {
  for (const To to : {To::kLauncher, To::kEveryProcess}) {
    expect_saved_once(run(checkpoint("exit", SIGTERM), SIGTERM, to));
    expect_saved_once(run(checkpoint("reraise", SIGTERM), SIGTERM, to), 143);
  }
}

TEST_P(Signalled, AWrapperNeitherHidesItNorEndsTheCheckpoint) {
  const Args wrapper = in_shell(R"("$@" && echo copied >&2)");
  const Result spared = run(wrapper + checkpoint("handler", SIGTERM), SIGTERM, To::kLauncher);
  expect_saved_once(spared);
  EXPECT_EQ(lines(spared.err), Args(4, "copied"));
  const Result killed = run(wrapper + checkpoint("handler", SIGTERM), SIGTERM, To::kEveryProcess);
  expect_saved_once(killed);
  EXPECT_THAT(killed.err,
              HasSubstr("was killed by SIGTERM (Terminated), so what it would do after the rank"));
  expect_saved_once(run(wrapper + checkpoint("handler", SIGINT), SIGINT, To::kGroup));
}

TEST_P(Signalled, PagedRanksSaveTheirData) {
  const Args options{"-mem", GetParam() == 1 ? "64M" : "48M", "-stats"};
  const Result result =
      run(options + checkpoint("handler", SIGTERM) + Args{"24"}, SIGTERM, To::kEveryProcess);
  expect_saved_once(result);
  EXPECT_GT(stat(result, "paged out"), 10) << result;
}

TEST_P(Signalled, PythonRanksAndPlainScriptsHandleItToo) {
  const std::string python = R"(
import ctypes, signal, time
mpi = ctypes.CDLL("libmpich.so.12")
mpi.MPI_Init(None, None)
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
print("ready", end="\n", flush=True)
while not seen: time.sleep(0.01)
mpi.MPI_Finalize()
print("saved", len(seen)))";
  expect_saved_once(run({"python3", "-c", python}, SIGINT, To::kLauncher));
  const Args script = in_shell("trap 'echo saved 1; exit 0' TERM; echo ready; sleep 300 & wait");
  expect_saved_once(run(script, SIGTERM, To::kLauncher));
}

// Rank 3 leaves while the others wait for it. Rank 0's errors are fatal, and the others raise theirs, as with
// mpi4py. On two nodes each rank also has a sleeping thread, as with NumPy.
TEST_P(Signalled, PythonRanksThatWaitForOneThatHasLeftStillSave) {
  const std::string python = R"(
import ctypes, os, signal, sys, threading, time
mpi = ctypes.CDLL("libmpich.so.12")
WORLD, BYTE, ERRORS_RETURN, MULTIPLE = 0x44000000, 0x4c00010d, 0x54000001, 3
number, status = ctypes.c_int(), ctypes.create_string_buffer(64)
mpi.MPI_Init_thread(None, None, MULTIPLE, ctypes.byref(number))
if sys.argv[1] == "2": threading.Thread(target=time.sleep, args=(300,), daemon=True).start()
def rank():
    mpi.MPI_Comm_rank(WORLD, ctypes.byref(number))
    return number.value
def save(*_):
    os.write(1, b"saved %d\n" % rank())
    sys.exit(0)
signal.signal(signal.SIGTERM, save)
if rank() != 0: mpi.MPI_Comm_set_errhandler(WORLD, ERRORS_RETURN)
try:
    if rank() == 3:
        for other in range(3): mpi.MPI_Recv(None, 0, BYTE, other, 0, WORLD, status)
        os.write(1, b"ready\n")
        while True: time.sleep(0.01)
    elif rank() == 2:
        mpi.MPI_Send(None, 0, BYTE, 3, 0, WORLD)
        assert mpi.MPI_Barrier(WORLD) == 0
    else:
        assert mpi.MPI_Sendrecv(None, 0, BYTE, 3, 0, None, 0, BYTE, 3, 0, WORLD, status) == 0
    os.write(1, b"went on\n")
finally:
    os.write(1, b"unwound %d\n" % rank()))";
  const Result result =
      run({"python3", "-c", python, std::to_string(GetParam())}, SIGTERM, To::kEveryProcess, 1);
  EXPECT_EQ(result.status, 128 + SIGTERM) << result;
  EXPECT_THAT(saved(result),
              ElementsAre("saved 0", "saved 1", "saved 2", "saved 3", "unwound 1", "unwound 2", "unwound 3"))
      << result;
  EXPECT_THAT(result.err, HasSubstr("job ended by SIGTERM (Terminated): ranks were left waiting in MPI"));
}

TEST_P(Signalled, TheGracePeriodOrASecondInterruptEndsAStubbornJob) {
  const Result late = run(Args{"-grace", "1"} + checkpoint("stubborn", SIGTERM), SIGTERM, To::kLauncher);
  expect_ended_by(late, SIGTERM);
  EXPECT_THAT(late.err, HasSubstr("after 1 s; raise -grace"));

  Process process(job(checkpoint("stubborn", SIGINT)));
  ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
  process.signal(SIGINT);
  ASSERT_TRUE(process.wait_for_output("heard\n", 4)) << process.err();
  process.signal_group(SIGINT);
  expect_ended_by(process.wait(), SIGINT);
}

TEST_P(Signalled, WithNoHandlerItEndsTheJob) {
  const Args deaf = checkpoint("handler", SIGWINCH);
  expect_ended_by(run(deaf, SIGUSR2, To::kLauncher), SIGUSR2);
  expect_ended_by(run(deaf, SIGTERM, To::kEveryProcess), SIGTERM);
  expect_ended_by(run(in_shell(R"("$@"; exit $?)") + deaf, SIGINT, To::kLauncher), SIGINT);
  expect_ended_by(run(in_shell("echo ready; sleep 300; true"), SIGINT, To::kLauncher), SIGINT);
}

TEST_P(Signalled, WithNoHandlerSigusr1ReportsEvenBehindAnExitTrap) {
  Process process(
      job(Args{"bash", "-c", R"(trap true EXIT; "$@")", "bash"} + checkpoint("handler", SIGTERM)));
  ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
  process.signal(SIGUSR1);
  ASSERT_TRUE(process.wait_for_output("what the ranks are doing")) << process.err();
  process.signal(SIGTERM);
  expect_saved_once(process.wait());
}

// The first rank is blocked when the signal is sent, and the second would leave it there.
TEST(SignalledInTheMiddleOfASuperstep, EveryRankGetsOutOfMpiToHandleIt) {
  Process process(
      bdmpiexec(Args{"-ns", "3"} + checkpoint("deferred", SIGTERM)).timeout(std::chrono::seconds(50)));
  ASSERT_TRUE(process.wait_for_output("ready\n", 2)) << process.err();
  process.signal(SIGTERM);
  const Result result = process.wait();
  EXPECT_EQ(saved(result), Args(3, "saved 1")) << result;
}

TEST(SignalledOnABusyHost, RanksThatStartBeforeTheWitnessHasRunGetItToo) {
  Process process(
      bdmpiexec(Args{"-ns", "4"} + checkpoint("early", SIGTERM)).timeout(std::chrono::seconds(50)));
  ASSERT_TRUE(process.wait_for_output("ready\n")) << process.err();
  const pid_t witness = process.processes("signal-witness").at(0);
  kill(witness, SIGSTOP);
  process.signal_group(SIGTERM);
  ASSERT_TRUE(process.wait_for_output("ready\n", 2)) << process.err();
  kill(witness, SIGCONT);
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(saved(result), Args(4, "saved 1"));
}

TEST(SignalledOnOtherHosts, HydrasProxiesOutliveIt) {
  const TempDir folder;
  // Like a real remote shell, it passes on no signal settings.
  const std::string shell =
      folder.write("rsh", "#!/bin/sh\nshift\nexec env --default-signal sh -c \"exec $*\"\n");
  std::filesystem::permissions(shell, std::filesystem::perms::owner_all);
  const Args options{"-launcher", "rsh", "-hosts", "127.0.0.2,127.0.0.3", "-ns", "2"};
  Process process(
      bdmpiexec(options + checkpoint("handler", SIGUSR2)).env("HYDRA_LAUNCHER_EXEC", shell).over_tcp());
  ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
  send(process, SIGUSR2, To::kEveryProcess);
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(saved(result), Args(4, "saved 1"));
}

TEST(SignalledUnderMpiexec, EachRankSeesItOnce) {
  Process process(
      mpich_mpiexec(2, Args{tool("bdmprun"), "-ns", "2"} + checkpoint("handler", SIGTERM)).over_tcp());
  ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
  process.signal(SIGTERM);
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(saved(result), Args(4, "saved 1"));
}

}  // namespace
}  // namespace bdmpi::test
