// The harness itself: every other end-to-end test relies on it to notice hangs, leftovers and kills.
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <csignal>

#include "tests/support/jobs.hpp"
#include "tests/support/meter.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Command shell(const std::string& script) { return Command({"sh", "-c", script}); }

TEST(Harness, PassesInputAndEnvironmentAndSeparatesTheStreams) {
  const std::string text(kMiB, 'x');
  const Result result = shell("cat; echo \"$WORD\" >&2; exit 3").input(text).env("WORD", "a b").run();
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(result.out == text);
  EXPECT_EQ(result.err, "a b\n");
  EXPECT_THAT(result.leftovers, ElementsAre());
}

TEST(Harness, EndsACommandAtItsTimeOut) {
  const Result result = shell("sleep 100").timeout(std::chrono::milliseconds(100)).run();
  EXPECT_TRUE(result.timed_out);
  EXPECT_EQ(result.status, -1);
}

TEST(Harness, TalksToABackgroundCommandAndSignalsIt) {
  Process cat(Command({"cat"}).input("", true));
  cat.send_input("ping\nping\n");
  ASSERT_TRUE(cat.wait_for_output("ping", 2));
  EXPECT_THAT(cat.processes("cat"), ElementsAre(cat.pid()));
  cat.signal(SIGTERM);
  EXPECT_EQ(cat.wait().status, 128 + SIGTERM);
}

TEST(Harness, FindsWhatACommandLeavesBehind) {
  const Result result = shell("setsid sleep 100 & touch \"$TMPDIR/litter\"").run();
  EXPECT_THAT(result.leftovers, ElementsAre(HasSubstr("(sleep)"), "file litter"));
}

TEST(Harness, MemoryCapKillsWhatExceedsItAndIsRemoved) {
  std::string folder;
  {
    const MemoryCap cap(32 * kMiB);
    SKIP_WITHOUT_CAP(cap);
    folder = cap.folder();
    const auto fill = [&](const std::string& size) {
      return Command({"dd", "if=/dev/zero", "of=/dev/null", "count=1", "bs=" + size}).under(cap).run();
    };
    EXPECT_EQ(fill("16M").status, 0);
    EXPECT_EQ(cap.oom_kills(), 0);
    EXPECT_EQ(fill("64M").signal, SIGKILL);
    EXPECT_EQ(cap.oom_kills(), 1);
  }
  EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST(Harness, MeterFailsWhatExceedsItsBoundAndWhatItDidNotMeasure) {
  const Meter meter;
  if (!meter.problem().empty()) GTEST_SKIP() << meter.problem();
  EXPECT_NONFATAL_FAILURE(meter.expect_peak_below(24, {}), "nothing ran");
  const Result result =
      meter.measuring(Command({"dd", "if=/dev/zero", "of=/dev/null", "count=1", "bs=16M"})).run();
  meter.expect_peak_below(24, result);
  EXPECT_NONFATAL_FAILURE(meter.expect_peak_below(16, result), "peak");
}

}  // namespace
}  // namespace bdmpi::test
