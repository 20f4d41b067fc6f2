// Recording a job's turns, and replaying them with no I/O.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;

Result replay(const std::string& folder, int mebibytes) {
  return Command({BDMPI_BUILD_DIR "/bench/replay/replay", folder, std::to_string(mebibytes)}).run();
}

int read_by(const Result& result, const std::string& policy) {
  return std::stoi(result.out.substr(result.out.find(policy + " reads ") + policy.size() + 7));
}

TEST(Replay, GivesTheTextbookFiguresForPassesOverAnArray) {
  // Four passes over ten extents, of which six fit.
  std::string record = "bdmpi-turns 1\n";
  for (int look = 0; look < 40; ++look) {
    record += std::to_string(10'000 * look) + " " + std::to_string(10'000 * look);
    for (int extent = 0; extent < 10; ++extent)
      record += " " + std::to_string(extent) + (extent == look % 10 ? " 1 512 512" : " 1 512 0");
    record += "\n";
  }
  const TempDir folder;
  folder.write("0.turns", record + "400000 400000 0 1 5");
  const Result result = replay(folder.path(), 12);
  EXPECT_EQ(read_by(result, "Belady"), 3 * 4 * 2) << result;
  EXPECT_GE(read_by(result, "least recently used"), 2 * 10 * 2) << result;
  EXPECT_LT(read_by(result, "the rule"), read_by(result, "least recently used")) << result;
  EXPECT_EQ(read_by(replay(folder.path(), 20), "the rule"), 0);
}

TEST(Replay, FindsWhatARecordedJobHadToRead) {
  const TempDir folder;
  // Four sweeps, in turns so long that each is looked at.
  const Result job =
      bdmpiexec({"-mem", "96M", "-ns", "10", program("memory"), "overlap", "20", "96", folder / "counters"})
          .env("BDMPI_RECORD_TURNS", folder.path())
          .run();
  ASSERT_EQ(job.status, 0) << job;
  const Result result = replay(folder.path(), 96);
  EXPECT_GT(read_by(result, "Belady"), 3 * (200 - 96)) << result;
  EXPECT_LT(read_by(result, "Belady"), 4 * (200 - 96 + 30)) << result;
}

TEST(Replay, SaysWhatIsWrongWithARecord) {
  const TempDir folder;
  EXPECT_THAT(replay(folder.path(), 96).err, HasSubstr("holds no turns"));
  folder.write("0.turns", "bdmpi-turns 2\n");
  EXPECT_THAT(replay(folder.path(), 96).err, HasSubstr("not a record of turns in format 1"));
  folder.write("0.turns", "bdmpi-turns 1\n1 1 0 1 512 512\n2 2 0 1 512\n");
  EXPECT_THAT(replay(folder.path(), 96).err, HasSubstr("line 3 is damaged"));
  const Result job = bdmpiexec({program("memory"), "sweep", "malloc", "1", "1"})
                         .env("BDMPI_RECORD_TURNS", folder / "missing")
                         .run();
  EXPECT_EQ(job.status, 1) << job;
  EXPECT_THAT(job.err, HasSubstr("cannot record its turns"));
}

}  // namespace
}  // namespace bdmpi::test
