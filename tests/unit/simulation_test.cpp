// Random jobs with faults, each made from a seed. BDMPI_TEST_SEED=N replays one.
#include <gmock/gmock.h>

#include "tests/unit/simulated_job.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr int kWildcardTag = 9;

// The messages are drawn in an order in which they could all be received, so the job can finish.
Script random_script(std::mt19937& random, JobShape shape, int messages) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Script script;
  script.shape = shape;
  script.slots = std::min(1 + below(3), shape.slaves(shape.nodes - 1));
  script.budget = (128 + below(200) + 3 * shape.slaves(0)) * kMiB;
  script.steps.resize(shape.ranks);
  const int largest = below(2) == 0 ? 4 : 40;
  for (int rank = 0; rank < shape.ranks; ++rank) script.sizes.push_back((1 + below(largest)) * kExtentBytes);
  for (int count = 0; count < messages; ++count) {
    const int from = below(shape.ranks);
    const int to = below(shape.ranks);
    const int tag = below(4) == 0 ? kWildcardTag : below(2);
    if (below(3) == 0) script.steps[from].push_back({Step::kCompute, 0, 0, below(50) * 1ms});
    script.steps[from].push_back({Step::kSend, to, tag});
    script.steps[to].push_back({Step::kReceive, tag == kWildcardTag ? MPI_ANY_SOURCE : from, tag});
  }
  return script;
}

Script small_script(std::mt19937& random, int least_nodes = 1) {
  const int nodes = least_nodes + static_cast<int>(random() % 3);
  return random_script(random, {nodes + static_cast<int>(random() % 16), nodes}, 30);
}

template <class Try>
void for_seeds(unsigned count, Try attempt) {
  const char* only = std::getenv("BDMPI_TEST_SEED");
  const unsigned first = only == nullptr ? 0 : std::stoul(only);
  for (unsigned seed = first; seed < first + (only == nullptr ? count : 1) && !testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    attempt(random);
  }
}

void expect_success(const Script& script, SimulatedJob& job) {
  job.run();
  EXPECT_EQ(job.failure + job.said, "");
  EXPECT_EQ(job.exited, script.shape.ranks);
  EXPECT_LE(job.peak_anonymous(), script.budget);
  EXPECT_LE(job.longest_wait, 4 * script.shape.slaves(0) + 40);
}

TEST(Simulation, SlownessIsNeverTakenForADeadlock) {
  for_seeds(1500, [](std::mt19937& random) {
    Script script = small_script(random);
    const unsigned fault = random() % 8;
    std::vector<Step>& steps = script.steps[random() % script.steps.size()];
    if (fault == 0) steps.insert(steps.begin(), {Step::kCompute, 0, 0, 25s});
    if (fault == 1) script.time_for_a_mib = 50ms;
    if (fault == 2) script.longest_delay = 3s;
    if (fault == 3) script.suspension = 1h;
    SimulatedJob job(script, random());
    expect_success(script, job);
  });
}

TEST(Simulation, ALostSendIsFoundWithinFiveSeconds) {
  for_seeds(500, [](std::mt19937& random) {
    Script script = small_script(random);
    for (bool lost = false; !lost;) {
      std::vector<Step>& steps = script.steps[random() % script.steps.size()];
      const auto send = std::ranges::find(steps, Step::kSend, &Step::kind);
      lost = send != steps.end();
      if (lost) steps.erase(send);
    }
    SimulatedJob job(script, random());
    job.run();
    EXPECT_THAT(job.failure, StartsWith("deadlock"));
    EXPECT_THAT(job.failure, HasSubstr("Receive from"));
    EXPECT_LT(job.time.now() - job.last_turn_ended, 5s);
  });
}

TEST(Simulation, ACutLinkEndsTheJobAndIsNoDeadlock) {
  for_seeds(300, [](std::mt19937& random) {
    Script script = small_script(random, 2);
    const int last = script.shape.nodes - 1;
    const int other = static_cast<int>(random() % last);
    script.cut = {other, last};
    script.steps[script.shape.first_rank(other)].push_back({Step::kSend, script.shape.ranks - 1, 5});
    script.steps.back().push_back({Step::kReceive, MPI_ANY_SOURCE, 5});
    SimulatedJob job(script, random());
    job.run();
    EXPECT_THAT(job.failure,
                HasSubstr(other == 0 ? "has been silent for 20 s" : "have not arrived for 20 s"));
    EXPECT_LT(job.time.now() - job.last_turn_ended, script.link_timeout + 5s);
  });
}

TEST(Simulation, ASeedGivesTheSameRunAgain) {
  const auto run = [] {
    std::mt19937 random(7);
    SimulatedJob job(random_script(random, {40, 4}, 200), 7);
    job.run();
    return std::pair(job.time.now(), job.network.frames_sent());
  };
  EXPECT_EQ(run(), run());
}

// Each rank passes a message round a ring, and then waits for one more.
TEST(Simulation, AtSixteenThousandRanksTrafficAndTheReportStayLinear) {
  std::mt19937 random(1);
  constexpr JobShape kShape{64 * 256, 64};
  Script script = random_script(random, kShape, 0);
  script.slots = 8;
  script.sizes.assign(kShape.ranks, kExtentBytes);
  for (int rank = 0; rank < kShape.ranks; ++rank) {
    const Step receive{Step::kReceive, (rank + 1) % kShape.ranks};
    script.steps[rank] = {{Step::kSend, (rank + kShape.ranks - 1) % kShape.ranks}, receive, receive};
  }
  SimulatedJob job(script, 1);
  job.run();
  EXPECT_EQ(job.failure,
            "deadlock: no rank can go on\n"
            "  ranks 0-16383 (nodes 0-63): Receive from (own rank + 1) mod 16384 with tag 0\n"
            "  cycle, each waiting for the next: 0 > 1 > 2 > 3 > 4 > 5 > 6 > 7 > (16376 more) > 0");
  const auto seconds = static_cast<size_t>(job.time.now().time_since_epoch() / 1s);
  const size_t frames_of_views = kShape.ranks * sizeof(RankView) / (4 * kKiB);
  EXPECT_LT(job.network.frames_sent(), 2 * kShape.nodes * (seconds + 10) + frames_of_views * 5 / 4);
}

}  // namespace
}  // namespace bdmpi::test
