// Programs that were not built for BDMPI: linked to MPICH, packaged, or written in Fortran.
#include <gmock/gmock.h>
#include <sched.h>

#include <filesystem>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Four ranks, of which about two fit.
void expect_paged(const Args& command, const std::string& out, const Args& layout = {"-ns", "4"}) {
  const Result result = bdmpiexec(layout + Args{"-mem", "72M", "-stats"} + command).over_tcp().run();
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, out);
  EXPECT_GT(stat(result, "paged out"), 20) << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
}

TEST(MpichBinary, IsPaged) { expect_paged({mpich_program("static_arrays")}, "ok\n"); }

TEST(MpichBinary, IsPagedOnTwoNodesBehindAScript) {
  expect_paged({"bash", "-c", "x=$(echo y | cat) && \"$0\" && test $x = y", mpich_program("static_arrays")},
               "ok\n", {"-np", "2", "-ns", "2"});
}

TEST(MpichBinary, IsPagedWhenLinkedAsCondaDoes) { expect_paged({foreign("as_conda_links")}, "ok\n"); }

TEST(MpichBinary, IsPagedWhenItOpensMpichByNameByPathOrThroughAPlugIn) {
  for (const char* library : {"libmpich.so.12", BDMPI_TEST_MPICH_LIBRARY, "libplug_in.so"}) {
    expect_paged({foreign("opener"), library}, "ok 4\n");
  }
}

TEST(MpichBinary, DoesNotLoadMpich) {
  const Result result = bdmpiexec({"env", "LD_DEBUG=files", mpich_program("launch")}).run();
  EXPECT_THAT(result.err, AllOf(HasSubstr("bdmpi/libmpich.so.12"), Not(HasSubstr("libucp")))) << result;
}

std::string compile(const TempDir& folder, const std::string& source, const Args& flags = {}) {
  std::string path = folder / "program";
  const Result result =
      Command(Args{BDMPI_TEST_MPICH_MPICC, folder.write("p.c", source), "-o", path} + flags).run();
  EXPECT_EQ(result.status, 0) << result;
  return path;
}

// Ours would be found in place of the newer one that a program opens later, as conda's Python does.
TEST(MpichBinary, GetsNoCxxRuntimeFromBdmpi) {
  size_t libraries = 0;
  for (const auto& entry : std::filesystem::directory_iterator(BDMPI_BUILD_DIR "/lib/bdmpi")) {
    if (entry.path().filename().string().find(".so") == std::string::npos) continue;
    const Result result = Command({"ldd", entry.path()}).run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, testing::Not(HasSubstr("libstdc++"))) << entry.path();
    ++libraries;
  }
  EXPECT_GE(libraries, 8);
}

TEST(MpichBinary, KeepsTheUsersPreloadAndPassesOnNoOther) {
  const TempDir folder;
  const std::string path = compile(folder, R"(
    #include <mpi.h>
    #include <stdlib.h>
    int main(void) { MPI_Init(0, 0); return system("echo \"[$LD_PRELOAD]\"") + MPI_Finalize(); })");
  EXPECT_EQ(bdmpiexec({path}).env("LD_PRELOAD", std::nullopt).run().out, "[]\n");
  EXPECT_EQ(bdmpiexec({"-genv", "LD_PRELOAD", "libm.so.6", path}).run().out, "[libm.so.6]\n");
  EXPECT_EQ(bdmpiexec({"-no-preload", "sh", "-c", "echo $LD_PRELOAD"}).env("LD_PRELOAD", "").run().out, "\n");
}

TEST(MpichBinary, KeepsItsAddressSanitizer) {
  const TempDir folder;
  const std::string path = compile(folder, R"(
    #include <mpi.h>
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
      int rank;
      MPI_Init(0, 0);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      char* volatile bytes = malloc(1);
      bytes[rank] = 0;
      return MPI_Finalize();
    })",
                                   {"-O0", "-fsanitize=address"});
  EXPECT_THAT(bdmpiexec({"-ns", "2", path}).run().err,
              AllOf(HasSubstr("heap-buffer-overflow"), HasSubstr("rank 1")));
}

TEST(OtherMpi, OpenMpi2IsToldToRebuildEvenBehindAScript) {
  for (const Args& wrapper : {Args{}, Args{"sh", "-c", "\"$0\""}}) {
    const Result result = bdmpiexec(Args{"-ns", "2"} + wrapper + Args{foreign("on_open_mpi")}).run();
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(result.err, AllOf(HasSubstr("linked to Open MPI 2"), HasSubstr("rebuild it with bdmpicc")));
  }
}

TEST(OtherMpi, ADamagedProgramIsLeftToTheKernel) {
  const TempDir folder;
  const std::string whole = read_file(mpich_program("launch"));
  for (const size_t length : {size_t{5}, size_t{70}, size_t{900}}) {
    const std::string path = folder.write("cut", whole.substr(0, length));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    const Result result = bdmpiexec({path}).in_folder(folder.path()).run();
    EXPECT_THAT(result.err, HasSubstr("bdmprun: node 0: rank 0 ")) << result;
  }
}

