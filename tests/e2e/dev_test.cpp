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
    for (const std::string name : {"bash", "cat", "dirname", "env", "nproc"}) {
      const std::string usual = "/usr/bin/" + name;
      std::filesystem::create_symlink(std::filesystem::exists(usual) ? usual : "/bin/" + name, path_ / name);
    }
    stand_in("dpkg-query", "case $4 in libaio-dev | libgtest-dev) exit 1 ;; *) echo installed ;; esac");
    stand_in("apt-get", "echo \"apt-get $*\"; exit 100");
  }

  void stand_in(const std::string& name, const std::string& script) {
    std::filesystem::permissions(path_.write(name, "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  Result dev(const Args& args) {
    return Command(Args{source_path("dev")} + args).env("PATH", path_.path()).run();
  }

 private:
  TempDir path_;
};

TEST_F(Dev, InstallsOnlyWhatIsMissingAndNeeded) {
  stand_in("id", "echo 0");
  EXPECT_THAT(dev({"demo"}).out, EndsWith("--no-install-recommends libaio-dev\n"));
  EXPECT_THAT(dev({"test"}).out, EndsWith("--no-install-recommends libaio-dev libgtest-dev\n"));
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

TEST_F(Dev, RefusesAWrongCommandLine) {
  for (const Args& args : {Args{"bake"}, Args{"install"}, Args{"install", ""}, Args{"demo", "now"}}) {
    const Result result = dev(args);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr("usage: ./dev"));
  }
}

}  // namespace
}  // namespace bdmpi::test
