// Command lines and files that were written for Hydra or for Open MPI's mpirun.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Command mpirun(const Args& args) {
  return Command(Args{BDMPI_BUILD_DIR "/lib/bdmpi/bin/mpirun"} + args).over_tcp();
}

Args in_shell(const std::string& script) { return {"sh", "-c", script}; }

// The size of each rank's node, with every host being this one.
std::string node_sizes(const Args& options) {
  const Result result =
      mpirun(Args{"-launcher", "fork"} + options + in_shell("echo $PMI_RANK $MPI_LOCALNRANKS")).run();
  std::string sizes;
  for (const std::string& line : sorted_lines(result.out)) sizes += line.substr(2);
  return result.status == 0 ? sizes : result.err;
}

TEST(OtherLaunchers, RanksLearnTheirPlaceAsUnderEither) {
  const Result result =
      mpirun(Args{"-spread", "1,2"} +
             in_shell("echo $PMI_RANK $OMPI_COMM_WORLD_RANK $PMI_SIZE $OMPI_COMM_WORLD_SIZE "
                      "$MPI_LOCALRANKID $OMPI_COMM_WORLD_LOCAL_RANK $OMPI_COMM_WORLD_LOCAL_SIZE"))
          .run();
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("0 0 3 3 0 0 1", "1 1 3 3 0 0 2", "2 2 3 3 1 1 2"))
      << result;
}

TEST(OtherLaunchers, CountsOfRanksHaveTheirMeaning) {
  EXPECT_EQ(node_sizes({"-hosts", "localhost,127.0.0.1", "-ppn", "3"}), "333333");
  EXPECT_EQ(node_sizes({"-hosts", "localhost,127.0.0.1", "-N", "3", "-np", "4"}), "3331");
  EXPECT_EQ(node_sizes({"-hosts", "localhost,127.0.0.1", "--map-by", "ppr:3:node", "-n", "2"}), "22");
  EXPECT_EQ(node_sizes({"--host", "localhost:1,127.0.0.1:3"}), "1333");
  EXPECT_EQ(node_sizes({"-H", "localhost,127.0.0.1,127.0.0.1", "-c", "6"}), "224444");
}

TEST(OtherLaunchers, MpirunHasOpenMpisDefaults) {
  const TempDir folder;
  const std::string every_core = node_sizes({"--map-by", "ppr:1:core"});
  EXPECT_EQ(node_sizes({}), every_core);
  EXPECT_EQ(node_sizes({"--hostfile", folder.write("hosts", "localhost\n")}), every_core);
  EXPECT_EQ(node_sizes({"-H", "localhost"}), "1");
  folder.write("hosts", "localhost:1\n127.0.0.1:3\n");
  EXPECT_EQ(node_sizes({"--hostfile", folder / "hosts", "-H", "127.0.0.1"}), "333");
  EXPECT_THAT(node_sizes({"--hostfile", folder / "hosts", "-H", "127.0.0.2"}), HasSubstr("is not in"));

  std::filesystem::copy("/usr/bin/printenv", folder / "local");
  const Args local{"-n", "1", "--mca", "mca_base_env_list", "A=1;B=2", "local", "B"};
  EXPECT_EQ(mpirun(local).in_folder(folder.path()).run().out, "2\n");
  EXPECT_EQ(mpirun(Args{"-wdir", folder.path()} + local).run().out, "2\n");
  EXPECT_THAT(mpirun({"-wdir", "/usr", "./local"}).in_folder(folder.path()).run().err,
              AllOf(HasSubstr("'./local' in /usr"), testing::Not(HasSubstr("interpreter"))));
}

