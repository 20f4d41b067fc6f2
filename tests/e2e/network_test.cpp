// Masters on two hosts, which are network namespaces joined by a link that can be slow or cut.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class TwoHosts : public testing::Test {
 protected:
  void SetUp() override {
    const Result probe = across("0", {"true"}).run();
    if (probe.status != 0) GTEST_SKIP() << "cannot make network namespaces: " << lines(probe.err).at(0);
  }

  Command across(const std::string& delay_ms, const Args& command) const {
    return Command(Args{source_path("tests/support/two_hosts.sh"), delay_ms, folder_ / "cut"} + command);
  }
  Command job(const std::string& delay_ms, const Args& args) const {
    return across(
        delay_ms,
        Args{tool("bdmpiexec"), "-f", folder_.write("hosts", "# Two hosts\n10.0.0.1\n10.0.0.2\n")} + args);
  }
  void cut_link() const { folder_.write("cut", ""); }

  void expect_same_results(const std::string& delay_ms) const {
    const Args program_words{program("random"), "11", "25", "0"};
    const Result here = bdmpiexec(Args{"-ns", "4"} + program_words).run();
    const Result there = job(delay_ms, Args{"-ns", "2"} + program_words).run();
    ASSERT_EQ(there.status, 0) << there;
    EXPECT_EQ(sorted_lines(there.out), sorted_lines(here.out));
    EXPECT_THAT(there.leftovers, IsEmpty());
  }

 private:
  TempDir folder_;
};

TEST_F(TwoHosts, EachGetsItsRanks) {
  const Result result = job("0", {"-ns", "2", "-prepend-rank", "hostname"}).run();
  EXPECT_THAT(sorted_lines(result.out),
              testing::ElementsAre("[0] 10.0.0.1", "[1] 10.0.0.1", "[2] 10.0.0.2", "[3] 10.0.0.2"))
      << result;
}

TEST_F(TwoHosts, GiveTheResultsOfOne) { expect_same_results("0"); }

TEST_F(TwoHosts, GiveThemOverASlowLinkToo) { expect_same_results("10"); }

TEST_F(TwoHosts, EndTheJobWhenTheLinkIsCut) {
  Process process(job("0", {"-ns", "2", "-link-timeout", "2", program("stuck"), "slow"}).input("", true));
  ASSERT_TRUE(process.wait_for_output("ready\n", 4)) << process.err();
  cut_link();
  const Result result = process.wait();
  EXPECT_EQ(result.status, 1) << result;
  EXPECT_THAT(result.err, HasSubstr("node 1, with ranks 2 to 3, has been silent for 2 s"));
  EXPECT_THAT(result.leftovers, IsEmpty());
}

TEST(SilentNode, EndsTheJobEvenBeforeTheMastersHaveMet) {
  const Result result = Command({BDMPI_TEST_MPICH_MPIEXEC, "-np", "1", tool("bdmprun"), "-link-timeout", "1",
                                 "true", ":", "-np", "1", "sleep", "100"})
                            .run();
  EXPECT_GT(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("the masters have not all met after 1 s"));
}

}  // namespace
}  // namespace bdmpi::test
