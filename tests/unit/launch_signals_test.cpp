// Counting a signal that comes by several ways.
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "launch/process/signal_merger.hpp"

namespace bdmpi {
namespace {

using std::chrono::milliseconds;

TEST(SignalMerger, CountsEachSendingOnce) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    SignalMerger merger;
    Instant now = Instant{} + milliseconds(random() % 5000);
    std::vector<int> ways(1 + random() % 6);
    std::iota(ways.begin(), ways.end(), -1);
    for (int sending = 0; sending < 20; ++sending) {
      std::shuffle(ways.begin(), ways.end(), random);
      ASSERT_TRUE(merger.is_new(SIGINT, ways.front(), now)) << seed;
      ASSERT_FALSE(merger.is_new(SIGINT, ways.front(), now + milliseconds(random() % 50))) << seed;
      now += SignalMerger::kStutter;
      ASSERT_TRUE(merger.is_new(SIGUSR1, 0, now)) << seed;
      for (size_t way = 1; way < ways.size(); ++way) {
        ASSERT_FALSE(merger.is_new(SIGINT, ways[way], now += milliseconds(random() % 300))) << seed;
      }
    }
    EXPECT_TRUE(merger.is_new(SIGINT, 99, now + SignalMerger::kLongestWay)) << seed;
  }
}

}  // namespace
}  // namespace bdmpi
