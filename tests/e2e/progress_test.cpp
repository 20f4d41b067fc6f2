// How a running job stands, with no trace: bdprof top, and the launcher's line.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Its ranks stay in superstep 3: the last one sleeps, and the others wait for it.
Args stuck_job() { return {"-np", "2", "-ns", "2", "-nr", "2", program("traced"), "then", "sleep"}; }

// util-linux's `script` gives it a terminal.
Command on_a_terminal(const Args& args) {
  std::string line = "exec '" + tool("bdmpiexec") + "'";
  for (const std::string& word : args) line += " '" + word + "'";
  return Command({"script", "-qefc", line, "/dev/null"}).env("SHELL", "/bin/sh").over_tcp().input("", true);
}

TEST(Top, ShowsEachNodeOfARunningJob) {
  Process job(on_a_terminal(Args{"-progress"} + stuck_job()));
  ASSERT_TRUE(job.wait_for_output("superstep 3, 1/4 ranks run")) << job.out();
  const Result top = Command({tool("bdprof"), "top", "--once", std::to_string(job.pid())}).run();
  EXPECT_EQ(top.status, 0) << top;
  EXPECT_THAT(top.out,
              AllOf(HasSubstr("traced then sleep\n"), HasSubstr("4 ranks on 2 nodes"),
                    ContainsRegex("\n +0 +3 +0 +0 +2 +0 +[0-9.]+ [KM]iB"),
                    ContainsRegex("\n +1 +3 +1 +0 +1 +0 "), ContainsRegex("\n +all +3 +1 +0 +3 +0 ")));
  job.send_input("\003");
  const Result result = job.wait();
  EXPECT_EQ(result.status, 130) << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
}

TEST(Top, SaysWhenThereIsNoSuchJob) {
  Process idle(Command({"sleep", "100"}));
  const Result top = Command({tool("bdprof"), "top", std::to_string(idle.pid())}).run();
  EXPECT_EQ(top.status, 1) << top;
  EXPECT_THAT(top.err, HasSubstr("is not part of a running job"));
}

TEST(ProgressLine, ShowsOnATerminalOnceAJobPagesAndIsErased) {
  const auto output = [](const Args& flags) {
    const Result result =
        on_a_terminal(flags + Args{"-ns", "6", "sh", "-c", R"("$0" 2 && exec sleep 2)", program("arrays")})
            .run();
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  };
  EXPECT_THAT(output({"-mem", "160M"}),
              AllOf(ContainsRegex("superstep [0-9]+, [^\r]*/160 MiB, disk "), testing::EndsWith("\r\033[K")));
  EXPECT_THAT(output({"-mem", "160M", "-no-progress"}), Not(HasSubstr("superstep")));
  EXPECT_THAT(output({"-mem", "2G"}), Not(HasSubstr("superstep")));
}

TEST(ProgressLine, GoesToALogOnlyWhenAskedForAndAsWholeLines) {
  Process job(bdmpiexec(Args{"-progress"} + stuck_job()).over_tcp());
  ASSERT_TRUE(job.wait_for_output(" ranks run, memory "));
  job.signal(SIGTERM);
  const Result result = job.wait();
  EXPECT_THAT(result.err,
              AllOf(ContainsRegex("^bdmprun: [0-9:]+ superstep [^\n]* out\n"), Not(HasSubstr("\r"))));
  EXPECT_THAT(result.out, Not(HasSubstr("superstep")));

  const Result quiet =
      bdmpiexec({"-ns", "6", "-mem", "160M", "sh", "-c", R"("$0" 2 && exec sleep 2)", program("arrays")})
          .run();
  EXPECT_EQ(quiet.err, "");
}

}  // namespace
}  // namespace bdmpi::test
