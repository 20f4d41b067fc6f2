// The compiler wrappers, and an installed prefix as other builds use it, and the packages.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

void expect_working_toolchain(const std::string& bin) {
  const TempDir folder;
  const auto run = [&](const Args& args) {
    const Result result = Command(args).in_folder(folder.path()).run();
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  };
  run({bin + "/bdmpicc", "-Wall", "-Werror", "-c", source_path("tests/programs/launch.c"), "-o", "a b.o"});
  run({bin + "/bdmpicc", "a b.o", "-lc", "-o", "c"});
  EXPECT_THAT(run({bin + "/bdmpiexec", "./c", "malloc"}), HasSubstr("libbdmpi"));
  EXPECT_THAT(run({"ldd", "c"}), Not(HasSubstr("libmpich")));

  folder.write("p.cpp",
               "#include <bdmpi.h>\nint main(int c, char** v) { BDMPI_Init(&c, &v); MPI_Finalize(); }\n");
  run({bin + "/bdmpicxx", "p.cpp", "-o", "cxx"});
  run({"sh", "-c", run({bin + "/bdmpic++", "-show", "p.cpp", "-o", "$shown \"name\""})});
  run({bin + "/bdmpiexec", "-ns", "2", "./cxx"});
  EXPECT_THAT(sorted_lines(run({bin + "/../lib/bdmpi/bin/mpiexec", "-n", "2", mpich_program("launch")})),
              ElementsAre("0 of 2", "1 of 2"));
  run({bin + "/bdmpiexec", "./$shown \"name\""});
}

// Were that jemalloc, the library would wait for its own lock, and its state could be paged out.
TEST(Library, TakesItsOwnMemoryFromGlibc) {
  const Result imports =
      Command({"nm", "--dynamic", "--undefined-only", BDMPI_BUILD_DIR "/lib/libbdmpi.so"}).run();
  EXPECT_THAT(imports.out, testing::AllOf(HasSubstr("__libc_malloc"), HasSubstr("__libc_free"))) << imports;
}

TEST(Wrappers, WorkFromTheBuildTree) { expect_working_toolchain(BDMPI_BUILD_DIR "/bin"); }

TEST(Wrappers, AnswerBuildSystems) {
  const auto wrapper = [](const Args& args) { return Command(Args{tool("bdmpicc")} + args); };
  EXPECT_THAT(wrapper({"-compile-info"}).run().out, AllOf(HasSubstr(" -I"), Not(HasSubstr("-lbdmpi"))));
  EXPECT_THAT(wrapper({"-link-info"}).run().out, AllOf(HasSubstr("-lbdmpi"), Not(HasSubstr("-lmpi"))));
  EXPECT_THAT(wrapper({"-show"}).env("BDMPI_CC", "ccache cc").run().out, StartsWith("ccache cc "));
  EXPECT_NE(wrapper({"-showme:compile"}).run().status, 0);
  EXPECT_THAT(wrapper({"p.c"}).env("BDMPI_CC", "no-such-cc").run().err,
              HasSubstr("cannot find the compiler no-such-cc"));
  EXPECT_EQ(wrapper({"-v"}).run().status, 0);

  const TempDir folder;
  folder.write("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.25)\nproject(p C)\nfind_package(MPI REQUIRED)\n"
               "add_executable(p \"" +
                   source_path("tests/programs/launch.c") +
                   "\")\n"
                   "target_link_libraries(p MPI::MPI_C)\n");
  // CMake looks in $CMAKE_PREFIX_PATH, which conda's compilers set, after MPI_ROOT but before MPI_HOME.
  for (const std::string name : {"MPI_HOME", "MPI_ROOT"}) {
    const std::string setting = "-D" + name + "=" BDMPI_BUILD_DIR "/lib/bdmpi";
    for (const Args& step : {Args{"-G", "Ninja", "-B", name, setting}, {"--build", name}}) {
      Command cmake = Command(Args{BDMPI_CMAKE} + step).in_folder(folder.path());
      const Result result = (name == "MPI_HOME" ? cmake.env("CMAKE_PREFIX_PATH", "") : cmake).run();
      ASSERT_EQ(result.status, 0) << result;
    }
    EXPECT_THAT(sorted_lines(bdmpiexec({"-no-preload", "-ns", "2", folder / name + "/p"}).run().out),
                ElementsAre("0 of 2", "1 of 2"));
  }
}

