// The commands as typed: options, what slaves inherit, input and output, the wrappers and the manual.
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <sstream>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Launch : public testing::TestWithParam<int> {
 protected:
  static Args launcher() { return {tool("bdmpiexec"), "-nn", std::to_string(GetParam())}; }
  static Command job(const Args& args) { return Command(launcher() + args).over_tcp(); }

  // Runs a shell script in which "$@" is the job.
  static Result script(const std::string& text, const Args& args) {
    return Command(Args{"bash", "-o", "pipefail", "-c", text, "bash"} + launcher() + args).over_tcp().run();
  }
};

INSTANTIATE_TEST_SUITE_P(Nodes, Launch, testing::Values(1, 2), testing::PrintToStringParamName());

TEST_P(Launch, ArgumentsAndVariablesStayText) {
  Args words{":", "", "a b", "-np", "$(false)", "%2c,", "'\"\\", "\xff*"};
  words.resize(3000, "x");
  const std::string print = R"([ "$BDMPI_RANK" != 0 ] || printf '%s\n' "$A" "$B" "$@")";
  const Result result =
      job(Args{"-genv", "A", ":", "-genv", "B", "c=d e", "--", "sh", "-c", print, "sh"} + words).run();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(lines(result.out), (Args{":", "c=d e"} + words));
}

TEST_P(Launch, SlavesInheritNothingOfTheMastersOrTheProcessManagers) {
  EXPECT_EQ(lines(script(R"(ulimit -Sn 200; "$@")", {"sh", "-c", "ulimit -Sn"}).out),
            Args(GetParam(), "200"));
  const std::string fds = job({"ls", "-l", "/proc/self/fd"}).run().out;
  EXPECT_THAT(fds, AllOf(HasSubstr("pipe:"), Not(HasSubstr("socket:")), Not(HasSubstr("anon_inode")),
                         Not(HasSubstr("memfd"))));
  EXPECT_THAT(lines(job({"grep", "^Sig[BI]", "/proc/self/status"}).run().out),
              AllOf(testing::SizeIs(2 * GetParam()), Each(testing::EndsWith("0000000"))));
  EXPECT_THAT(job({"env"}).run().out,
              AllOf(HasSubstr("BDMPI_ALLOWANCE="), Not(HasSubstr("\nPMI_FD")), Not(HasSubstr("HYDI_"))));
}

TEST(SlurmAllocation, GivesAMasterForEachNodeAndItsMemory) {
  const auto settings = [](const Args& variables, const Args& options) {
    return Command(Args{"env", "SLURM_JOB_NUM_NODES=2", "SLURMD_NODENAME=a"} + variables +
                   Args{tool("bdmpiexec"), "-launcher", "fork"} + options +
                   Args{"sh", "-c", "echo $BDMPI_SIZE $((BDMPI_BUDGET / 50000000))"})
        .run()
        .out;
  };
  EXPECT_EQ(settings({"SLURM_MEM_PER_NODE=550"}, {}), "2 5\n2 5\n");
  EXPECT_EQ(settings({"SLURM_MEM_PER_CPU=100", "SLURM_CPUS_ON_NODE=3"}, {"-n", "1"}), "1 5\n");
}

TEST_P(Launch, FoldersAreRelativeToWhereTheCommandWasTyped) {
  const TempDir folder;
  std::filesystem::create_directory(folder / "work");
  std::filesystem::create_directory(folder / "scratch");
  const std::string real = std::filesystem::canonical(folder.path());
  const Result result = job({"-wdir", "work", "-wd", "scratch", "sh", "-c", "echo $(pwd -P) $BDMPI_SCRATCH"})
                            .in_folder(folder.path())
                            .run();
  EXPECT_EQ(lines(result.out), Args(GetParam(), real + "/work " + real + "/scratch")) << result;
  for (const char* option : {"-wd", "-wdir"}) {
    const Result missing = job({option, folder / "missing", "true"}).run();
    EXPECT_EQ(missing.status, 2);
    EXPECT_THAT(lines(missing.err), ElementsAre(HasSubstr("missing: No such file or directory")));
  }
}

