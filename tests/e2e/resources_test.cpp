// Jobs that are short of something: each carries on correctly, or ends with one message and leaves nothing.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;

// 160 MiB, part of which changes in each sweep.
Args paging_job(const Args& options = {}) {
  return Args{tool("bdmpiexec"), "-ns", "8", "-mem", "80M"} + options +
         Args{program("memory"), "partial", "20", "20", "8", "3", "0"};
}

// 180 MiB of messages wait for one rank.
Args spilling_job(const Args& options = {}) {
  return Args{tool("bdmpiexec"), "-n", "4", "-nr", "1", "-mem", "48M"} + options +
         Args{program("flood"), "30", "2097152"};
}

Result succeed(const Command& command) {
  Result result = command.run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, ContainsRegex("ok\n|90 messages in order"));
  EXPECT_THAT(result.leftovers, IsEmpty());
  return result;
}

void expect_refusal(const Command& command, const std::string& pattern) {
  const Result result = command.run();
  EXPECT_GT(result.status, 0) << result;
  EXPECT_LT(result.status, 128) << result;
  EXPECT_THAT(result.err, ContainsRegex(pattern)) << result;
  EXPECT_THAT(result.leftovers, IsEmpty());
}

Command refusing(const std::string& fault, const Args& command) {
  return Command(Args{foreign("refusing"), fault} + command);
}

Command with_tmpfs(const std::string& folder, const std::string& options, const Args& command) {
  return Command(Args{"unshare", "--map-root-user", "--mount", "sh", "-c",
                      R"(mount -t tmpfs -o "$1" tmpfs "$0" && shift && exec "$@")", folder, options} +
                 command);
}

#define SKIP_WITHOUT_MOUNTS()                                        \
  if (with_tmpfs("/dev/shm", "size=1M", {"true"}).run().status != 0) \
  GTEST_SKIP() << "this user may not mount a tmpfs"

TEST(Scratch, ThatFillsEndsTheJob) {
  SKIP_WITHOUT_MOUNTS();
  const TempDir folder;
  const Args there{"-wd", folder.path()};
  expect_refusal(with_tmpfs(folder.path(), "size=40M", paging_job(there)),
                 "node 0: rank [0-9] .*scratch folder .* is full");
  expect_refusal(with_tmpfs(folder.path(), "size=40M", spilling_job(there)),
                 "node 0: rank [0-9] .*scratch folder .* is full");
  expect_refusal(with_tmpfs(folder.path(), "size=40M", spilling_job(there + Args{"-np", "2"})).over_tcp(),
                 "node [01]: .*scratch folder .* is full");
}

TEST(Scratch, ThatIsReadOnlyIsRefusedAtOnce) {
  SKIP_WITHOUT_MOUNTS();
  const TempDir folder;
  expect_refusal(with_tmpfs(folder.path(), "ro", paging_job({"-wd", folder.path()})),
                 "^bdmprun: node 0: cannot use scratch folder .*Read-only");
}

TEST(Scratch, InRamWorksWithAWarning) {
  SKIP_WITHOUT_MOUNTS();
  const TempDir folder;
  for (const Args& job : {paging_job({"-wd", folder.path()}), spilling_job({"-wd", folder.path()})})
    EXPECT_THAT(succeed(with_tmpfs(folder.path(), "size=400M", job)).err, HasSubstr("is in RAM"));
}

TEST(Scratch, ThatFailsEndsTheJob) {
  for (const char* fault : {"writes", "writeback"}) {
    for (const Args& job : {paging_job(), spilling_job()})
      expect_refusal(refusing(fault, job), "^bdmprun: node 0: .*scratch folder.*Input/output error");
  }
}

TEST(Scratch, ThatLacksWhatPagingNeedsIsRefusedAtOnce) {
  const Args job{tool("bdmpiexec"), "-ns", "2", "-wd", "/var/tmp", "sh", "-c", "echo started >&2"};
  const std::string start = "^bdmprun: node 0: cannot use scratch folder /var/tmp: its file system lacks ";
  const std::string end = ", which paging needs; pass -wd [^\n]*\n$";
  expect_refusal(refusing("punch", job), start + "hole punching" + end);
  expect_refusal(refusing("preallocation", job), start + "preallocation" + end);
  expect_refusal(refusing("mappings", job), start + "shared writable mappings" + end);
  expect_refusal(refusing("punch", Args{foreign("refusing"), "preallocation"} + job),
                 start + "preallocation and hole punching" + end);
}

TEST(Scratch, ThatIsFullServesAJobThatFits) {
  SKIP_WITHOUT_MOUNTS();
  const TempDir folder;
  succeed(with_tmpfs(folder.path(), "size=4K",
                     {"sh", "-c", R"(echo full >"$0/filler" && exec "$@")", folder.path(), tool("bdmpiexec"),
                      "-wd", folder.path(), "-ns", "2", program("memory"), "sweep", "malloc", "4", "1"}));
}

TEST(Scratch, WithoutDirectIoWorks) {
  EXPECT_GT(stat(succeed(refusing("direct", paging_job({"-stats"}))), "paged out"), 80);
}

TEST(Container, ThatRefusesNewerCallsWorks) {
  EXPECT_GT(stat(succeed(refusing("container", paging_job({"-stats"}))), "read ahead"), 0);
  succeed(refusing("container", spilling_job({"-np", "2"})).over_tcp());
}

