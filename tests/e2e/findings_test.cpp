// Each example of a fault is named by bdprof's findings, and its healthy twin raises nothing.
#include <gmock/gmock.h>
#include <sched.h>

#include "tests/support/traces.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::MatchesRegex;

class Findings : public Traced {
 protected:
  // All masters share one core, so that other work on the machine slows them alike.
  std::vector<std::string> titles_for(const Args& args) {
    const Result result =
        Command(Args{"taskset", "-c", std::to_string(sched_getcpu()), tool("bdmpiexec"), "-trace", trace_} +
                args)
            .run();
    EXPECT_EQ(result.status, 0) << result;
    summary_ = ask("summary");
    std::vector<std::string> titles;
    for (const std::string& line : lines(summary_)) {
      if (line.find(". ") == 1) titles.push_back(line.substr(3));
    }
    return titles;
  }

  void expect_fault(const Args& job, const std::string& kind, const std::string& title) {
    EXPECT_THAT(titles_for(job + Args{"--healthy"}), IsEmpty()) << summary_;
    EXPECT_THAT(titles_for(job), ElementsAre(MatchesRegex(title))) << summary_;
    expect_report_to_show(kind);
  }

  std::string summary_;
};

TEST_F(Findings, NameAnSsspThatKeepsSending) {
  const std::string grid = folder_ / "grid.bdg";
  ASSERT_EQ(Command({tool("bdgraph"), "gen", "grid", "--scale", "10", "-o", grid}).run().status, 0);
  const auto job = [&](const std::string& name) {
    return Args{"-np", "2", "-ns", "2", example(name), grid, "--source", "0", "-o", folder_ / name};
  };
  EXPECT_THAT(titles_for(job("sssp")), IsEmpty()) << summary_;
  EXPECT_THAT(titles_for(job("wasteful_sssp")), ElementsAre("Traffic does not die down")) << summary_;

  EXPECT_EQ(read_file(folder_ / "wasteful_sssp"), read_file(folder_ / "sssp"));
  expect_report_to_show("traffic");
}

TEST_F(Findings, NameASkewedPartition) {
  expect_fault({"-np", "2", "-ns", "4", example("skewed_partition")}, "skew",
               "The partition is skewed: rank 0 is overloaded");
}

TEST_F(Findings, NameAnOverloadedServer) {
  expect_fault({"-np", "2", "-ns", "8", example("busy_server")}, "server", "Rank 0 is an overloaded server");
}

TEST_F(Findings, NameASlowHost) {
  expect_fault({"-np", "2", "-ns", "4", example("slow_host")}, "slow-host", "Host .*/1 is slow");
}

TEST_F(Findings, NameAnOverloadedLink) {
  EXPECT_THAT(titles_for({"-np", "3", "-ns", "1", program("traced"), "heavy_pair"}),
              ElementsAre(MatchesRegex("The link between .*/0 and .*/2 is overloaded")))
      << summary_;
}

TEST_F(Findings, NameThrashingWithABetterNumberOfSlaves) {
  const Args program{"-mem",     "96M", example("pagerank"), "--scale", "18",
                     "--degree", "160", "--iterations",      "2"};
  ASSERT_THAT(titles_for(Args{"-ns", "2"} + program), ElementsAre(MatchesRegex("Thrashing on host .*")))
      << summary_;
  const size_t advice = summary_.find("Try -ns ");
  ASSERT_NE(advice, std::string::npos) << summary_;
  const std::string better = std::to_string(std::stoi(summary_.substr(advice + 8)));
  EXPECT_THAT(titles_for(Args{"-ns", better} + program), IsEmpty()) << summary_;
}

TEST_F(Findings, CallLargeRanksThrashingOnlyIfTheyKeepComingBackToTheirData) {
  const Args job{"-ns", "2", "-mem", "96M", program("traced"), "passes"};
  EXPECT_THAT(titles_for(job + Args{"1"}), ElementsAre(MatchesRegex("Thrashing on host .*"))) << summary_;
  EXPECT_THAT(titles_for(job + Args{"100"}), IsEmpty()) << summary_;
}

}  // namespace
}  // namespace bdmpi::test
