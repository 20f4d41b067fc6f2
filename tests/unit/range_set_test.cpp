// The set of adoptable addresses, against a model.
#include "libbdmpi/heap/range_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace bdmpi::heap {
namespace {

using Addresses = std::bitset<200>;

Addresses addresses_of(std::span<const Range> ranges) {
  Addresses all;
  for (const Range& range : ranges) {
    for (uintptr_t at = range.first; at < range.end; ++at) all.set(at);
  }
  return all;
}

TEST(RangeSet, AgreesWithAModelAndWhenFullOnlyLeavesOut) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    RangeSet<100> roomy;
    RangeSet<3> full;
    Addresses model;
    for (int step = 0; step < 100; ++step) {
      const uintptr_t first = random() % 170;
      const Range range{first, first + random() % (step % 5 == 0 ? 30 : 5)};
      const Addresses changed = addresses_of({&range, 1});
      ASSERT_EQ(addresses_of(roomy.overlapping(range)) & changed, model & changed) << "seed " << seed;
      for (const Range& met : roomy.overlapping(range)) ASSERT_FALSE(met.within(range).empty());
      if (random() % 2 == 0) {
        roomy.add(range), full.add(range), model |= changed;
      } else {
        roomy.remove(range), full.remove(range), model &= ~changed;
      }
      ASSERT_EQ(addresses_of(roomy.ranges()), model) << "seed " << seed;
      ASSERT_TRUE((addresses_of(full.ranges()) & ~model).none()) << "seed " << seed;
      const auto touch = [](const Range& low, const Range& high) { return low.end >= high.first; };
      ASSERT_EQ(std::ranges::adjacent_find(roomy.ranges(), touch), roomy.ranges().end()) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace bdmpi::heap