TEST(Container, WithLittleSharedMemoryWorks) {
  SKIP_WITHOUT_MOUNTS();
  succeed(with_tmpfs("/dev/shm", "size=64M", paging_job()));
  succeed(with_tmpfs("/dev/shm", "size=64M", spilling_job({"-np", "2"})));
}

Command limited(const std::string& limit, const Args& command) {
  return Command(Args{"prlimit", limit} + command);
}

TEST(Limits, OnDescriptorsAreNamedOrEnough) {
  for (int files = 16; files <= 96; files += 16) {
    const Result result = limited("--nofile=" + std::to_string(files), paging_job()).run();
    EXPECT_THAT(result.status == 0 ? result.out : result.err,
                ContainsRegex("^ok\n$|^bdmprun: .*open files.*\n$"))
        << result;
    EXPECT_TRUE(result.status != 0 || result.err.empty()) << result;
  }
  succeed(limited("--nofile=128", paging_job()));
}

TEST(Limits, OnAddressSpaceAreEnoughOrMakeMallocFail) {
  succeed(limited("--as=2000000000", paging_job()));
  succeed(limited("--as=2000000000", {tool("bdmpiexec"), program("memory"), "exhaust", "2000"}));
}

TEST(Limits, OnFileSizeAreNamedAndNoSignal) {
  expect_refusal(limited("--fsize=1000", paging_job()), "^bdmprun: node 0: .*ulimit -f");
  expect_refusal(limited("--fsize=100000000", spilling_job()), "^bdmprun: node 0: rank [0-9] .*ulimit -f");
}

// Users that the machine does not have, and that so have no other process.
Args as_user(int user, const Args& command) {
  const std::string id = std::to_string(3'000'000 + 2 * getpid() + user);
  return Args{"setpriv", "--reuid=" + id,  "--regid=" + id, "--clear-groups", "env", "-C",
              "/",       "TMPDIR=/var/tmp"} +
         command;
}

#define SKIP_WITHOUT_OTHER_USERS()                                         \
  if (Command(as_user(0, {program("launch"), "hello"})).run().status != 0) \
  GTEST_SKIP() << "cannot run the build as another user"

TEST(Limits, OnProcessesAreNamed) {
  SKIP_WITHOUT_OTHER_USERS();
  for (const int most : {1, 2, 3, 6, 12, 20}) {
    expect_refusal(Command(as_user(0, {"prlimit", "--nproc=" + std::to_string(most), tool("bdmpiexec"), "-ns",
                                       "30", program("launch")})),
                   "^bdmp[a-z]+: .*ulimit -u.*\n$");
  }
}

TEST(Limits, OfTheJobAreRefusedAtOnce) {
  expect_refusal(bdmpiexec({"-ns", "8193", "true"}), "from 1 to 8192");
  expect_refusal(bdmpiexec({"-np", "65537", "-ns", "1", "true"}), "from 1 to 65536");
}

TEST(OtherUser, CannotClaimARankOrReadItsFiles) {
  SKIP_WITHOUT_OTHER_USERS();
  Process job(Command(as_user(0, {tool("bdmpiexec"), "sh", "-c", R"(echo "$BDMPI_CLAIM"; read go; exec "$0")",
                                  program("launch")}))
                  .input("", true));
  ASSERT_TRUE(job.wait_for_output("\n")) << job.err();
  const Result intruder =
      Command(as_user(1, {"BDMPI_CLAIM=" + lines(job.out()).front(), program("launch")})).run();
  EXPECT_NE(intruder.status, 0) << intruder;
  EXPECT_THAT(intruder.err, HasSubstr("user"));

  int files = 0;
  for (const auto& fd : std::filesystem::directory_iterator(
           "/proc/" + std::to_string(job.processes("bdmprun").at(0)) + "/fd")) {
    if (!std::filesystem::read_symlink(fd).string().ends_with("(deleted)") ||
        std::stoi(fd.path().filename()) < 3)
      continue;
    EXPECT_EQ(std::filesystem::status(fd).permissions(), std::filesystem::perms(0600))
        << std::filesystem::read_symlink(fd);
    EXPECT_NE(Command(as_user(1, {"head", "-c1", fd.path()})).run().status, 0);
    ++files;
  }
  EXPECT_GE(files, 2);
  job.send_input("\n");
  EXPECT_THAT(job.wait().out, HasSubstr("0 of 1"));
}

TEST(TwoJobs, ShareAScratchFolder) {
  const TempDir folder;
  Process first((Command(paging_job({"-wd", folder.path()}))));
  succeed(Command(paging_job({"-wd", folder.path()})));
  EXPECT_EQ(first.wait().out, "ok\n");
  EXPECT_THAT(folder.entries(), IsEmpty());
}

TEST(Deaths, InTheMiddleOfPagingLeaveNothing) {
  const TempDir folder;
  int delay = 0;
  for (const char* victim : {"bdmpiexec", "bdmprun", "memory"}) {
    for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
      Process job(bdmpiexec({"-ns", "8", "-mem", "80M", "-dl", "3", "-wd", folder.path(), program("memory"),
                             "partial", "20", "20", "20", "1000", "0"}));
      ASSERT_TRUE(job.wait_for_output("evicting", 1 + 3 * delay++)) << job.err();
      kill(job.processes(victim).at(0), signal);
      const Result result = job.wait();
      EXPECT_EQ(result.status, 128 + signal) << victim;
      EXPECT_THAT(result.leftovers, IsEmpty()) << victim;
      EXPECT_THAT(folder.entries(), IsEmpty());
    }
  }
}

}  // namespace
}  // namespace bdmpi::test
