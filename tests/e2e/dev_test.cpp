// The set-up that ./dev does, against stand-ins for the package tools.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class Dev : public testing::Test {
 protected:
  // The stand-ins are all that is on the path, and since apt-get always fails, nothing gets built.
  void SetUp() override {
    std::filesystem::copy_file(source_path("dev"), checkout_ / "dev");
    std::filesystem::copy(source_path("conda"), checkout_ / "conda");
    for (const std::string name : {"bash", "cat", "cksum", "cmp", "cp", "cut", "dirname", "env", "grep",
                                   "head", "mkdir", "nproc", "realpath", "touch"}) {
      const std::string usual = "/usr/bin/" + name;
      std::filesystem::create_symlink(std::filesystem::exists(usual) ? usual : "/bin/" + name, path_ / name);
    }
    stand_in("dpkg-query", "case $4 in libaio-dev | libgtest-dev) exit 1 ;; *) echo installed ;; esac");
    stand_in("apt-get", "echo \"apt-get $*\"; exit 100");
    for (const char* name : {"node", "npm", "chromium", "firefox"}) stand_in(name, "exit 1");
  }

  void stand_in(const std::string& name, const std::string& script) {
    std::filesystem::permissions(path_.write(name, "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  void take_away(const std::string& name) { std::filesystem::remove(path_ / name); }

  /// Lets the script of an otherwise empty checkout get as far as cmake, which prints its arguments.
  void reach_cmake() {
    stand_in("dpkg-query", "echo installed");
    stand_in("cmake", "echo \"cmake $*\"");
    write_in_viewer("package-lock.json", "first");
  }

  void write_in_viewer(const std::string& name, const std::string& text) {
    std::filesystem::create_directories(
        std::filesystem::path(checkout_ / ("tools/bdprof/viewer/" + name)).parent_path());
    checkout_.write("tools/bdprof/viewer/" + name, text);
  }

  Result dev(const Args& args) {
    return Command(Args{checkout_ / "dev"} + args)
        .env("PATH", path_.path())
        .env("XDG_CACHE_HOME", checkout_ / "cache")
        .env("BDMPI_TOOLS", "")
        .run();
  }

 private:
  TempDir path_;
  TempDir checkout_;
};

TEST_F(Dev, InstallsOnlyWhatIsMissingAndNeeded) {
  stand_in("id", "echo 0");
  EXPECT_THAT(dev({"demo"}).out, EndsWith("--no-install-recommends libaio-dev\n"));
  EXPECT_THAT(dev({"test"}).out, EndsWith("--no-install-recommends libaio-dev libgtest-dev\n"));
}

TEST_F(Dev, InstallsNodeAndBrowsersOnlyWhenTheyAreNotOnThePath) {
  stand_in("id", "echo 0");
  stand_in(
      "dpkg-query",
      "case $4 in libaio-dev | nodejs | npm | chromium | firefox-esr) exit 1 ;; *) echo installed ;; esac");
  EXPECT_THAT(dev({"test"}).out, EndsWith("--no-install-recommends libaio-dev\n"));
  for (const char* name : {"node", "npm", "chromium", "firefox"}) take_away(name);
  EXPECT_THAT(dev({"test"}).out, EndsWith("libaio-dev nodejs npm chromium firefox-esr\n"));
  EXPECT_THAT(dev({"demo"}).out, EndsWith("--no-install-recommends libaio-dev\n"));
  EXPECT_THAT(dev({"install", "prefix"}).out, EndsWith("libaio-dev nodejs npm\n"));
  write_in_viewer("dist/viewer.html", "ready-made");
  EXPECT_THAT(dev({"install", "prefix"}).out, EndsWith("--no-install-recommends libaio-dev\n"));
}

TEST_F(Dev, BuildsForTheDemoOnlyWhatItRuns) {
  reach_cmake();
  stand_in("npm", "echo ran npm");
  EXPECT_THAT(dev({"demo"}).out, AllOf(HasSubstr("--target bdmpiexec bdgraph_command example_pagerank\n"),
                                       Not(HasSubstr("npm"))));
  EXPECT_THAT(dev({"install", "prefix"}).out, AllOf(HasSubstr("cmake --build"), Not(HasSubstr("--target"))));
}

TEST_F(Dev, RunsNpmOnceForEachLockFile) {
  reach_cmake();
  stand_in("npm", "echo \"ran npm $1\"; mkdir -p node_modules");
  EXPECT_THAT(dev({"install", "prefix"}).out, HasSubstr("ran npm ci"));
  EXPECT_THAT(dev({"install", "prefix"}).out, AllOf(Not(HasSubstr("ran npm")), HasSubstr("cmake --install")));
  write_in_viewer("package-lock.json", "second");
  EXPECT_THAT(dev({"install", "prefix"}).out, HasSubstr("ran npm ci"));
}

TEST_F(Dev, InstallsWithoutTheViewerWhenNpmFailsButDoesNotTest) {
  reach_cmake();
  const Result install = dev({"install", "prefix"});
  EXPECT_EQ(install.status, 0) << install;
  EXPECT_THAT(install.out, AllOf(HasSubstr("without the report viewer"), HasSubstr("cmake --install")));
  const Result test = dev({"test"});
  EXPECT_EQ(test.status, 1);
  EXPECT_THAT(test.err, HasSubstr("npm ci failed"));
}

TEST_F(Dev, UsesSudoWhenNotRootAndSaysWhatToRunWhenItCannot) {
  stand_in("id", "echo 1000");
  const Result without = dev({"demo"});
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.out, Not(HasSubstr("apt-get")));
  EXPECT_THAT(without.err, AllOf(HasSubstr("no sudo"), HasSubstr("apt-get install libaio-dev")));

  stand_in("sudo", "echo through sudo; exec \"$@\"");
  const Result with = dev({"demo"});
  EXPECT_EQ(with.status, 1);
  EXPECT_THAT(with.out, HasSubstr("through sudo\napt-get install"));
  EXPECT_THAT(with.err, HasSubstr("cannot install"));
}

TEST_F(Dev, TakesItsToolsFromCondaForgeWithoutRoot) {
  reach_cmake();
  stand_in("id", "echo 1000");
  stand_in("dpkg-query", "exit 1");
  // It prints its arguments, and makes an environment whose activation sets the compiler.
  stand_in("micromamba", R"(echo "micromamba $*"; mkdir -p "$5/etc/conda/activate.d"
echo 'export CXX=from-conda' > "$5/etc/conda/activate.d/cxx.sh")");
  stand_in("cmake", "echo \"$CXX cmake $*\" >&2");
  const Result result = dev({"install", "prefix"});
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("-c conda-forge gxx=14"));
  EXPECT_THAT(result.out + result.err,
              AllOf(HasSubstr("from-conda cmake -S"), HasSubstr("build/release-conda"),
                    HasSubstr("-DBDMPI_MPICH_ROOT="), Not(HasSubstr("apt-get"))));
}

TEST_F(Dev, RefusesAWrongCommandLine) {
  for (const Args& args : {Args{"bake"}, Args{"install"}, Args{"install", ""}, Args{"demo", "now"}}) {
    const Result result = dev(args);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr("usage: ./dev"));
  }
}

}  // namespace
}  // namespace bdmpi::test
