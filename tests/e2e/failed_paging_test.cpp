// The paged heap on disks that are small, fill up or lose writes, and when its system calls fail. The job
// gives the right answer or says what went wrong.
#include <gmock/gmock.h>

#include "tests/support/disks.hpp"
#include "tests/support/outcomes.hpp"

namespace bdmpi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Args job(const std::string& ranks, const Args& command) {
  return Args{tool("bdmpiexec"), "-mem", "80M", "-ns", ranks} + command;
}

void expect_failure(const Result& result, const std::string& pattern) {
  EXPECT_GT(result.status, 0) << result;
  EXPECT_THAT(result.err, ContainsRegex(pattern)) << result;
  EXPECT_THAT(result.err, Not(HasSubstr("may have failed")));
}

class HeapOnDisk : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, HeapOnDisk, testing::Values("ext4", "btrfs"),
                         [](const auto& kind) { return kind.param; });

TEST_P(HeapOnDisk, TakesNoSpaceForUntouchedMemory) {
  SKIP_WITHOUT_DISK(GetParam());
  expect_ok(run_on({"--size", "400M", GetParam()}, job("8", {program("memory"), "untouched", "1024", "4"})));
}

// The program has a handler for SIGBUS, and ignores what `read` returns.
TEST_P(HeapOnDisk, ThatAnotherWriterFillsIsCalledFull) {
  SKIP_WITHOUT_DISK(GetParam());
  for (const char* how : {"store", "read"}) {
    expect_failure(run_on({"--size", "400M", GetParam()}, job("1", {program("memory"), "crowded_disk", how})),
                   "scratch folder [^ ]* is full");
  }
}

// The rank fits in the budget as a file, so only the kernel writes it back.
TEST(HeapOnFailingDisk, DoesNotSucceed) {
  SKIP_WITHOUT_DISK("ext4");
  expect_failure(run_on({"--size", "1G", "--fails-after", "16M", "ext4"},
                        job("1", {program("memory"), "written_by_kernel"})),
                 "scratch folder [^ ]* ?(is full|Input/output error)");
}

TEST(HeapCalls, MemoryThatIsGivenUpIsZerosWhenNoHoleCanBePunched) {
  for (const char* how : {"munmap", "dontneed"})
    expect_ok(
        Command(job("4", {foreign("refusing"), "punch", program("memory"), "reused_zeros", how})).run());
}

// The call fails in the ranks alone, always. The loader's reads come before the twentieth.
Result with_failing(const std::string& call, const Args& command) {
  const std::string when = call == "pread64" ? ":when=20+" : "";
  return Command(job("4", Args{"strace", "-f", "--seccomp-bpf", "-o", "/dev/null", "--trace=" + call,
                               "--inject=" + call + ":error=EIO" + when} +
                              command))
      .run();
}

#define SKIP_WITHOUT_STRACE()                                           \
  if (Command({"strace", "-o", "/dev/null", "true"}).run().status != 0) \
  GTEST_SKIP() << "strace does not work here"

TEST(HeapCalls, OnWhichDataDependsEndTheJob) {
  SKIP_WITHOUT_STRACE();
  for (const char* call : {"ftruncate", "fallocate", "io_getevents", "sync_file_range"}) {
    SCOPED_TRACE(call);
    expect_failure(with_failing(call, {program("memory"), "sweep", "malloc", "30", "1"}),
                   "scratch folder [^ ]* Input/output error");
  }
}

TEST(HeapCalls, ThatOnlyHelpChangeNoAnswer) {
  SKIP_WITHOUT_STRACE();
  for (const char* call : {"memfd_create", "io_setup", "io_submit", "timer_create", "lseek", "fstatfs"}) {
    SCOPED_TRACE(call);
    expect_ok(with_failing(call, {program("memory"), "fork"}));
  }
  const TempDir folder;
  for (const char* call : {"vmsplice", "pipe2", "pread64"}) {
    SCOPED_TRACE(call);
    expect_ok(with_failing(call, {foreign("kernel_io"), "aio_in_flight", folder.path()}));
  }
}

}  // namespace
}  // namespace bdmpi::test
