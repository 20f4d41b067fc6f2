// Random MPI programs give the same results as under MPICH, however the job is laid out.
// BDMPI_TEST_SEEDS sets how many seeds are tried.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

constexpr int kSteps = 120;
constexpr int kHeapMib = 24;  // A rank.

int seed_count() {
  const char* chosen = std::getenv("BDMPI_TEST_SEEDS");
  return chosen != nullptr ? std::stoi(chosen) : 4;
}

void expect_same_lines(const Result& ours, const std::vector<std::string>& expected) {
  ASSERT_EQ(ours.status, 0) << ours;
  EXPECT_THAT(ours.leftovers, testing::IsEmpty()) << ours.command;
  const std::vector<std::string> got = sorted_lines(ours.out);
  const auto [mine, theirs] = std::mismatch(got.begin(), got.end(), expected.begin(), expected.end());
  EXPECT_EQ(mine == got.end() ? "the end" : *mine, theirs == expected.end() ? "the end" : *theirs)
      << ours.command;
}

class RandomProgram : public testing::TestWithParam<int> {};

TEST_P(RandomProgram, GivesMpichsResults) {
  constexpr int kWorldSizes[] = {4, 6, 2, 5, 8, 3, 7};
  const int seed = GetParam();
  const int ranks = kWorldSizes[seed % std::size(kWorldSizes)];
  const Args arguments{std::to_string(seed), std::to_string(kSteps), std::to_string(kHeapMib)};

  // MPICH 4.0 fails in some nonblocking and persistent collectives.
  const Result oracle =
      mpich_mpiexec(ranks, Args{mpich_program("random")} + arguments + Args{"blocking"}).run();
  ASSERT_EQ(oracle.status, 0) << oracle;
  const std::vector<std::string> expected = sorted_lines(oracle.out);
  ASSERT_GT(expected.size(), kSteps);

  const auto job = [&](int nodes, const Args& options) {
    return bdmpiexec(Args{"-np", std::to_string(nodes), "-n", std::to_string(ranks)} + options +
                     Args{program("random")} + arguments);
  };
  const std::string half_the_heaps = std::to_string(16 + ranks * kHeapMib / 2) + "M";
  expect_same_lines(job(1, {}).run(), expected);
  expect_same_lines(job(1, {"-nr", "3"}).run(), expected);
  const Result paged = job(1, {"-nr", std::to_string(1 + seed % 2), "-mem", half_the_heaps, "-stats"}).run();
  expect_same_lines(paged, expected);
  EXPECT_GT(stat(paged, "paged out"), 0) << paged.err;
  expect_same_lines(job(2, {"-nr", std::to_string(2 - seed % 2), "-mem", "48M"}).run(), expected);
  expect_same_lines(job(std::min(ranks, 3), {}).over_tcp().run(), expected);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomProgram, testing::Range(0, seed_count()));

}  // namespace
}  // namespace bdmpi::test
