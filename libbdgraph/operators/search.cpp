//   push          Each vertex of the frontier goes through its out-neighbours.
//   pull          Each vertex that is not reached looks for a parent, and stops at the first.
//   edge          One loop over the out-edges of each block that has any of the frontier.
//   reverse-edge  One loop over the in-edges of each block that has any vertex that is not reached.
//
// The last two read more, but have no branch that depends on the graph. Only a bitmap is used at random.
#include "libbdgraph/operators/search.hpp"

#include "libbdgraph/base/sort.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// A search that goes on for longer is probably through a mesh or a road map.
constexpr uint32_t kManyLevels = 32;

}  // namespace

std::vector<uint32_t> first_depths(const LocalGraph& graph, Index source) {
  std::vector<uint32_t> depths(graph.own_vertices(), kUnreached);
  if (source < graph.linked() && graph.owner(graph.store.block_of(source)) == graph.world.rank)
    depths[graph.place(source)] = 0;
  return depths;
}

Level search(Run& run, std::vector<uint32_t>& depths, Direction along, uint32_t first_level,
             const std::function<bool(const Level&)>& goes_on) {
  const auto choose_variant = run.runtime.planner->level_chooser(run.graph, run.params);
  Search search(run.graph, depths, first_level, along);
  run.end_setup();
  while (search.level().frontier > 0 && goes_on(search.level())) {
    const Level level = search.level();
    const BfsVariant variant = choose_variant(level);
    search.advance(variant);
    run.end_superstep("level " + std::to_string(level.number) + " by " + name_of(variant),
                      counted(level.frontier, "vertex", "vertices"));
  }
  return search.level();
}

Search::Search(LocalGraph& graph, std::vector<uint32_t>& depths, uint32_t level, Direction along)
    : graph_(graph),
      along_(along),
      against_(opposite(along)),
      depths_(depths),
      reached_(graph.world, graph.linked()),
      level_{level},
      unreached_(graph.blocks().size()) {
  for (const Block& block : graph.blocks())
    level_.unreached_edges += block.edges[graph.store.stored(against_)];
  for (const OwnBlock& own : graph.own()) {
    unreached_[own.index] = own.block.rows;
    for (uint32_t row = 0; row < own.block.rows; ++row) {
      if (depths[own.place + row] != kUnreached) frontier_.push_back(own.block.first + row);
    }
  }
  reached_.add_own(frontier_);
  end_level(true);
}

void Search::advance(BfsVariant variant) {
  {
    const marks::Region region(kBfsNames[static_cast<size_t>(variant)]);
    if (variant == BfsVariant::kPush) push();
    if (variant == BfsVariant::kEdge) push_by_edge();
    if (variant == BfsVariant::kPull) look_for_parents(&Search::pull);
    if (variant == BfsVariant::kReverseEdge) look_for_parents(&Search::pull_by_edge);
  }
  ++level_.number;
  end_level(variant == BfsVariant::kPull || variant == BfsVariant::kReverseEdge);
}

void Search::end_level(bool knows_frontier) {
  const std::span<const Index> found = reached_.end_level();
  level_.frontier = found.size();
  level_.discovered += found.size();
  if (found.empty()) return;
  constexpr size_t kThinFrontier = 1 << 16;
  is_thin_ = level_.number >= kManyLevels && found.size() <= kThinFrontier;
  if (is_thin_) {
    sorted_.assign(found.begin(), found.end());
    sort(sorted_);
    if (!knows_frontier) take_own(sorted_);
  } else if (!knows_frontier) {
    take_own(found);
    sort(frontier_);
  }
  std::array<uint64_t, 2> edges = set_depths();
  graph_.world.combine(edges, MPI_SUM);
  level_.frontier_edges = edges[along_];
  level_.unreached_edges -= std::min(level_.unreached_edges, edges[against_]);
}

void Search::take_own(std::span<const Index> found) {
  frontier_.resize(found.size() / graph_.world.size + 1);
  size_t count = 0;
  for (const Index vertex : found) {
    if (count == frontier_.size()) frontier_.resize(count + count / 4 + 1);
    frontier_[count] = vertex;
    count += graph_.owner(graph_.store.block_of(vertex)) == graph_.world.rank ? 1 : 0;
  }
  frontier_.resize(count);
}

// Blocks are dealt in turn, so along a thin frontier the ranks would keep taking the bitmap's cache lines
// from each other. Each takes one stretch of it instead.
std::span<const Index> Search::share_to_push() const {
  if (!is_thin_) return frontier_;
  const World& world = graph_.world;
  const std::span of_part = within(sorted_, graph_.range_of(world.part));
  const Range share = Range{0, static_cast<Index>(of_part.size())}.share(world.local, world.locals());
  return of_part.subspan(share.begin, share.size());
}