TEST(OtherLaunchers, HostFilesReadAsUsersSaveThem) {
  const TempDir folder;
  for (const char* text :
       {"localhost:1\n127.0.0.1:2\n", "localhost slots=1\n127.0.0.1\tslots = 2 max_slots=4 # big",
        "\xef\xbb\xbf# hosts\r\nlocalhost\r\n\r\n127.0.0.1\r\n127.0.0.1:1\r\n", "localhost:1\r127.0.0.1:2\r",
        "127.0.0.2 slots=0\nlocalhost\n127.0.0.1 cpu=2\n"}) {
    EXPECT_EQ(node_sizes({"--hostfile", folder.write("hosts", text)}), "122") << text;
  }
  using namespace std::string_literals;
  EXPECT_THAT(node_sizes({"-f", folder.write("hosts",
                                             "\xff\xfe"
                                             "a\0\n\0"s)}),
              HasSubstr("UTF-16"));
  EXPECT_THAT(node_sizes({"-f", folder.write("hosts", "localhost\nlocalhost slots=x\n")}),
              HasSubstr("hosts:2: 'slots=x'"));
  EXPECT_THAT(node_sizes({"-f", folder.write("hosts", "localhost localhost\n")}),
              HasSubstr("one host a line"));
  EXPECT_THAT(node_sizes({"-f", folder.path()}), HasSubstr("cannot read"));
}

TEST(OtherLaunchers, AScriptForOpenMpiRunsWithOneLineAboutWhatIsSkipped) {
  const TempDir folder;
  const Result result = mpirun(Args{"--allow-run-as-root", "--oversubscribe", "-np", "2", "--mca", "btl",
                                    "self,tcp", "-x", "A=1=2", "-x", "B", "--bind-to", "none", "--tag-output",
                                    "-wd", folder.path(), "--report-bindings"} +
                               in_shell("echo $A $B $PWD; echo oops >&2"))
                            .env("B", "b")
                            .run();
  const std::string rest = "]<stdout>:1=2 b " + folder.path();
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("[1,0" + rest, "[1,1" + rest)) << result;
  EXPECT_THAT(sorted_lines(result.err),
              ElementsAre("[1,0]<stderr>:oops", "[1,1]<stderr>:oops",
                          AllOf(HasSubstr("skipped"), HasSubstr("-mca btl self,tcp; -report-bindings"))));
}

TEST(OtherLaunchers, AScriptForHydraRunsWithItsFileOfPrograms) {
  const TempDir folder;
  const std::string file = folder.write("job", "-n 1 -env A one printenv A\n# Two more.\n-n 2 printenv A\n");
  const Result result = bdmpiexec({"-genvall", "-genv", "A=all", "-l", "-configfile", file}).run();
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("[0] one", "[1] all", "[2] all")) << result;
  EXPECT_EQ(result.err, "");
}

TEST(OtherLaunchers, RanksAreBoundOnlyIfAllRunAtOnce) {
  const Args cpus{"grep", "Cpus_allowed_list", "/proc/self/status"};
  if (std::stoi(Command({"nproc"}).run().out) < 2) GTEST_SKIP() << "needs two CPUs";
  const Args bound = lines(mpirun(Args{"-n", "2", "-nr", "2", "--bind-to", "hwthread"} + cpus).run().out);
  ASSERT_THAT(bound, AllOf(testing::SizeIs(2), testing::Each(testing::ContainsRegex(":\t[0-9]+$"))));
  EXPECT_NE(bound[0], bound[1]);

  const Result turns = mpirun(Args{"-ns", "2", "--bind-to", "hwthread"} + cpus).run();
  EXPECT_EQ(lines(turns.out), Args(2, lines(Command(cpus).run().out).at(0)));
  EXPECT_THAT(turns.err, HasSubstr("-bind-to, since ranks share"));
}

TEST(OtherLaunchers, AnyOtherFlagIsAnErrorThatNamesIt) {
  for (const char* flag : {"-rankfile", "-sb", "-outfile-pattern"}) {
    const Result result = mpirun({flag, "x", "true"}).run();
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(std::string("unknown option ") + flag));
  }
}

TEST(UnequalNodes, GiveTheResultsOfOne) {
  const Args words{program("random"), "5", "60", "0"};
  const Result there = bdmpiexec(Args{"-spread", "1,3,2"} + words).over_tcp().run();
  ASSERT_EQ(there.status, 0) << there;
  EXPECT_EQ(sorted_lines(there.out), sorted_lines(bdmpiexec(Args{"-ns", "6"} + words).run().out));
}

}  // namespace
}  // namespace bdmpi::test
