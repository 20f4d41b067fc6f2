// The PageRank example's generator draws the graph that Graph500's probabilities describe.
#include "examples/pagerank/kronecker.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace {

constexpr double kGraph500[2][2] = {{0.57, 0.19}, {0.19, 0.05}};

// Calls visit(source id, target id) for every edge.
template <class Visit>
void for_each_edge(int scale, int degree, Visit visit) {
  Kronecker kronecker(scale, degree, 7);
  const std::vector<uint64_t> ids = kronecker.ids(0, 1U << scale);
  for (const uint64_t target : ids) {
    std::vector<uint32_t> sources(kronecker.in_degree(target));
    kronecker.draw_sources(target, sources.size(), sources.data());
    for (const uint32_t source : sources) visit(ids.at(source), target);
  }
}

TEST(Kronecker, EveryPairOfVerticesGetsItsShareOfEdges) {
  constexpr int kScale = 5;
  constexpr int kDegree = 4096;
  std::vector<int> counts(1 << 2 * kScale);
  for_each_edge(kScale, kDegree,
                [&](uint64_t source, uint64_t target) { ++counts[source << kScale | target]; });
  for (size_t pair = 0; pair < counts.size(); ++pair) {
    double mean = kDegree << kScale;
    for (int level = 0; level < kScale; ++level)
      mean *= kGraph500[pair >> (kScale + level) & 1][pair >> level & 1];
    EXPECT_NEAR(counts[pair], mean, 5 * std::sqrt(mean) + 2) << "pair " << pair;
  }
}

TEST(Kronecker, EveryLevelOfALargeGraphHasTheRightChances) {
  constexpr int kScale = 18;
  constexpr int kDegree = 2;
  int counts[kScale][2][2] = {};
  for_each_edge(kScale, kDegree, [&](uint64_t source, uint64_t target) {
    for (int level = 0; level < kScale; ++level) ++counts[level][source >> level & 1][target >> level & 1];
  });
  for (int level = 0; level < kScale; ++level) {
    for (int pair = 0; pair < 4; ++pair) {
      const int count = counts[level][pair / 2][pair % 2];
      const double mean = (kDegree << kScale) * kGraph500[pair / 2][pair % 2];
      EXPECT_NEAR(count, mean, 5 * std::sqrt(mean)) << "level " << level;
    }
  }
}

TEST(Kronecker, BlocksHoldEveryIdOnceForAnyNumberOfParts) {
  for (const int scale : {1, 2, 7, 10}) {
    const Kronecker kronecker(scale, 16, 1);
    std::vector<uint64_t> every_id(1 << scale);
    std::iota(every_id.begin(), every_id.end(), 0);
    for (const int parts : {1, 3, 80, 2000}) {
      const std::vector<int> starts = kronecker.block_starts(parts);
      ASSERT_EQ(starts.size(), parts + 1);
      ASSERT_TRUE(std::is_sorted(starts.begin(), starts.end()));
      std::vector<uint64_t> ids;
      for (int part = 0; part < parts; ++part) {
        for (const uint64_t id : kronecker.ids(starts[part], starts[part + 1])) ids.push_back(id);
      }
      std::sort(ids.begin(), ids.end());
      EXPECT_EQ(ids, every_id) << "scale " << scale << ", " << parts << " parts";
    }
  }
}

TEST(Kronecker, NoBlockHasMuchMoreThanItsShareOfEdges) {
  constexpr int kScale = 18;
  constexpr int kDegree = 64;
  constexpr int kParts = 16;
  Kronecker kronecker(kScale, kDegree, 1);
  const std::vector<int> starts = kronecker.block_starts(kParts);
  for (int part = 0; part < kParts; ++part) {
    uint64_t edges = 0;
    for (const uint64_t id : kronecker.ids(starts[part], starts[part + 1])) edges += kronecker.in_degree(id);
    EXPECT_LT(edges, 1.15 * (kDegree << kScale) / kParts) << "part " << part;
  }
}

}  // namespace
