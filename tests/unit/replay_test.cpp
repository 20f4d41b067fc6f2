// The replay behind `bdprof waits`, on seeded histories.
#include "tools/bdprof/replay.hpp"

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

namespace bdprof {
namespace {

using bdmpi::trace::Link;
using History = std::vector<std::vector<LoggedCall>>;

constexpr uint64_t kDelay = 1'000'000;
constexpr uint32_t kPhases = 6;

LoggedCall logged(uint64_t work, uint64_t blocked, uint32_t stretch, uint32_t peer, uint32_t number,
                  Link link) {
  LoggedCall call{work, static_cast<float>(blocked), stretch, peer, 0, 0, 0};
  call.number = number & LoggedCall::kMostNumber;
  call.joins = link == Link::kCollective ? 1 : 0;
  call.link = static_cast<uint32_t>(link) & 7U;
  return call;
}

struct Lateness {
  uint32_t rank;
  uint32_t phase;
};

// In each phase all ranks work alike, and then pass a message round or, in the last, meet. Every wait is
// longer by a random time, as it is when ranks take turns. Phase p has the stretches 2p and 2p + 1.
History simulate(std::mt19937& random, uint32_t ranks, Lateness late) {
  History history(ranks);
  std::vector<uint64_t> clocks(ranks);
  for (uint32_t phase = 0; phase < kPhases; ++phase) {
    const uint64_t usual = 1 + random() % (3 * kDelay);
    const auto work = [&](uint32_t rank) {
      return usual + (rank == late.rank && phase == late.phase ? kDelay : 0);
    };
    for (uint32_t rank = 0; rank < ranks; ++rank) clocks[rank] += work(rank);
    const std::vector<uint64_t> arrivals = clocks;
    const uint32_t shift = 1 + random() % (ranks - 1);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
      const bool meets = phase + 1 == kPhases;
      const uint32_t source = (rank + shift) % ranks;
      clocks[rank] = meets ? std::ranges::max(arrivals) : std::max(arrivals[rank], arrivals[source]);
      const uint64_t blocked = clocks[rank] - arrivals[rank] + random() % (5 * kDelay);
      if (meets) {
        history[rank].push_back(logged(work(rank), blocked, 2 * phase, 0, 0, Link::kCollective));
      } else {
        history[rank].push_back(logged(work(rank), 0, 2 * phase, 0, 0, Link::kNone));
        history[rank].push_back(logged(0, blocked, 2 * phase + 1, source, 2 * phase + 1, Link::kMessage));
      }
    }
  }
  return history;
}

std::vector<uint32_t> a_site_each() {
  std::vector<uint32_t> sites(size_t{2} * kPhases);
  std::iota(sites.begin(), sites.end(), 0);
  return sites;
}

TEST(Replay, BlamesExactlyTheDelayOnItsRankAndStretch) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto ranks = static_cast<uint32_t>(2 + random() % 15);
    const Lateness late{static_cast<uint32_t>(random() % ranks), static_cast<uint32_t>(random() % kPhases)};
    std::map<std::pair<uint32_t, uint32_t>, double> blamed;
    replay(simulate(random, ranks, late), a_site_each(), [&](const Blame& blame) {
      blamed[{blame.rank, blame.stretch}] += blame.time;
    });
    ASSERT_EQ(blamed.size(), 1) << "seed " << seed;
    ASSERT_NEAR((blamed[{late.rank, 2 * late.phase}]), (ranks - 1.0) * kDelay, 100) << "seed " << seed;
  }
}

TEST(Replay, EndsOnAnyCallsAndBlamesNoMoreThanWasWaited) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
    History history(1 + below(6));
    double waited = 0;
    for (std::vector<LoggedCall>& calls : history) {
      for (uint32_t count = below(20); count > 0; --count) {
        calls.push_back(logged(below(1000), below(1000), below(2 * kPhases), below(8), below(24),
                               static_cast<Link>(below(static_cast<uint32_t>(Link::kUnfinished) + 1))));
        waited += calls.back().blocked;
      }
    }
    double lost = 0;
    replay(history, a_site_each(), [&](const Blame& blame) {
      ASSERT_TRUE(blame.time >= 0 && static_cast<size_t>(blame.rank) < history.size()) << "seed " << seed;
      lost += blame.time;
    });
    ASSERT_LE(lost, waited + 0.01) << "seed " << seed;
  }
}

}  // namespace
}  // namespace bdprof
