// Which ranks make up a world: counts, several programs, and the ways in which a rank could be left alone.
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <filesystem>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

void expect_one_world(const Command& command) {
  const Result result = command.run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(sorted_lines(result.out), ElementsAre("0 of 2", "1 of 2")) << result;
}

void expect_refused(const Command& command, const std::string& reason) {
  const Result result = command.run();
  EXPECT_GT(result.status, 0) << result;
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, HasSubstr(reason));
  EXPECT_THAT(result.leftovers, IsEmpty());
}

Args in_shell(const std::string& script) { return {"sh", "-c", script, "sh"}; }

TEST(Counts, OfRanksAloneGiveOneMasterAHostOnEveryCore) {
  const auto settings = [](const Args& options) {
    return lines(bdmpiexec(options + Args{"-dl", "1", "true"}).over_tcp().run().err);
  };
  const std::string automatic = settings({"-ns", "4", "-nr", "auto"}).at(0);
  const std::string slots = automatic.substr(automatic.find("-nr"), 6);
  for (const Args& options :
       {Args{"-np", "4"}, {"-n", "4"}, {"-np", "4", "-launcher", "fork", "-hosts", "localhost,localhost"}}) {
    EXPECT_THAT(settings(options), ElementsAre(AllOf(HasSubstr("ranks 0 to 3"), HasSubstr(slots))));
  }
  EXPECT_THAT(settings({"-np", "2", "-n", "4"}), ElementsAre(HasSubstr("-nr 1,"), HasSubstr("-nr 1,")));
  EXPECT_THAT(settings({"-n", "1", "-launcher", "fork", "-hosts", "localhost,127.0.0.1"}),
              testing::SizeIs(1));
}

TEST(HostFile, MayGiveSettingsToAHostWithSeveralMasters) {
  const TempDir folder;
  const std::string file = folder.write("hosts", "localhost user=someone\n");
  expect_one_world(
      bdmpiexec({"-launcher", "fork", "-f", file, "-np", "2", "-ns", "1", program("launch")}).over_tcp());
}

TEST(SeveralPrograms, GetMpichsRanksNumbersFoldersAndVariables) {
  const TempDir folder;
  std::filesystem::create_directory(folder / "work");
  std::filesystem::create_symlink(mpich_program("launch"), folder / "work/relative");
  const Args ours{mpich_program("launch"), "program"};
  const Args words =
      Args{"-genv", "WORD", "all", "-n", "1", "-env", "WORD", "first"} + ours +
      Args{":", "-np", "2", "-wdir", folder / "work", "./relative", "program", ":", "-n", "1"} + ours;
  const Result theirs = Command(Args{BDMPI_TEST_MPICH_MPIEXEC} + words).in_folder(folder.path()).run();
  ASSERT_THAT(lines(theirs.out), testing::SizeIs(4)) << theirs;
  for (const Args& launcher :
       {Args{tool("bdmpiexec")}, {tool("bdmpiexec"), "-nn", "2"}, {tool("bdmpiexec"), "-nn", "4"}}) {
    const Result result = Command(launcher + words).in_folder(folder.path()).over_tcp().run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(sorted_lines(result.out), sorted_lines(theirs.out));
  }
  expect_one_world(bdmpiexec({program("launch"), ":", mpich_program("launch")}));
}

TEST(Wrappers, CannotSeparateARankFromItsWorld) {
  std::vector<Args> wrappers{{"env", "-i"},
                             {"env", "-u", "LD_PRELOAD"},
                             {"env", "-u", "BDMPI_CLAIM"},
                             in_shell(R"(LD_PRELOAD=libm.so.6 "$@"; true)"),
                             {"env", "-i", "/bin/bash", "-c", R"(unset LD_PRELOAD; exec -c "$0")"}};
  for (const char* call : {"execl", "execle", "execlp", "execv", "execvpe", "fexecve", "execveat",
                           "posix_spawn", "posix_spawnp", "system", "popen"}) {
    wrappers.push_back({foreign("clearing"), call});
  }
  for (const Args& wrapper : wrappers) {
    expect_one_world(bdmpiexec(Args{"-n", "2"} + wrapper + Args{mpich_program("launch")}));
  }
  expect_one_world(bdmpiexec({"-np", "2", "-ns", "1", "env", "-i", program("launch")}).over_tcp());
}

