// System calls that fail while the launcher and the masters carry a job's input, output and signals.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Args on_two_nodes(const std::string& script) {
  return {tool("bdmpiexec"), "-np", "2", "-ns", "1", "sh", "-c", script};
}

// Rank 0 says "whole" if its input ends.
Args reader() { return on_two_nodes(R"([ "$BDMPI_RANK" != 0 ] || { cat >/dev/null && echo whole; })"); }

Command failing(const std::string& call, Command command) {
  return command.env("LD_PRELOAD", foreign("libfailing_io.so")).env("FAILING", call).over_tcp();
}

void expect_failure(const Result& result, const std::string& message, int status = 1) {
  EXPECT_EQ(result.status, status) << result;
  EXPECT_THAT(result.err, HasSubstr(message));
  EXPECT_THAT(result.out, Not(HasSubstr("whole")));
  EXPECT_THAT(result.leftovers, IsEmpty());
}

TEST(FailedRead, OfStdinEndsTheJobAndIsNotItsEnd) {
  expect_failure(Command(Args{"sh", "-c", R"("$@" </)", "sh"} + reader()).over_tcp().run(),
                 "cannot read stdin: Is a directory");
  for (const std::string command : {"bdmpiexec", "bdmprun"}) {
    expect_failure(failing(command + " read", Command(reader())).input("poison").run(),
                   "cannot read stdin: Input/output error");
  }
}

TEST(FailedRead, OfTheStdinThatNohupLeavesIsItsEnd) {
  const Result result = Command(Args{"sh", "-c", R"("$@" 0>/dev/null)", "sh"} + reader()).over_tcp().run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "whole\n");
}

TEST(FailedRead, OfSpooledStdinEndsTheJob) {
  const TempDir folder;
  const std::string late_reader = R"(until [ -e go ]; do sleep 0.1; done; cat >/dev/null; echo whole)";
  const std::string writer = R"({ head -c 1M /dev/zero; : >go; } | "$@")";
  // A master that takes itself for rank 0 of a process manager spools all that it is given.
  const Command command({"sh", "-c", writer, "sh", tool("bdmprun"), "sh", "-c", late_reader});
  expect_failure(failing("bdmprun pread", command).env("PMI_RANK", "0").in_folder(folder.path()).run(),
                 "cannot read stdin back from scratch folder");
}

TEST(FailedRead, OfOutputEndsTheJob) {
  expect_failure(failing("bdmprun read", Command(on_two_nodes("echo poison"))).run(),
                 "cannot read the output of rank");
  expect_failure(failing("bdmpiexec read", Command(on_two_nodes("echo poison"))).run(),
                 "cannot read the job's output");
}

TEST(FailedRead, OfWhatTheReaderOfStdinReportsEndsTheJob) {
  const Command command(Args{"sh", "-c", R"("$@" </)", "sh"} + reader());
  expect_failure(failing("bdmprun main_read", command).env("POISON", "Is a directory").run(),
                 "cannot hear from the reader of stdin: Input/output error");
}

TEST(FailedWrite, OfStdinToItsRankEndsTheJobAndIsNotItsEnd) {
  expect_failure(failing("bdmprun write", Command(reader())).input("poison").run(),
                 "cannot pass stdin to rank 0: Input/output error");
}

// The ranks would go on without the checkpoint that they were asked for, or be asked twice.
TEST(LostSignal, EndsTheJob) {
  const Command job = bdmpiexec({"-ns", "2", program("checkpoint"), "handler", std::to_string(SIGUSR2)});
  const auto signalled = [](const Command& command, const std::string& name, int signal) {
    Process process(command);
    EXPECT_TRUE(process.wait_for_output("ready\n", 2)) << process.err();
    kill(process.processes(name).at(0), signal);
    return process.wait();
  };
  expect_failure(signalled(failing("bdmprun kill", job), "bdmprun", SIGUSR2), "cannot pass SIGUSR2");
  expect_failure(signalled(failing("bdmprun read", job).env("POISON", std::string(1, SIGUSR2)),
                           "signal-witness", SIGUSR2),
                 "cannot read from signal-witness: Input/output error");
  expect_failure(signalled(job, "signal-witness", SIGKILL), "signal-witness was killed");
}

TEST(FailedRedirection, DoesNotStartTheRankOnOtherDescriptors) {
  expect_failure(failing("bdmprun dup2", bdmpiexec({"echo", "whole"})).run(), "Input/output error", 126);
}

}  // namespace
}  // namespace bdmpi::test