TEST(Packaged, NetpipePassesItsIntegrityCheck) {
  if (!std::filesystem::exists("/usr/bin/NPmpich2")) GTEST_SKIP() << "netpipe-mpich2 is not installed";
  for (const Args& layout : {Args{"-ns", "2"}, {"-np", "2", "-ns", "1"}}) {
    const TempDir folder;
    // Synchronous sends and receives that are posted early, of up to 1 MiB.
    const Result result = bdmpiexec(layout + Args{"NPmpich2", "-i", "-S", "-a", "-n", "5", "-u", "1100000"})
                              .in_folder(folder.path())
                              .over_tcp()
                              .run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err,
                AllOf(testing::ContainsRegex("1048577 bytes +5 times --> +Integrity check passed"),
                      Not(HasSubstr("failed"))));
  }
}

TEST(Packaged, ParallelHdf5ReadsWhatItWroteWhilePaged) {
  if (!std::filesystem::exists(foreign("hdf5_columns"))) GTEST_SKIP() << "libhdf5-mpich-dev is not installed";
  const TempDir folder;
  expect_paged({foreign("hdf5_columns"), folder / "a.h5"}, "ok\n");
  const Result result =
      bdmpiexec({"-np", "2", "-ns", "2", foreign("hdf5_columns"), folder / "b.h5"}).over_tcp().run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "ok\n");
}

class Fortran : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Bindings, Fortran,
                         testing::Values("common_block.f", "use_mpi.f90", "use_mpi_f08.f90"),
                         [](const auto& each) { return each.param.substr(0, each.param.find('.')); });

TEST_P(Fortran, GivesMpichsAnswerWhilePaged) {
  if (!std::filesystem::exists(tool("bdmpifort"))) GTEST_SKIP() << "bdmpifort was not built";
  const TempDir folder;
  const auto run = [&](Command command) {
    const Result result = command.in_folder(folder.path()).run();
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  };
  run(Command({tool("bdmpifort"), "-O1", "-c", source_path("tests/foreign/" + GetParam()), "-o", "p.o"}));
  run(Command({tool("bdmpifort"), "p.o", "-o", "ours"}));
  run(Command({BDMPI_TEST_MPICH_MPIFORT, "p.o", "-o", "theirs"}));
  const std::string answer = run(mpich_mpiexec(4, {"./theirs"}));
  ASSERT_THAT(answer, testing::ContainsRegex("^[0-9]{6}"));
  expect_paged({"-no-preload", folder / "ours"}, answer);
  EXPECT_EQ(run(bdmpiexec({"-np", "2", "-ns", "2", "./theirs"}).over_tcp()), answer);
  const std::string loaded = run(Command({"ldd", "ours"}));
  EXPECT_THAT(loaded, testing::ContainsRegex("libmpi(ch)?\\.so\\.12 => [^ ]*/lib/bdmpi/"));
  // conda-forge's Fortran library needs UCX itself. Debian's needs it only through MPICH.
  if (std::string_view(BDMPI_TEST_MPICH_LIBRARY).starts_with("/usr/")) {
    EXPECT_THAT(loaded, Not(HasSubstr("libucp")));
  }
}

TEST(LaterFortranLibrary, LoadsAndHasItsCallbacksAndIsRefusedItsNewCalls) {
  for (const Args& wrapper : {Args{}, Args{"sh", "-c", "\"$0\""}}) {
    const Result result = bdmpiexec(Args{"-ns", "4"} + wrapper + Args{foreign("on_later_fortran")}).run();
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.out, "digits 1234, refused 1, missing 1, destroyed 2\n");
  }
}

TEST(LaterFortranLibrary, LoadsIndirectlyWhileProbesStillFindItsNewCallsMissing) {
  const std::string solver = foreign("libsolver.so");
  const std::string prober = foreign("libprober.so");
  for (const Args& command : {Args{foreign("on_solver"), prober}, Args{foreign("extensions"), solver, prober},
                              Args{foreign("extensions"), prober, solver}}) {
    const Result result = bdmpiexec(command).run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.out, "0 of 2\n") << result;
  }
}

TEST(Pinning, EndsWithTheTurnAndOpenMpRanksArePaged) {
  expect_paged({foreign("pinned")}, "4 pinned, 0 threads still are, 0 wrong\n", {"-ns", "4", "-nr", "2"});
}

TEST(Pinning, StaysWhenNoRankWaitsForASlot) {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0 || CPU_COUNT(&cpus) < 2) GTEST_SKIP() << "needs two CPUs";
  EXPECT_EQ(bdmpiexec({"-ns", "2", "-nr", "2", foreign("pinned")}).run().out,
            "2 pinned, 6 threads still are, 0 wrong\n");
}

}  // namespace
}  // namespace bdmpi::test