TEST(Wrappers, ThatAreOutOfReachFailTheJob) {
  const Args launcher{"-n", "2", "-no-preload"};
  expect_refused(bdmpiexec(launcher + Args{mpich_program("launch")}), "started an MPI other than BDMPI");
  expect_refused(bdmpiexec(launcher + in_shell(R"(env -i "$@" || exit)") + Args{program("launch")}),
                 "has removed BDMPI_CLAIM");
  expect_refused(bdmpiexec(launcher + Args{"env", "-u", "BDMPI_CLAIM", program("launch")}),
                 "has removed BDMPI_CLAIM");
}

// The ranks may have printed by the time that they are caught.
void expect_caught(const Result& result, const std::string& path) {
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err,
              HasSubstr(std::filesystem::path(path).filename().string() + "', whose MPI is not BDMPI"));
  EXPECT_THAT(result.leftovers, IsEmpty());
}

void expect_caught_with_no_environment(const std::string& path) {
  for (const Args& wrapper :
       {Args{"-n", "2", foreign("static_clearing"), "execv"},
        Args{"-n", "2", foreign("static_clearing"), "posix_spawn"},
        Args{"-n", "2"} + in_shell(R"(sleep 0.2; "$@"; true)") + Args{foreign("static_clearing"), "system"},
        Args{"-np", "2", "-ns", "1", "-no-preload", "env", "-i"}}) {
    expect_caught(bdmpiexec(wrapper + Args{path}).over_tcp().run(), path);
  }
}

TEST(Wrappers, ThatAreOutOfReachAndEmptyTheEnvironmentFailTheJob) {
  expect_caught_with_no_environment(mpich_program("launch"));
}

TEST(Wrappers, ThatAreOutOfReachAreCaughtThoughTheMasterSleptThroughTheProgram) {
  const std::string stop_the_master = R"(
      [ "$BDMPI_RANK" = 1 ] || exec sleep 300
      kill -STOP $PPID
      sh -c "until grep -q ') Z' /proc/$$/stat; do sleep 0.05; done; kill -CONT $PPID" &
      exec env -i "$@")";
  const Args job =
      Args{"-ns", "2", "-nr", "2", "-no-preload"} + in_shell(stop_the_master) + Args{mpich_program("launch")};
  expect_caught(bdmpiexec(job).run(), mpich_program("launch"));
}

TEST(Wrappers, ThatAreOutOfReachStillRunCommandsWithNoMpi) {
  const Args launcher{"-n", "2", "-no-preload", "env", "-i"};
  const std::string path = mpich_program("launch");
  for (const Args& job :
       {launcher + Args{"sleep", "0.1"}, launcher + Args{"cmp", path, path}, launcher + Args{"ldd", path},
        Args{"-n", "2", foreign("static_clearing"), "system", "sleep 0.1"},
        Args{"-n", "2", tool("bdmpiexec"), "-n", "2", "sleep", "0.1"}}) {
    const Result result = bdmpiexec(job).run();
    EXPECT_EQ(result.status, 0) << result;
  }
}

// With -no-preload, a shared Open MPI starts as a static one does.
TEST(OpenMpi, IsRefusedWhereLibbdmpiCannotSeeIt) {
  const TempDir folder;
  const std::string source = folder.write("main.c", R"(
      int MPI_Init(void*, void*), MPI_Finalize(void);
      int main(void) { return MPI_Init(0, 0) || MPI_Finalize(); })");
  const std::string path = folder / "open";
  if (Command({"cc", source, "-l:libmpi.so.40", "-o", path}).run().status != 0)
    GTEST_SKIP() << "needs libopenmpi3";
  const auto without_daemon = [](Command command) {
    return command.env("OMPI_MCA_ess_singleton_isolated", "1");
  };
  ASSERT_EQ(without_daemon(Command({path})).run().status, 0);
  for (const Args& before : {Args{"-n", "2"}, Args{"-np", "2", "-ns", "1"} + in_shell(R"("$@"; true)")}) {
    expect_refused(without_daemon(bdmpiexec(Args{"-no-preload"} + before + Args{path})).over_tcp(),
                   "it is Open MPI");
  }
  const Args emptied{"-n", "2", "-no-preload", "env", "-i", "OMPI_MCA_ess_singleton_isolated=1", path};
  expect_caught(bdmpiexec(emptied).run(), path);
}

