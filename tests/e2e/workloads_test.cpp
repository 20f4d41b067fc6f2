// The benchmark's workloads give the same bits under MPICH, under BDMPI, in each of their forms, and in
// their serial out-of-core rivals.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"
#include "tests/support/memory_cap.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;

std::string checksum(const Result& result) {
  EXPECT_EQ(result.status, 0) << result;
  const size_t at = result.out.find("checksum: ");
  EXPECT_NE(at, std::string::npos) << result;
  return result.out.substr(std::min(at, result.out.size()));
}

// The number after the last `label` in the output.
double last_figure(const Result& result, const std::string& label) {
  return std::stod(result.out.substr(result.out.rfind(label) + label.size()));
}

Result run(const Args& launch, const std::string& name, const Args& options) {
  return bdmpiexec(launch + Args{example(name)} + options).run();
}

Result run_mpich(const std::string& name, const Args& options) {
  return mpich_mpiexec(2, Args{mpich_example(name)} + options).run();
}

Command rival(const std::string& name, const Args& options) {
  return Command(Args{BDMPI_BUILD_DIR "/bench/rivals/" + name} + options);
}

// Runs on two nodes, paged, and in the rival, and gives MPICH's result. The options must make over 64 MiB of
// data.
Result expect_agreement(const std::string& name, const Args& options) {
  Result theirs = run_mpich(name, options);
  EXPECT_EQ(checksum(run({"-np", "2", "-ns", "2"}, name, options)), checksum(theirs));
  const Result paged = run({"-ns", "6", "-mem", "64M", "-stats"}, name, options);
  EXPECT_EQ(checksum(paged), checksum(theirs));
  EXPECT_GT(stat(paged, "paged out"), 0) << paged;
  EXPECT_EQ(checksum(rival(name, options + Args{"--mem", "40"}).run()), checksum(theirs));
  return theirs;
}

TEST(Workloads, KMeansAgreesWithMpichAndFindsTopics) {
  const Result result = expect_agreement("kmeans", {"--rows", "140000", "--iterations", "3"});
  // A row's similarity is about 0.23 to the mean of its topic, and 0.07 to the mean of all rows.
  EXPECT_GT(last_figure(result, "similarity "), 0.15) << result;
}

TEST(Workloads, SgdAgreesWithMpichAndLearnsInBothOrders) {
  const Args options{"--rows", "24000", "--bands", "6", "--iterations", "3", "--order"};
  const Result random = expect_agreement("sgd", options + Args{"random"});
  const Result rows = expect_agreement("sgd", options + Args{"rows"});
  EXPECT_NE(checksum(random), checksum(rows));
  // The ratings' own standard deviation is 0.59.
  EXPECT_LT(last_figure(random, "held-out error: "), 0.3) << random;
  EXPECT_LT(last_figure(rows, "held-out error: "), 0.3) << rows;
}

TEST(Workloads, EveryFormOfPageRankGivesTheSameBits) {
  const Args graph{"--scale", "16", "--degree", "64", "--iterations", "3"};
  const std::string expected = checksum(run_mpich("pagerank", graph));
  EXPECT_EQ(checksum(run_mpich("pagerank_file", graph)), expected);
  for (const char* form : {"pagerank_file", "pagerank_mlock"})
    EXPECT_EQ(checksum(run({"-np", "2", "-ns", "3"}, form, graph)), expected) << form;
}

TEST(Workloads, PageRanksRivalGivesTheSameBitsHoweverMuchItCaches) {
  // 32 MiB of edges. The first vertex's fill more than a chunk.
  const Args graph{"--scale", "15", "--degree", "256", "--iterations", "3"};
  const std::string expected = checksum(run_mpich("pagerank", graph));
  for (const char* mebibytes : {"12", "30", "128"})
    EXPECT_EQ(checksum(rival("pagerank", graph + Args{"--mem", mebibytes}).run()), expected) << mebibytes;
}

TEST(Workloads, ARivalUsesItsWholeBudgetAndNoMore) {
  const MemoryCap cap(48 << 20);
  SKIP_WITHOUT_CAP(cap);
  const Args options{"--mem", "48", "--scale", "16", "--degree", "256", "--iterations", "2"};
  const Result result = rival("pagerank", options).under(cap).run();
  EXPECT_EQ(result.status, 0) << result;
  if (!cap.peak_bytes()) GTEST_SKIP() << "this kernel keeps no peak";
  EXPECT_GT(cap.peak_bytes(), 40U << 20);
}

TEST(Workloads, ExplainBadOptions) {
  const auto expect_complaint = [](const std::string& name, const Args& options, const std::string& cause) {
    const Result result = run({"-ns", "3"}, name, options);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr(cause));
  };
  expect_complaint("kmeans", {"--rows", "99"}, "--rows takes a number from 100");
  expect_complaint("kmeans", {"--fast"}, "unknown option --fast");
  expect_complaint("sgd", {"--order", "columns"}, "--order takes random or rows");
  expect_complaint("sgd", {"--bands", "2"}, "--bands must be at least the number of ranks");

  const Result cramped = rival("kmeans", {"--rows", "100", "--mem", "8"}).run();
  EXPECT_EQ(cramped.status, 1) << cramped;
  EXPECT_THAT(cramped.err, HasSubstr("--mem must be at least"));
}

void expect_driver_tests_to_pass(const std::string& file, const std::string& suite) {
  const Result result = Command({"python3", "-B", source_path("tests/bench/" + file), suite}).run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
}

TEST(BenchDriver, JudgesAndReportsWhatProgramsPrint) {
  expect_driver_tests_to_pass("driver_test.py", "Uncapped");
}

TEST(BenchDriver, SumsUpOtherPeoplesPrograms) { expect_driver_tests_to_pass("apps_test.py", "Uncapped"); }

TEST(BenchDriver, CapsJobsChecksTheirResultsAndCleansUp) {
  const MemoryCap cap(32 << 20);
  SKIP_WITHOUT_CAP(cap);
  expect_driver_tests_to_pass("driver_test.py", "Capped");
}

TEST(BenchDriver, CapsOtherPeoplesProgramsAndChecksTheirAnswers) {
  const MemoryCap cap(32 << 20);
  SKIP_WITHOUT_CAP(cap);
  expect_driver_tests_to_pass("apps_test.py", "Capped");
}

}  // namespace
}  // namespace bdmpi::test
