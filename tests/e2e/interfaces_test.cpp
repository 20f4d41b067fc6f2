// Programs that were built for Open MPI or for MPI 5's standard ABI, against those libraries' own answers.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Mpi {
  std::string name;
  std::string launcher;
  std::string headers;
  std::string libraries;
  std::string library = "mpi";
};
void PrintTo(const Mpi& mpi, std::ostream* stream) { *stream << mpi.name; }

Mpi in_prefix(const std::string& name, const std::string& prefix, const std::string& library) {
  return {name, prefix + "/bin/mpiexec", prefix + "/include", prefix + "/lib", library};
}

Mpi open_mpi_4() {
  const std::string prefix = BDMPI_TEST_OPEN_MPI_4;
  return {"OpenMpi4", "/usr/bin/mpiexec.openmpi", prefix + "/include", prefix + "/lib"};
}
Mpi open_mpi_5() { return in_prefix("OpenMpi5", BDMPI_TEST_OPEN_MPI_5, "mpi"); }
Mpi standard_abi() { return in_prefix("StandardAbi", BDMPI_TEST_MPICH_5, "mpi_abi"); }

class BuiltFor : public testing::Test {
 protected:
  explicit BuiltFor(Mpi its_mpi) : mpi(std::move(its_mpi)) {}

  void SetUp() override {
    if (!std::filesystem::exists(mpi.headers + "/mpi.h")) GTEST_SKIP() << mpi.name << " is not installed";
  }

  Result run(Command command) const {
    Result result = command.in_folder(folder.path()).run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.leftovers, IsEmpty());
    return result;
  }

  // With DT_RPATH, as conda links, which nothing but a loaded SONAME overrides.
  std::string build(const std::string& name, const Args& words) const {
    run(Command(words + Args{"-o", name, "-DMPI_ABI", "-I", mpi.headers, "-L", mpi.libraries,
                             "-l" + mpi.library,
                             "-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath," + mpi.libraries}));
    return folder / name;
  }
  std::string build_c(const std::string& source, const Args& flags = {}) const {
    return build("program", Args{"cc", source_path("tests/" + source)} + flags);
  }

  std::vector<std::string> their_lines(int ranks, const Args& command) const {
    const Result result = Command(Args{mpi.launcher, "-n", std::to_string(ranks)} + command)
                              .in_folder(folder.path())
                              .env("OMPI_ALLOW_RUN_AS_ROOT", "1")
                              .env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
                              .env("OMPI_MCA_rmaps_base_oversubscribe", "1")
                              .env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
                              .env("OMPI_MCA_btl", "self,vader")
                              .env("OMPI_MCA_pml", "ob1")
                              .run();
    EXPECT_EQ(result.status, 0) << result;
    return sorted_lines(result.out);
  }

  void expect_their_lines(int ranks, const std::string& path) const {
    const std::vector<std::string> theirs = their_lines(ranks, {path});
    ASSERT_GE(theirs.size(), 2 * ranks);
    for (const Args& layout : {Args{}, Args{"-nn", "2"}}) {
      const Command ours = bdmpiexec(layout + Args{"-n", std::to_string(ranks), path}).over_tcp();
      EXPECT_EQ(sorted_lines(run(ours).out), theirs);
    }
  }

  // Four ranks, of which about two fit.
  void expect_paged(const Args& command, const std::string& out) const {
    const Result result = run(bdmpiexec(Args{"-ns", "4", "-mem", "80M", "-stats"} + command));
    EXPECT_EQ(result.out, out) << result;
    EXPECT_GT(stat(result, "paged out"), 20) << result;
  }

  Mpi mpi;
  TempDir folder;
};

TEST(MpichClasses, CallAnErrorHandlerOnce) {
  const TempDir folder;
  const std::string source = folder.write("p.cpp", R"(
      #include <mpi.h>
      #include <cstdio>
      static void on_comm(MPI::Comm&, int*, ...) { std::puts("comm"); }
      static void on_file(MPI::File&, int*, ...) { std::puts("file"); }
      int main() {
        MPI::Init();
        MPI::COMM_WORLD.Set_errhandler(MPI::Comm::Create_errhandler(on_comm));
        MPI::COMM_WORLD.Iprobe(5, 0);
        MPI::FILE_NULL.Set_errhandler(MPI::File::Create_errhandler(on_file));
        MPI::File::Open(MPI::COMM_SELF, "/absent/file", MPI::MODE_RDONLY, MPI::INFO_NULL);
        MPI::Finalize();
      })");
  if (!std::filesystem::exists("/usr/bin/mpicxx.mpich")) GTEST_SKIP() << "needs Debian's MPICH";
  const Result built = Command({"mpicxx.mpich", source, "-o", folder / "p"}).run();
  ASSERT_EQ(built.status, 0) << built;
  EXPECT_EQ(bdmpiexec({folder / "p"}).run().out, "comm\nfile\n");
}