// Returns about how many edges this rank's share of the frontier has in each direction; the rows of a block
// have much the same number.
std::array<uint64_t, 2> Search::set_depths() {
  const uint32_t level = level_.number;
  std::array<uint64_t, 2> edges{};
  std::span<const Index> rest = frontier_;
  size_t kept = 0;
  for (const auto [block, rows] : graph_.visits_for(frontier_)) {
    const OwnBlock& own = graph_.own_block(block);
    for (const Index vertex : rest.first(rows)) {
      uint32_t& depth = depths_[own.place + (vertex - own.block.first)];
      // A resumed job finds the earlier levels here too.
      if (depth = std::min(depth, level); depth == level) frontier_[kept++] = vertex;
    }
    rest = rest.subspan(rows);
    unreached_[block] -= rows;
    for (const Direction d : {kOut, kIn})
      edges[d] += uint64_t{rows} * own.block.edges[graph_.store.stored(d)] / own.block.rows;
  }
  frontier_.resize(kept);
  return edges;
}

void Search::push() {
  const uint64_t spare = graph_.budget() / 16 / graph_.world.locals();
  if (!cache_ && level_.number >= kManyLevels && RowCache::table_bytes(graph_.store) <= spare)
    cache_.emplace(graph_.store, std::clamp(spare, kMiB, 16 * kMiB));
  const auto reach = [&](std::span<const Index> neighbours) {
    for (const Index neighbour : neighbours) reached_.add(neighbour);
  };
  if (cache_) cache_->for_each(share_to_push(), missed_, reach);
  graph_.for_edges(cache_ ? missed_ : share_to_push(), along_, false,
                   [&](Index vertex, std::span<const Index> neighbours, const Rows& rows, uint32_t) {
                     reach(neighbours);
                     if (cache_) cache_->offer(vertex, rows);
                   });
}

void Search::push_by_edge() {
  std::vector<Visit> visits = graph_.visits_for(frontier_);
  for (Visit& visit : visits) visit = {visit.block};
  EdgeReader& reader = graph_.reader(along_);
  reader.start(visits);
  auto next = frontier_.begin();
  for (const Visit& visit : visits) {
    const Block& block = graph_.blocks()[visit.block];
    flags_.assign(block.rows, 0);
    for (; next != frontier_.end() && *next < block.first + block.rows; ++next)
      flags_[*next - block.first] = 1;
    const uint8_t* in_frontier = flags_.data();
    const Reached::View seen = reached_.view();
    for_each_strip(reader.next(), [&](std::span<const uint32_t> from, std::span<const Index> to) {
      Index fresh[kStrip];
      size_t count = 0;
      for (size_t i = 0; i < to.size(); ++i) {
        fresh[count] = to[i];
        count += in_frontier[from[i]] & (seen.has(to[i]) ? 0 : 1);
      }
      for (const Index vertex : std::span(fresh, count)) reached_.add(vertex);
    });
  }
}

// A reached neighbour of a vertex that is not reached can only be in the frontier.
template <class Function>
void Search::look_for_parents(Function in_block) {
  const bool reads_all = in_block == &Search::pull_by_edge;
  std::vector<Visit> visits;
  for (const OwnBlock& own : graph_.own()) {
    if (unreached_[own.index] > 0 && own.block.edges[graph_.store.stored(against_)] > 0)
      visits.push_back({own.index, reads_all ? own.block.rows : unreached_[own.index]});
  }
  frontier_.clear();
  EdgeReader& reader = graph_.reader(against_);
  reader.start(visits);
  for (const Visit& visit : visits) (this->*in_block)(graph_.blocks()[visit.block].first, reader.next());
  graph_.world.sync();
  reached_.add_own(frontier_);
}

void Search::pull(Index first, const Rows& rows) {
  const Reached::View seen = reached_.view();
  const auto has_parent = [&](EdgeRange rest) {
    while (rest.size() > 0) {
      const uint32_t end = std::min(rest.end, (rest.begin / kChunk + 1) * kChunk);
      for (const Index neighbour : cursor_.neighbours({std::exchange(rest.begin, end), end})) {
        if (seen.has(neighbour)) return true;
      }
    }
    return false;
  };
  cursor_.open(rows);
  seen.for_each_absent(first, first + rows.count, [&](Index vertex) {
    if (has_parent(cursor_.edges(vertex - first))) frontier_.push_back(vertex);
  });
}

void Search::pull_by_edge(Index first, const Rows& rows) {
  const Reached::View seen = reached_.view();
  // A row has a parent if a running count of the parents is higher at its end than at its start.
  const std::vector<uint32_t> ends = rows.ends.all();
  Index sources[kStrip];
  uint32_t counts[kStrip + 1];
  uint32_t count = 0;
  uint32_t before_row = 0;
  size_t found = frontier_.size();
  frontier_.resize(found + rows.count);
  for (uint32_t begin = 0, row = 0; begin < rows.edges(); begin += kStrip) {
    const uint32_t size = std::min(kStrip, rows.edges() - begin);
    rows.neighbours.unpack(begin / kChunk, units_for(begin + size, kChunk), sources);
    counts[0] = count;
    for (size_t i = 0; i < size; ++i) counts[i + 1] = count += seen.has(sources[i]) ? 1 : 0;
    for (; row < rows.count && ends[row] <= begin + size; ++row) {
      const uint32_t after_row = counts[ends[row] - begin];
      frontier_[found] = first + row;
      found += int{after_row != std::exchange(before_row, after_row)} & int{!seen.has(first + row)};
    }
  }
  frontier_.resize(found);
}

}  // namespace bdgraph
