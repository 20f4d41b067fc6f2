// How masters share one host's memory.
#include "launch/host/neighbours.hpp"

#include <gmock/gmock.h>

#include <random>

#include "tests/support/files.hpp"

namespace bdmpi::test {
namespace {

using testing::UnorderedElementsAre;

TEST(Neighbours, SeeEachOthersLatestClaimsWhileTheyLive) {
  const TempDir folder;
  const std::string file = folder.write("limit", "");
  const MemoryClaim small{3 * kMiB, kMiB, false};
  const MemoryClaim large{4096 * kGiB, 5 * kGiB, true};
  Neighbours first(file);
  Neighbours second(file);
  first.publish(large);
  second.publish(large);
  second.publish(small);
  {
    Neighbours third(file);
    third.publish({1, 0, true});
    EXPECT_THAT(third.claims(), UnorderedElementsAre(small, large));
    EXPECT_THAT(first.claims(), UnorderedElementsAre(small, MemoryClaim{kMiB, 0, true}));
  }
  EXPECT_THAT(first.claims(), UnorderedElementsAre(small));
}

// Nodes take their turns in any order, each taking what it needs of its share.
TEST(Neighbours, NeverTakeMoreThanThereIsAndComeToFairShares) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const uint64_t total = (200 + random() % 4000) * kMiB;
    std::vector<uint64_t> needs(2 + random() % 5);
    for (uint64_t& need : needs) need = random() % 2 == 0 ? 2 * total : random() % (total / kMiB) * kMiB;
    std::vector<MemoryClaim> claims(needs.size());
    for (int step = 0; step < 400; ++step) {
      const size_t node = random() % needs.size();
      std::vector<MemoryClaim> others = claims;
      others.erase(others.begin() + static_cast<long>(node));
      MemoryClaim& own = claims[node];
      own.bytes = std::min(needs[node], share_of(total, own.wants_more, others));
      own.wants_more = own.wants_more || own.bytes < needs[node];
      uint64_t sum = 0;
      for (const MemoryClaim& claim : claims) sum += claim.bytes;
      ASSERT_LE(sum, total) << "seed " << seed;
    }
    for (size_t node = 0; node < needs.size(); ++node)
      EXPECT_GE(claims[node].bytes, std::min(needs[node], total / needs.size())) << "seed " << seed;
  }
}

}  // namespace
}  // namespace bdmpi::test