class EachInterface : public BuiltFor, public testing::WithParamInterface<Mpi> {
 protected:
  EachInterface() : BuiltFor(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(Mpis, EachInterface, testing::Values(open_mpi_4(), open_mpi_5(), standard_abi()),
                         testing::PrintToStringParamName());

// A program that is not position-independent has its own copies of Open MPI's objects.
TEST_P(EachInterface, GivesItsOwnLibrarysAnswers) {
  expect_their_lines(3, build_c("interfaces/translated.c", {"-no-pie", "-fno-pie", "-Wl,-z,now"}));
}

TEST_P(EachInterface, IsPagedDirectlyAndBehindAScript) {
  const std::string path = build_c("programs/static_arrays.c");
  expect_paged({path}, "ok\n");
  expect_paged({"sh", "-c", "env -i \"$0\"; true", path}, "ok\n");
}

TEST_P(EachInterface, KeepsALinkedProfilerInItsPlace) {
  const std::string source = folder.write("profiler.c", R"(
      #include <mpi.h>
      #include <stdio.h>
      int MPI_Finalize(void) { return puts("profiled"), PMPI_Finalize(); })");
  const std::string main = folder.write("main.c", R"(
      #include <mpi.h>
      #include <stdio.h>
      int main(void) { return MPI_Init(NULL, NULL), puts("ran"), MPI_Finalize(); })");
  for (const char* hashes : {"-Wl,--hash-style=gnu", "-Wl,--hash-style=sysv"}) {
    const std::string profiler = build("libprofiler.so", {"cc", "-shared", "-fPIC", hashes, source});
    const std::string path = build("program", {"cc", main, profiler});
    for (const Args& command : {Args{path}, Args{"sh", "-c", "\"$0\"; true", path}}) {
      EXPECT_EQ(run(bdmpiexec(command)).out, "ran\nprofiled\n");
    }
  }
  const Args behind{"cc", main, "-Wl,--no-as-needed", "-l" + mpi.library, folder / "libprofiler.so"};
  EXPECT_EQ(run(bdmpiexec({build("program", behind)})).out, "ran\n");
}

TEST_P(EachInterface, RunsThroughALibraryWhoseConstructorRunsOnce) {
  const std::string source = folder.write("solver.c", R"(
      #include <mpi.h>
      #include <stdio.h>
      __attribute__((constructor)) static void greet(void) { puts("loaded"), fflush(stdout); }
      int solve(void) {
        int size = 1;
        MPI_Init(NULL, NULL);
        MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        printf("%d\n", size);
        return MPI_Finalize();
      })");
  const std::string solver = build("libsolver.so", {"cc", "-shared", "-fPIC", source});
  run(Command({"cc", folder.write("linked.c", "int solve(void); int main(void) { return solve(); }"), solver,
               "-Wl,--allow-shlib-undefined", "-o", "linked"}));
  run(Command({"cc", "-o", "opening", folder.write("opening.c", R"(
      #include <dlfcn.h>
      int main(int count, char** words) {
        return ((int (*)(void))dlsym(dlopen(words[count - 1], RTLD_NOW | RTLD_LOCAL), "solve"))();
      })")}));
  for (const char* path : {"./linked", "./opening"}) {
    EXPECT_THAT(sorted_lines(run(bdmpiexec({"-n", "2", path, solver})).out),
                testing::ElementsAre("2", "2", "loaded", "loaded"));
  }
}

TEST_P(EachInterface, IsTracedToTheProgramsOwnLines) {
  const std::string source = folder.write("sender.c", R"(#include <mpi.h>
      int main(int count, char** words) {
        MPI_Init(&count, &words);
        MPI_Send(&count, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        MPI_Send(&count, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        for (int i = 0; i < 2; ++i) MPI_Recv(&count, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        return MPI_Finalize();
      })");
  run(bdmpiexec({"-n", "2", "-trace", "trace", build("sender", {"cc", "-g", source})}));
  EXPECT_THAT(run(Command({tool("bdprof"), "paths", "trace"})).out,
              AllOf(HasSubstr("sender.c:4"), HasSubstr("sender.c:5")));
}

class OpenMpi4 : public BuiltFor {
 protected:
  OpenMpi4() : BuiltFor(open_mpi_4()) {}
};

class OpenMpi5 : public BuiltFor {
 protected:
  OpenMpi5() : BuiltFor(open_mpi_5()) {}
};

class StandardAbi : public BuiltFor {
 protected:
  StandardAbi() : BuiltFor(standard_abi()) {}
};

Args fortran_words() {
  return {"gfortran", "-w", "-fallow-argument-mismatch", source_path("tests/interfaces/translated.f90"),
          "-lmpi_mpifh"};
}

TEST_F(OpenMpi4, FortranGivesItsAnswers) { expect_their_lines(2, build("program", fortran_words())); }
TEST_F(OpenMpi5, FortranGivesItsAnswers) { expect_their_lines(2, build("program", fortran_words())); }

TEST_F(OpenMpi4, EachFortranBindingIsPaged) {
  for (const char* source : {"common_block.f", "use_mpi.f90", "use_mpi_f08.f90"}) {
    run(Command(
        {"mpifort.openmpi", "-O1", source_path(std::string("tests/foreign/") + source), "-o", "program"}));
    expect_paged({"./program"}, their_lines(4, {"./program"}).at(0) + '\n');
  }
}

// The library has its own common block for MPI_IN_PLACE, and is loaded after the stand-in.
TEST_F(OpenMpi4, FortranInAnExtensionHasItsSpecialArguments) {
  const std::string library = build("extension.so", fortran_words() + Args{"-shared", "-fPIC"});
  const Args command{"python3", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1]).main(0, None)", library};
  EXPECT_EQ(sorted_lines(run(bdmpiexec(Args{"-n", "2"} + command)).out),
            their_lines(2, {build("program", fortran_words())}));
}

TEST_F(OpenMpi4, ItsClassesForCxxGiveItsAnswers) {
  expect_their_lines(2, build("program", {"c++", source_path("tests/interfaces/classes.cpp"), "-lmpi_cxx"}));
}

TEST_F(OpenMpi4, Mpi4pyIsPagedAndSeesOneMpi) {
  SKIP_WITHOUT_MPI4PY();
  const std::string script = folder.write("job.py", R"(
import ctypes, os
from mpi4py import MPI
def is_loaded(name):
    try:
        return bool(ctypes.CDLL(name, os.RTLD_NOLOAD))
    except OSError:
        return False
world = MPI.COMM_WORLD
data = bytes([world.rank + 1]) * (32 << 20)
totals = [world.allreduce(data.count(world.rank + 1) >> 20) for _ in range(2)]
if world.rank == 0:
    print(totals, is_loaded("libmpi.so.40"), is_loaded("libmpi.so.12"), is_loaded("libmpi_abi.so.1"))
)");
  expect_paged({"/usr/bin/python3", script}, "[128, 128] True False False\n");
}

TEST_F(OpenMpi4, IsHiddenFromAProgramOfMpichs) {
  const std::string source = folder.write("prober.c", R"(
      #include <dlfcn.h>
      #include <mpi.h>
      int main(void) {
        MPI_Init(0, 0);
        return dlopen("libmpi.so.40", RTLD_NOW | RTLD_NOLOAD) || dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ||
               dlsym(RTLD_DEFAULT, "mpi_send_") || MPI_Finalize();
      })");
  run(Command({BDMPI_TEST_MPICH_MPICC, "-D_GNU_SOURCE", source, "-o", "prober"}));
  run(bdmpiexec({"-n", "2", "./prober"}));
}

TEST_F(OpenMpi4, SharesAJobWithAProgramOfMpichs) {
  const Args command{"-n", "2", build_c("programs/static_arrays.c"), ":",
                     "-n", "2", mpich_program("static_arrays")};
  EXPECT_EQ(run(bdmpiexec(command)).out, "ok\n");
}

TEST_F(OpenMpi4, BesideMpichInOneProcessIsRefusedByName) {
  const std::string path =
      build_c("programs/static_arrays.c",
              {"-Wl,--no-as-needed", "-lmpi", foreign("libplug_in.so"), "-Wl,-rpath," + foreign("")});
  const Result result = bdmpiexec({"-n", "2", path}).run();
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, AllOf(HasSubstr("has two MPIs"), HasSubstr("libplug_in.so is linked to MPICH")));
}

TEST_F(OpenMpi4, ItsOwnLibraryIsNeverLoadedForAProgramThatNamesIt) {
  const Result result = bdmpiexec({"-genv", "LD_DEBUG", "files", build_c("programs/static_arrays.c")}).run();
  EXPECT_THAT(result.err, AllOf(HasSubstr("bdmpi/libmpi.so.40"), Not(HasSubstr("libopen-pal")))) << result;
}

TEST_F(StandardAbi, HasTheCallsOfItsVersionAndTellsItsVariables) {
  const std::string path = build_c("interfaces/later.c");
  EXPECT_EQ(their_lines(1, {path}), Args{"passed"});
  EXPECT_EQ(lines(run(bdmpiexec({"-ns", "3", path, "own"})).out), Args(3, "passed"));
}

}  // namespace
}  // namespace bdmpi::test
