// Gives each vertex a part, so that epc has few values to send. docs/models.md describes the method.
#pragma once

#include "libbdgraph/base/progress.hpp"
#include "libbdgraph/partition/stream.hpp"

namespace bdgraph {

struct PartitionGoal {
  int parts = 2;
  double imbalance = 0.05;  // By how much a part's load may exceed the mean.
  int passes = 12;          // The most that polish the result.
  uint64_t budget = 0;
};

// What a partition keeps in the page cache. Throws if the budget cannot hold what it needs for each vertex.
uint64_t cache_for_partition(const Store& store, uint64_t budget);

// The same graph and goal give the same parts.
Assignment partition(EdgeStream& edges, const PartitionGoal& goal, Progress& progress);

}  // namespace bdgraph