// A prefix that was moved after it was installed.
class Installed : public testing::Test {
 protected:
  void install(const std::string& name) {
    // As a component, so that the build tree's own manifest is left alone.
    run({BDMPI_CMAKE, "--install", BDMPI_BUILD_DIR, "--component", "Unspecified", "--prefix", "first"});
    prefix_ = folder_ / name;
    std::filesystem::rename(folder_ / "first", prefix_);
  }

  std::string run(const Args& args) const {
    const Result result =
        Command(args).in_folder(folder_.path()).env("PKG_CONFIG_PATH", prefix_ + "/lib/pkgconfig").run();
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  }

  // Returns the package's path.
  std::string pack(const std::string& settings, const std::string& extension) const {
    run({std::filesystem::path(BDMPI_CMAKE).replace_filename("cpack"), "--config",
         BDMPI_BUILD_DIR "/" + settings, "-B", "packed"});
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / "packed")) {
      if (entry.path().extension() == extension) return entry.path();
    }
    throw std::runtime_error("cpack made no " + extension);
  }

  TempDir folder_;
  std::string prefix_;
};

TEST_F(Installed, WorksUnderAnyNameAndCollidesWithNoOtherMpi) {
  install("a, b");
  expect_working_toolchain(prefix_ + "/bin");
  for (const auto& command : std::filesystem::directory_iterator(prefix_ + "/bin")) {
    const std::string name = command.path().filename();
    EXPECT_TRUE(std::filesystem::exists(prefix_ + "/share/man/man1/" + name + ".1")) << name;
  }
  for (const char* shared :
       {"/bin", "/lib", "/include", "/lib/pkgconfig", "/share/man/man1", "/share/man/man3"}) {
    for (const auto& entry : std::filesystem::directory_iterator(prefix_ + shared))
      EXPECT_THAT(entry.path().filename().string(),
                  testing::MatchesRegex("(bd|libbd|BDMPI_).*|cmake|pkgconfig"));
  }
  run({prefix_ + "/bin/bdmpiexec", "-trace", "t", mpich_example("hello")});
  run({prefix_ + "/bin/bdprof", "report", "t", "-o", "t.html"});
}

TEST_F(Installed, IsFoundByPkgConfigAndByCMake) {
  install("moved");
  const std::string examples = prefix_ + "/share/bdmpi/examples";
  run({"sh", "-c", "cc \"$0\" -o hello $(pkg-config --cflags --libs bdmpi)", examples + "/hello.c"});
  EXPECT_EQ(lines(run({prefix_ + "/bin/bdmpiexec", "-no-preload", "-ns", "2", "./hello"})).size(), 2);
  EXPECT_THAT(run({"pkg-config", "--libs", "bdgraph"}), testing::ContainsRegex("-lbdgraph.*-lbdmpi"));

  folder_.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(p C CXX)
find_package(BDMPI 0.1 REQUIRED)
add_executable(hello ${examples}/hello.c)
target_link_libraries(hello BDMPI::bdmpi)
add_executable(max_value ${examples}/graph/max_value.cpp)
target_link_libraries(max_value BDMPI::bdgraph)
add_custom_target(run ALL ${BDMPI_EXECUTABLE} -no-preload -ns 2 ./max_value ../g.el -o ../out DEPENDS max_value)
)");
  folder_.write("g.el", "1 2\n2 1\n");
  run({BDMPI_CMAKE, "-G", "Ninja", "-B", "b", "-DCMAKE_PREFIX_PATH=" + prefix_, "-Dexamples=" + examples});
  run({BDMPI_CMAKE, "--build", "b"});
  EXPECT_EQ(read_file(folder_ / "out"), "1 2\n2 2\n");
  EXPECT_THAT(run({"ldd", "b/hello"}),
              AllOf(HasSubstr(prefix_ + "/lib/libbdmpi"), Not(HasSubstr("libmpich"))));
}

