// Datatypes and files where MPICH is no oracle. The rest is compared with it in mpi_test.cpp.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

Result passed(const Args& layout, const std::string& scenario) {
  const TempDir folder;
  Result result = bdmpiexec(layout + Args{program("typed_data"), scenario, folder / "data"}).run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "passed\n");
  EXPECT_THAT(folder.entries(), testing::IsEmpty());
  return result;
}

class TypedData : public testing::TestWithParam<const char*> {};

TEST_P(TypedData, IsRightOnOneNodeAndTwo) {
  passed({"-ns", "3", "-nr", "3"}, GetParam());
  passed({"-np", "2", "-n", "3"}, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Scenarios, TypedData,
                         testing::Values("external32", "bad_input", "handlers_and_environment", "end_of_file",
                                         "own_representation", "concurrent_writes"),
                         [](const auto& test) { return test.param; });

TEST(ScatteredData, NeedsNoSecondCopyAndSurvivesPaging) {
  EXPECT_GT(stat(passed({"-ns", "3", "-mem", "96M", "-stats"}, "large"), "paged out"), 0);
}

}  // namespace
}  // namespace bdmpi::test