TEST_P(Launch, StdinReachesRankZeroWholeHoweverLate) {
  std::mt19937 random(1);
  std::string input(3 * kMiB, '\0');
  for (char& c : input) c = static_cast<char>(random());
  const Result result = job({"-ns", "2", "sh", "-c", "sleep 0.3; cat"}).input(input).run();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(result.out == input) << result.out.size();
}

TEST_P(Launch, ATimeLimitEndsTheJob) {
  const Result result = job({"sleep", "1000"}).env("MPIEXEC_TIMEOUT", "1").run();
  EXPECT_EQ(result.status, 124) << result;
  EXPECT_THAT(result.err, HasSubstr("time limit of 1 s"));
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
  EXPECT_EQ(job({"-timeout", "1000", "true"}).run().status, 0);
}

TEST_P(Launch, EndlessUnreadStdinIsHarmless) {
  const Result result = script(R"("$@" < <(yes))", {"sleep", "0.5"});
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.err, "");
}

TEST_P(Launch, APromptShowsBeforeItsAnswer) {
  const std::string ask = R"([ "$BDMPI_RANK" != 0 ] || { printf 'name? '; read -r name; echo "hi $name"; })";
  Process process(job({"sh", "-c", ask}).input("", true));
  ASSERT_TRUE(process.wait_for_output("name? "));
  process.send_input("Ada\n");
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "name? hi Ada\n");
}

TEST_P(Launch, LongLinesOfRanksRunningAtOnceDoNotMix) {
  const Result result = script(R"("$@" | { sleep 1; cat; })", {"-n", "4", "-nr", "4", "-prepend-rank",
                                                               program("launch"), "lines", "-1", "20000"});
  std::vector<std::string> expected;
  for (const char rank : {0, 1, 2, 3}) {
    expected.insert(expected.end(), 10, '[' + std::to_string(rank) + "] " + std::string(20000, 'a' + rank));
  }
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(sorted_lines(result.out) == expected);
}

TEST_P(Launch, StreamsStayApartAndEveryLineGetsItsRank) {
  const Result result = job({"-n", "2", "-prepend-rank", "sh", "-c", R"(printf 'a\n\nb'; echo e >&2)"}).run();
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("[0] ", "[0] a", "[0] b", "[1] ", "[1] a", "[1] b"));
  EXPECT_THAT(sorted_lines(result.err), ElementsAre("[0] e", "[1] e"));
}

TEST_P(Launch, ALineThatAnotherRankInterruptsGetsItsRankAgain) {
  const TempDir folder;
  const std::string turns = R"(wait_for() { until [ -e "$0/$1" ]; do sleep 0.05; done; }
    if [ "$BDMPI_RANK" = 0 ]; then printf a; wait_for 2; echo c; else wait_for 1; echo b; fi)";
  Process process(job({"-n", "2", "-prepend-rank", "sh", "-c", turns, folder.path()}));
  ASSERT_TRUE(process.wait_for_output("[0] a"));
  folder.write("1", "");
  ASSERT_TRUE(process.wait_for_output("b\n"));
  folder.write("2", "");
  EXPECT_EQ(process.wait().out, "[0] a\n[1] b\n[0] c\n");
}

TEST_P(Launch, OutputThatCannotBeWrittenEndsTheJob) {
  const Result closed = script(R"("$@" | head -1)", {"yes"});
  EXPECT_EQ(closed.status, 141) << closed;
  EXPECT_EQ(closed.out + closed.err, "y\n");
  const Result full = script(R"("$@" >/dev/full)", {"echo", "lost"});
  EXPECT_EQ(full.status, 1) << full;
  EXPECT_THAT(full.err, HasSubstr("No space left on device"));
  EXPECT_EQ(script(R"("$@" <&- >&- 2>&-)", {"echo", "unseen"}).status, 0);
}

