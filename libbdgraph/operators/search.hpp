// Breadth-first search, a level at a time. All variants leave the same state, so each level may take any.
#pragma once

#include "libbdgraph/operators/reached.hpp"
#include "libbdgraph/runtime/run.hpp"
#include "libbdgraph/store/row_cache.hpp"

namespace bdgraph {

inline constexpr uint32_t kUnreached = UINT32_MAX;

// For this rank's vertices.
std::vector<uint32_t> first_depths(const LocalGraph& graph, Index source);

// What a part needs for its depths and its Search.
inline uint64_t search_bytes(const LocalGraph& graph) {
  return sizeof(Index) * (uint64_t{graph.linked()} + 2 * uint64_t{graph.range_of(graph.world.part).size()});
}

// Takes a superstep for each level, by the variant that the planner picks, as long as `goes_on` agrees.
// Returns the level that it did not search from. Collective.
Level search(Run& run, std::vector<uint32_t>& depths, Direction along, uint32_t first_level,
             const std::function<bool(const Level&)>& goes_on);

// Its calls are collective, and all ranks must take the same variant.
class Search {
 public:
  // From a level up to which the depths are set.
  Search(LocalGraph& graph, std::vector<uint32_t>& depths, uint32_t level, Direction along = kOut);

  // The search is over when its frontier is empty.
  const Level& level() const { return level_; }
  void advance(BfsVariant variant);

 private:
  void end_level(bool knows_frontier);
  std::array<uint64_t, 2> set_depths();
  void take_own(std::span<const Index> found);
  std::span<const Index> share_to_push() const;
  void push();
  void push_by_edge();
  template <class Function>
  void look_for_parents(Function in_block);
  void pull(Index first, const Rows& rows);
  void pull_by_edge(Index first, const Rows& rows);

  LocalGraph& graph_;
  const Direction along_;
  const Direction against_;
  std::vector<uint32_t>& depths_;
  Reached reached_;
  Level level_;
  std::vector<uint32_t> unreached_;  // By block, for this rank's.
  std::vector<Index> frontier_;      // This rank's share, ascending.
  bool is_thin_ = false;
  std::vector<Index> sorted_;  // If so, the whole frontier.
  RowCursor cursor_;
  std::optional<RowCache> cache_;  // Once the search has proved to be a long one.
  std::vector<Index> missed_;
  std::vector<uint8_t> flags_;  // By row of a block.
};

}  // namespace bdgraph