TEST_F(Installed, FromTheDebianPackageNamesWhatItNeedsAndRuns) {
  if (Command({"sh", "-c", R"(dpkg-query --search "$0")", BDMPI_TEST_MPICH_MPIEXEC}).run().status != 0)
    GTEST_SKIP() << "this build is not on Debian's packages";
  const std::string package = pack("CPackConfig.cmake", ".deb");
  EXPECT_THAT(run({"dpkg-deb", "--field", package, "Depends"}),
              AllOf(HasSubstr("libaio1"), HasSubstr("libfmt"), HasSubstr("libmpich12")));
  run({"dpkg-deb", "--extract", package, "root"});
  const std::string bin = folder_ / "root/usr/bin";
  expect_working_toolchain(bin);
  folder_.write("g.el", "1 2\n3 4\n");
  run({bin + "/bdgraph", "run", "wcc", "g.el", "-o", "out", "--trace", "t"});
  EXPECT_EQ(read_file(folder_ / "out"), "1 1\n2 1\n3 3\n4 3\n");
  run({bin + "/bdprof", "report", "t", "-o", "t.html"});
  EXPECT_THAT(run({"ldd", bin + "/bdgraph", bin + "/bdmprun"}), Not(HasSubstr(BDMPI_BUILD_DIR)));
}

// tests/environments/from_sources.sh compiles it too, which takes minutes.
TEST_F(Installed, FromTheSourceArchiveHasEverySourceAndNeedsNoNpm) {
  if (Command({"sh", "-c", R"(git -C "$0" ls-files --error-unmatch dev)", BDMPI_SOURCE_DIR}).run().status !=
      0)
    GTEST_SKIP() << "the source is not a git checkout";
  run({"tar", "-xf", pack("CPackSourceConfig.cmake", ".gz"), "--strip-components=1",
       "--one-top-level=source"});
  EXPECT_FALSE(std::filesystem::exists(folder_ / "source/tools/bdprof/viewer/node_modules"));
  const std::string mpich = "-DBDMPI_MPICH_ROOT=" BDMPI_TEST_MPICH_ROOT;
  run({BDMPI_CMAKE, "-G", "Ninja", "-S", "source", "-B", "b", mpich});
  EXPECT_THAT(run({"ninja", "-C", "b", "-t", "commands"}),
              AllOf(HasSubstr("/source/bdmprun/main.cpp"), Not(HasSubstr(BDMPI_SOURCE_DIR "/"))));
  run({BDMPI_CMAKE, "--build", "b", "--target", "bdprof_viewer"});
  EXPECT_TRUE(read_file(folder_ / "b/share/bdmpi/viewer.html") ==
              read_file(BDMPI_BUILD_DIR "/share/bdmpi/viewer.html"));
}

TEST_F(Installed, HasEveryFileThatItsDocsLinkTo) {
  install("moved");
  const std::string script = R"(cd "$0/share/doc/bdmpi" && for page in *.md docs/*.md; do
      for link in $(grep -oP '\]\(\K(?!http)[^)#]+' "$page"); do [ -e "$(dirname "$page")/$link" ] && echo found || echo "$link"; done
    done | sort -u)";
  EXPECT_EQ(run({"sh", "-c", script, prefix_}), "found\n");
}

TEST_F(Installed, CompletesCommandsAndOptionsInBash) {
  install("moved");
  const auto complete = [&](const Args& words) {
    constexpr const char* kScript = R"(PATH=$0/bin:$PATH; . "$0/share/bash-completion/completions/$1"
      COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); spec=($(complete -p "$1")); "${spec[-2]}" "$1"; echo "${COMPREPLY[*]}")";
    return run(Args{"bash", "-c", kScript, prefix_} + words);
  };
  EXPECT_EQ(complete({"bdmpiexec", "-ns", "4", "-stats", "-genv", "A", "b", "-t"}),
            "-timeout -trace -tag-output\n");
  EXPECT_EQ(complete({"bdmpiexec", "-ns", "4", "./prog", "-t"}), "\n");
  EXPECT_EQ(complete({"bdprof", "p"}), "pairs paths\n");
  EXPECT_EQ(complete({"bdprof", "pairs", "run1", "--s"}), "--steps\n");
  EXPECT_EQ(complete({"bdgraph", "run", ""}),
            "pagerank bfs sssp wcc scc leiden cdlp lcc triangles kcore degree hits betweenness\n");
  EXPECT_EQ(complete({"bdgraph", "gen", "k"}), "kron\n");
}

}  // namespace
}  // namespace bdmpi::test