TEST(LaunchOnce, TheSpoolHoldsWhatRankZeroHasNotReadUnderPlainMpiexec) {
  const TempDir folder;
  const std::string late_reader = R"(echo ready; until [ -e "$0" ]; do sleep 0.1; done; cat)";
  Process process(
      mpich_mpiexec(1, {tool("bdmprun"), "sh", "-c", late_reader, folder / "go"}).input("", true));
  ASSERT_TRUE(process.wait_for_output("ready\n"));
  std::string expected = "ready\n";
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    const std::string block(30'000, letter);
    process.send_input(block);
    expected += block;
    usleep(30'000);
  }
  folder.write("go", "");
  process.close_input();
  const Result result = process.wait();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(result.out == expected) << result.out.size();
}

TEST(LaunchOnce, EachHostEntryGetsAMasterAndTheyShareTheHost) {
  const TempDir folder;
  const std::string file = folder.write("hosts", "# two\nlocalhost:4\n\nlocalhost # again\n");
  for (const Args& hosts : {Args{"-hosts", "localhost,localhost"},
                            {"-ns", "1", "-f", file},
                            {"-np", "2", "-ns", "1", "-hosts", "localhost"}}) {
    const Result result = bdmpiexec(hosts + Args{"-launcher", "fork", program("launch")}).over_tcp().run();
    EXPECT_THAT(sorted_lines(result.out), ElementsAre("0 of 2", "1 of 2")) << result;
  }
  const MemoryCap cap(1000 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  const Result shared = bdmpiexec({"-np", "2", "-ns", "1", "-dl", "1", "true"}).under(cap).run();
  for (const char* node : {"0", "1"}) {
    EXPECT_THAT(shared.err,
                testing::ContainsRegex(std::string("node ") + node + ": info: [^\n]*-mem 4[5-7]. MiB"));
  }
}

TEST(LaunchOnce, StatsComeWholeAndInNodeOrder) {
  const Result result =
      bdmpiexec({"-np", "3", "-ns", "1", "-stats", "sh", "-c", "sleep 0.$((4 - 2 * BDMPI_RANK))"}).run();
  EXPECT_EQ(result.out, "");
  EXPECT_LT(result.err.rfind("node 0"), result.err.find("node 1")) << result;
  EXPECT_LT(result.err.rfind("node 1"), result.err.find("node 2")) << result;
  EXPECT_THAT(result.err, HasSubstr("node 2"));
}

TEST(LaunchOnce, AThousandSlavesRunUnderASoftLimitOf1024) {
  const Args job{tool("bdmpiexec"), "-ns", "1024", program("launch")};
  const Result low = Command(Args{"sh", "-c", R"(ulimit -n 1024; "$@")", "sh"} + job).run();
  EXPECT_EQ(low.status, 1);
  EXPECT_THAT(low.err, HasSubstr("raise ulimit -Hn"));
  const Result result = Command(Args{"sh", "-c", R"(ulimit -Sn 1024; "$@")", "sh"} + job).run();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(lines(result.out).size(), 1024);
}

TEST(LaunchOnce, MistakesGiveStatusTwoAndOddChoicesANote) {
  const TempDir folder;
  for (const Args& args : {Args{},
                           {"-bogus", "true"},
                           {"-np", "3", "-n", "2", "true"},
                           {"-launcher", "fork", "-f", folder / "none", "true"},
                           {"-launcher", "fork", "-f", folder.write("empty", "# none\n"), "true"},
                           {"-launcher", "fork", "-hosts", "-x", "true"}}) {
    const Result result = bdmpiexec(args).run();
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(lines(result.err), ElementsAre(StartsWith("bdmpiexec: "), "Try 'bdmpiexec -h'."));
  }
  EXPECT_THAT(bdmpiexec({"-wd", "/dev/shm", "true"}).run().err, HasSubstr("/dev/shm is in RAM"));
}

}  // namespace
}  // namespace bdmpi::test
