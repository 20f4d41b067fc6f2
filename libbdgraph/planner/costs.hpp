// What an iteration costs by each scheme and variant. docs/models.md gives the formulas.
#pragma once

#include "libbdgraph/planner/profile.hpp"
#include "libbdgraph/planner/shape.hpp"
#include "libbdgraph/runtime/planner.hpp"

namespace bdgraph {

struct Layout {
  int nodes = 1;
  int ranks = 1;  // On each node.
  int hosts = 1;
  int cores = 1;  // Of each host.
  uint64_t budget = 0;
};

// For one iteration, but for `setup`. Times are in seconds.
struct Prediction {
  double iteration() const { return communication + compute + paging; }
  double job(const Workload& workload) const { return setup + workload.iterations * iteration(); }

  Scheme scheme;
  PageRankVariant variant;
  double bytes = 0;      // Of vertex values, between nodes.
  double published = 0;  // The time of communication by the textbook's formula.
  double communication = 0;
  double compute = 0;
  double paging = 0;    // What computing does not hide.
  double resident = 1;  // The share of the edges that stays in memory.
  double setup = 0;
};

// All must outlive it. Epc needs a shape in which alpha was counted.
struct CostModel {
  // Passing labels ignores the variant.
  Prediction predict(Scheme scheme, PageRankVariant variant) const;
  // What is not given is chosen.
  Prediction best(std::optional<Scheme> scheme, std::optional<PageRankVariant> variant) const;
  // What one node sends another in an iteration.
  double bytes(Scheme scheme, int from, int to) const;

  const Profile& profile;
  const Store& store;
  const Shape& shape;
  const Layout& layout;
  const Workload& workload;
};

}  // namespace bdgraph