TEST(StaticMpich, IsRefusedThoughStrippedOrBehindAScript) {
  if (!std::filesystem::exists(std::filesystem::path(BDMPI_TEST_MPICH_LIBRARY).replace_extension(".a")))
    GTEST_SKIP() << "this MPICH has no static library";
  const TempDir folder;
  const std::string path = folder / "static";
  const Result built = Command({BDMPI_TEST_MPICH_MPICC, "-static-mpi", "-s",
                                source_path("tests/programs/launch.c"), "-o", path})
                           .run();
  ASSERT_EQ(built.status, 0) << built;
  ASSERT_THAT(Command({"ldd", path}).run().out, Not(HasSubstr("libmpi")));
  expect_one_world(mpich_mpiexec(2, {path}));
  for (const Args& before : {Args{"-n", "2"}, Args{"-np", "2", "-ns", "1"},
                             Args{"-n", "2"} + in_shell(R"(env -i "$@"; true)"), Args{"true", ":"}}) {
    expect_refused(bdmpiexec(before + Args{path}).over_tcp(), "its MPICH is linked in statically");
  }
  expect_caught_with_no_environment(path);
}

TEST(SetUserId, IsRefusedWhicheverMpiItIsLinkedTo) {
  const TempDir folder;
  struct statvfs disk {};
  if (geteuid() != 0 || statvfs(folder.path().c_str(), &disk) != 0 || (disk.f_flag & ST_NOSUID) != 0) {
    GTEST_SKIP() << "needs root, and a folder where set-user-ID works";
  }
  const auto given_away = [&](const std::string& original) {
    std::string path = folder / "program";
    std::filesystem::copy_file(original, path, std::filesystem::copy_options::overwrite_existing);
    EXPECT_EQ(chown(path.c_str(), 65534, 65534), 0);
    EXPECT_EQ(chmod(path.c_str(), S_ISUID | 0755), 0);
    return path;
  };
  expect_refused(bdmpiexec({"-n", "2", given_away(mpich_program("launch"))}), "set-user-ID");
  const std::string ours = given_away(program("launch"));
  if (Command({ours}).run().status != 0) GTEST_SKIP() << "needs a build that others can read";
  expect_refused(bdmpiexec({"-n", "2", ours}), "set-user-ID");
}

TEST(OtherLaunchers, AreRefusedUnlessTheyStartOneProcess) {
  const std::string advice = "start it with bdmpiexec";
  expect_refused(mpich_mpiexec(2, {program("launch")}), advice);
  expect_refused(Command({BDMPI_TEST_MPICH_MPIEXEC, "-pmi-port", "-n", "2", program("launch")}), advice);
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    expect_refused(Command({program("launch")}).env(variable, "2"), advice);
    EXPECT_EQ(Command({program("launch")}).env(variable, "1").run().out, "0 of 1\n");
  }
  EXPECT_EQ(mpich_mpiexec(1, {program("launch")}).run().out, "0 of 1\n");
  EXPECT_EQ(Command({program("launch")}).env("SLURM_NTASKS", "8").run().out, "0 of 1\n");
}

TEST(CommandsOfARank, AreWorldsOfTheirOwn) {
  for (const std::string& command :
       {program("launch"), mpich_program("launch"), "env -i " + program("launch")}) {
    const Result result =
        bdmpiexec({program("launch"), "command"}).env("WORD", command).env("SLURM_STEP_NUM_TASKS", "2").run();
    EXPECT_EQ(result.out, "0 of 1\n") << result;
  }
  expect_one_world(bdmpiexec({tool("bdmpiexec"), "-n", "2", program("launch")}));
}

}  // namespace
}  // namespace bdmpi::test
