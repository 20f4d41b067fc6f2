// Shared windows and spilled messages on real disks that lose writes, fill up, or lack what paging needs.
#include <gmock/gmock.h>

#include "tests/support/disks.hpp"
#include "tests/support/outcomes.hpp"

namespace bdmpi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Args job(const std::string& budget, const Args& scenario) {
  return Args{tool("bdmpiexec"), "-ns", "2", "-mem", budget, program("on_bad_disk")} + scenario;
}

// The device answers as a thin volume does when its pool runs out.
void expect_loss_noticed(const std::string& kind, const Args& command, const std::string& what) {
  const Result result = run_on({"--size", "1G", "--fails-after", "16M", kind}, command);
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, ContainsRegex(what + ".*scratch folder [^ ]* ?(is full|Input/output error)"))
      << result;
}

class DiskThatLosesWrites : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(, DiskThatLosesWrites, testing::Values("ext4", "overlay"),
                         [](const auto& kind) { return kind.param; });

TEST_P(DiskThatLosesWrites, EndsAJobWithASharedWindow) {
  SKIP_WITHOUT_DISK(GetParam());
  // The runtime writes the first back. The others stay in memory, and only the kernel writes them.
  expect_loss_noticed(GetParam(), job("48M", {"window", "48", "free"}), "shared window");
  expect_loss_noticed(GetParam(), job("160M", {"window", "48", "free"}), "shared window");
  expect_loss_noticed(GetParam(), job("160M", {"window", "48", "leave"}), "shared window");
}

TEST_P(DiskThatLosesWrites, EndsAJobWithSpilledMessages) {
  SKIP_WITHOUT_DISK(GetParam());
  expect_loss_noticed(GetParam(), job("48M", {"messages", "40", "2000000"}), "");
  expect_loss_noticed(GetParam(), job("1G", {"messages", "60", "2000000"}), "");
}

TEST(SoundDisk, RaisesNoAlarm) {
  for (const char* budget : {"48M", "160M"}) expect_ok(Command(job(budget, {"window", "48", "leave"})).run());
}

class DiskThatFills : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(, DiskThatFills, testing::Values("ext4", "btrfs"),
                         [](const auto& kind) { return kind.param; });

void expect_called_full(const Result& result) {
  EXPECT_GT(result.status, 0) << result;
  EXPECT_THAT(result.err, ContainsRegex("scratch folder [^ ]* is full")) << result;
  EXPECT_THAT(result.err, Not(HasSubstr("may have failed")));
}

TEST_P(DiskThatFills, IsCalledFull) {
  SKIP_WITHOUT_DISK(GetParam());
  const Args disk{"--size", "200M", GetParam()};
  expect_called_full(run_on(disk, job("48M", {"window", "300", "free"})));
  expect_called_full(run_on(disk, job("48M", {"messages", "150", "2000000"})));
  expect_called_full(run_on(disk, job("48M", {"crowded_messages", "60000"})));
}

// btrfs wants free space for a store through a mapping even where it will copy nothing.
TEST_P(DiskThatFills, KeepsTheSpaceOfASharedWindowOrIsCalledFull) {
  SKIP_WITHOUT_DISK(GetParam());
  const Result result = run_on({"--size", "200M", GetParam()}, job("48M", {"crowded_window", "40"}));
  GetParam() == std::string("btrfs") ? expect_called_full(result) : expect_ok(result);
}

// Older kernels raise it for such a store.
TEST(BusError, OnAFullBtrfsIsBlamedOnThat) {
  SKIP_WITHOUT_DISK("btrfs");
  const auto after = [](const std::string& script) {
    return run_on({"--size", "200M", "btrfs"}, {tool("bdmpiexec"), "sh", "-c", script + "; kill -BUS $$"});
  };
  expect_called_full(
      after(R"(for i in 1 2; do cat /dev/zero >>"$TMPDIR/filler"; sync "$TMPDIR/filler"; done)"));
  EXPECT_THAT(after("true").err, HasSubstr("may have failed"));
}

TEST(ScratchFiles, AreNotCopiedOnWriteEvenInAFolderThatCompresses) {
  SKIP_WITHOUT_DISK("btrfs");
  // The rank's parent is its master, which has the spill file open.
  const std::string list = R"(for file in /proc/$PPID/fd/*; do
      case $(readlink $file) in "$TMPDIR"/*) python3 -c "$0" $file ;; esac; done)";
  const std::string show = R"(import fcntl, sys
print("nocow" if fcntl.ioctl(open(sys.argv[1]), 0x80086601, bytes(8))[2] & 0x80 else "cow"))";
  for (const char* prepare : {"true", "chattr +c \"$TMPDIR\""}) {
    const Result result =
        run_on({"--size", "200M", "btrfs"}, {"sh", "-c", prepare + std::string(R"( && exec "$@")"), "sh",
                                             tool("bdmpiexec"), "sh", "-c", list, show});
    EXPECT_THAT(result.out, ContainsRegex("^(nocow\n)+$")) << result;
  }
}

TEST(DiskWithoutPreallocation, IsRefusedWhenNamedAndGivesWayAsTheDefault) {
  SKIP_WITHOUT_DISK("ext2");
  const Args disk{"--size", "200M", "ext2"};
  const Result named = run_on(disk, {"sh", "-c", R"("$0" -wd "$TMPDIR" echo started)", tool("bdmpiexec")});
  EXPECT_EQ(named.status, 2) << named;
  EXPECT_EQ(named.out, "");
  EXPECT_THAT(named.err, HasSubstr("lacks preallocation"));
  expect_ok(run_on(
      disk, {tool("bdmpiexec"), "-ns", "8", "-mem", "80M", program("memory"), "sweep", "malloc", "30", "1"}));
}

}  // namespace
}  // namespace bdmpi::test
