// Settles what a job's options leave to `auto`.
#pragma once

#include "libbdgraph/engine/job.hpp"
#include "libbdgraph/model/costs.hpp"
#include "libbdgraph/model/trees.hpp"

namespace bdgraph {

struct Choice {
  Scheme scheme;
  PageRankVariant variant;
};

// From the files that the options name, or the user's own, or else the defaults.
struct Models {
  explicit Models(const JobOptions& options)
      : profile_path(settings_in_use(options.profile, kProfileName)),
        profile(read_profile(profile_path)),
        trees(read_trees(settings_in_use(options.trees, kTreesName))) {}

  // The variant that the options give, or else the tree's. Nothing where the work models choose.
  std::optional<PageRankVariant> variant(const JobOptions& options, const CostModel& costs) const;
  Choice decide(const JobOptions& options, const Store& store, const Layout& layout,
                const Workload& workload) const;

  std::string profile_path;
  Profile profile;
  Trees trees;
};

// The most iterations that PageRank can take.
uint64_t most_iterations(const JobOptions& options);
double tolerance_of(const JobOptions& options);
// For pagerank, wcc or cdlp.
Workload workload_of(const std::string& algorithm, const JobOptions& options, const Store& store);
// Or else wcc passes labels.
bool finds_by_union(const JobOptions& options, const Store& store, uint64_t budget);

// A note if the store was partitioned for other numbers of nodes, or else nothing.
std::string note_on_parts(const Store& store, int nodes);

// Rank 0 decides, from its own files. These are collective.
Choice choose(Job& job, const Workload& workload);
Tree bfs_tree(const World& world, const JobOptions& options);

// Picks the variant for each level of one search, the same on all ranks.
class LevelChooser {
 public:
  // `rule` is a variant, "classic" or "auto". Collective.
  LevelChooser(const Graph& graph, const std::string& rule, const Tree& tree);

  BfsVariant operator()(const Level& level);
  const Features& features() const { return features_; }

 private:
  const std::optional<BfsVariant> fixed_;
  const bool is_classic_;
  const Tree& tree_;
  const uint64_t vertices_;
  Features features_;
  uint64_t last_frontier_ = 0;
  bool pulls_ = false;
};

}  // namespace bdgraph
