// The transit area: payloads never overlap, overflow goes to the spill file, and memory is accounted for.
#include <deque>

#include "tests/unit/store_support.hpp"

namespace bdmpi::test {
namespace {

constexpr uint64_t kArea = 8 * kMiB;

class TransitArea : public testing::Test {
 protected:
  static NodeConfig config() {
    NodeConfig result = store_config({4, 1}, 64 * kKiB);
    result.transit_memory = kArea;
    return result;
  }

  bool fits(uint64_t bytes) {
    const Payload payload = store.create(bytes);
    const bool in_memory = store.bytes_in_memory(payload) != nullptr;
    store.release(payload);
    return in_memory;
  }

  Segment segment{config()};
  MessageStore store{segment, 4};
  StoreState& state = segment.node().store;
};

TEST_F(TransitArea, ProcessesShareItWhileItShrinks) {
  in_processes(4, [&](int index) {
    MessageStore own(segment, index);
    std::mt19937_64 random(index);
    std::deque<Ref> held;
    for (int round = 0; round < 1500; ++round) {
      if (index == 0) segment.node().paging = round / 100 % 2 == 1;
      const uint64_t bytes = 16 * kKiB + 1 + random_size(random, round % 50 == 0 ? 22 : 18);
      held.push_back(noisy_message(own, {random(), bytes, 0, 0, 0, 0, false}));
      std::swap(held.front(), held[random() % held.size()]);
      for (const size_t kept = round == 1499 ? 0 : 8; held.size() > kept; held.pop_front()) {
        ASSERT_TRUE(is_intact(own, held.front()));
        release_message(own, held.front());
      }
    }
  });
  segment.node().paging = false;
  EXPECT_TRUE(fits(kArea));
  EXPECT_LE(state.shared_bytes, kArea + 5 * 64 * kKiB);
  EXPECT_GE(state.shared_bytes, kArea);
}

TEST_F(TransitArea, SteadyTrafficSpillsNothingAndReusesItsPages) {
  for (int round = 0; round < 100; ++round) ASSERT_TRUE(fits(kMiB));
  EXPECT_EQ(state.spilled_bytes, 0U);
  EXPECT_LT(space_of(segment.files().memory), 2 * kMiB);
}

TEST_F(TransitArea, WhatDoesNotFitIsSpilled) {
  EXPECT_FALSE(fits(kArea + 1));
  const Payload most = store.create(kArea - kMiB);
  EXPECT_TRUE(fits(kMiB));
  EXPECT_FALSE(fits(kMiB + 1));
  store.release(most);
}

TEST_F(TransitArea, GrowsOnlyIntoFreeRoom) {
  ASSERT_TRUE(fits(kMiB));
  state.spill_cache_limit = 0;
  EXPECT_TRUE(fits(kMiB));
  EXPECT_FALSE(fits(2 * kMiB));
}

TEST_F(TransitArea, KeepsAQuarterOnceTheNodePages) {
  ASSERT_TRUE(fits(kArea));
  segment.node().paging = true;
  EXPECT_TRUE(fits(kArea / 4));
  EXPECT_FALSE(fits(kArea / 4 + 1));
  EXPECT_LT(state.shared_bytes, kArea / 4 + 64 * kKiB);
  EXPECT_LT(space_of(segment.files().memory), kArea / 4 + 128 * kKiB);
}

}  // namespace
}  // namespace bdmpi::test
