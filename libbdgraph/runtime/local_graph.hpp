// A store as the ranks of a job share it out. Each part has a range of the vertices with about as many edges
// as the others, and deals its blocks to its ranks in turn. Vertices with no edges belong to nobody.
#pragma once

#include <memory>
#include <ranges>

#include "libbdgraph/runtime/world.hpp"
#include "libbdgraph/store/edge_reader.hpp"
#include "libbdgraph/store/scattered_rows.hpp"

namespace bdgraph {

struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool has(Index vertex) const { return vertex - begin < end - begin; }
  auto all() const { return std::views::iota(begin, end); }
  // One of so many even shares.
  Range share(uint64_t number, uint64_t shares) const {
    return {static_cast<Index>(begin + size() * number / shares),
            static_cast<Index>(begin + size() * (number + 1) / shares)};
  }
};

inline Range rows_of(const Block& block) { return {block.first, block.first + block.rows}; }

constexpr Direction opposite(Direction direction) { return direction == kOut ? kIn : kOut; }

// The part of an ascending list that is in a range.
inline std::span<const Index> within(std::span<const Index> list, Range range) {
  if (list.empty() || (range.has(list.front()) && range.has(list.back()))) return list;
  return {std::ranges::lower_bound(list, range.begin), std::ranges::lower_bound(list, range.end)};
}

// Cuts blocks into runs that cost about the same to sweep. Gives `runs` + 1 bounds.
std::vector<uint32_t> balanced_bounds(std::span<const Block> blocks, int runs);

// The same for the parts of a job, and the vertices that have edges. It keeps to a store's own parts if it
// can.
std::vector<uint32_t> part_bounds(const Store& store, int parts);

// A note if the store was partitioned for other numbers of nodes, or else nothing.
std::string note_on_parts(const Store& store, int nodes);

// Values that are read at random must be in memory. A sweep is repeated for so many pieces of them.
uint64_t band_count(uint64_t bytes, uint64_t budget);
// Of the lists of neighbours, as they are packed.
double edge_bytes(const Store& store, int directions);
// Of the weights in one direction.
uint64_t weight_bytes(const Store& store);
// Which share of the edges that a part reads its budget can cache, as in plan_memory(). It is not clamped.
double cached_share(const Store& store, uint64_t budget, int ranks, uint64_t state_bytes, int directions,
                    double share_read);

// A rank keeps a value for each of its vertices in one array, block after block.
struct OwnBlock {
  uint32_t index;
  const Block& block;
  size_t place;
};

class LocalGraph {
 public:
  // The budget is that of a part.
  LocalGraph(const World& job_world, const Store& job_store, uint64_t budget);

  Index linked() const { return store.summary().linked; }
  bool is_directed() const { return store.summary().directed != 0; }
  std::span<const Block> blocks() const { return store.linked_blocks(); }
  Range range_of(int part) const;
  int owner(uint32_t block) const { return owners_[block]; }

  const std::vector<OwnBlock>& own() const { return own_; }
  const std::vector<Visit>& own_visits() const { return own_visits_; }
  // This rank's share when a part goes through the blocks of all parts.
  std::vector<Visit> dealt_visits() const;
  // The same for work that only part 0 does.
  std::vector<Visit> first_parts_visits() const {
    return world.part == 0 ? dealt_visits() : std::vector<Visit>();
  }
  size_t own_vertices() const { return own_vertices_; }
  // For a block, or a vertex, of this rank's.
  const OwnBlock& own_block(uint32_t block) const { return own_[(block - own_[0].index) / world.locals()]; }
  size_t place(Index vertex) const {
    const OwnBlock& own = own_block(store.block_of(vertex));
    return own.place + (vertex - own.block.first);
  }

  // This rank's, when a part goes through all of a range.
  Range share_of(Range range) const { return range.share(world.local, world.locals()); }
  // One for an undirected graph.
  std::span<const Direction> directions() const {
    static constexpr std::array kBoth{kOut, kIn};
    return std::span(kBoth).first(is_directed() ? 2 : 1);
  }

  // Cuts a range into band_count() pieces.
  std::vector<Range> bands(Range range, size_t value_bytes) const;
  uint64_t budget() const { return budget_; }

  // Comes before reader(). It says what the part's vertex values take, in how many directions the part reads,
  // and which share of all edges. The rest of the budget caches edges.
  void plan_memory(uint64_t state_bytes, int directions, double share_read);
  void plan_memory(uint64_t state_bytes, int directions) {
    plan_memory(state_bytes, directions, 1.0 / world.parts());
  }
  // In the place of plan_memory(), for measurements.
  void keep_resident(double share) { cached_share_ = share; }
  double resident() const { return std::clamp(cached_share_, 0.0, 1.0); }
  EdgeReader& reader(Direction direction);

  // Calls visit(vertex, some of its neighbours, its rows, the number of their first edge there) for each of
  // an ascending list of vertices that has any, in that order. With `kWhole`, it gets all at once.
  template <bool kWhole = false, class Function>
  void for_edges(std::span<const Index> vertices, Direction direction, bool with_weights, Function visit) {
    EdgeReader& edges = reader(direction);
    std::vector<Visit> visits = visits_for(vertices);
    std::erase_if(visits, [&](Visit each) { return edges.takes_pages(each); });
    edges.start(visits, with_weights);
    for (const auto [block, rows] : visits) {
      const Index first_row = store.blocks()[block].first;
      const size_t scattered = std::ranges::lower_bound(vertices, first_row) - vertices.begin();
      scattered_rows_.for_each(vertices.first(scattered), direction, with_weights, visit);
      cursor_.open(edges.next());
      for (const Index vertex : vertices.subspan(scattered, rows)) {
        cursor_.for_neighbours(
            vertex - first_row,
            [&](std::span<const Index> neighbours, uint32_t first) {
              visit(vertex, neighbours, cursor_.rows(), first);
            },
            kWhole ? UINT32_MAX : RowCursor::kLongestPart);
      }
      vertices = vertices.subspan(scattered + rows);
    }
    scattered_rows_.for_each(vertices, direction, with_weights, visit);
  }
  std::vector<Visit> visits_for(std::span<const Index> vertices) const;

  const World& world;
  const Store& store;

 private:
  uint64_t budget_;
  std::vector<uint32_t> part_bounds_;
  std::vector<int> owners_;
  std::vector<OwnBlock> own_;
  std::vector<Visit> own_visits_;
  size_t own_vertices_ = 0;
  double cached_share_ = 0;
  std::unique_ptr<EdgeReader> readers_[2];
  RowCursor cursor_;
  ScatteredRows scattered_rows_{store};
};

// Calls visit(block, its rows in one direction, those in the other) for each. The second are empty in an
// undirected graph, or if only in-edges are wanted.
template <class Function>
void sweep(LocalGraph& graph, std::span<const Visit> visits, bool both_directions, Function visit,
           bool with_weights = false) {
  EdgeReader& in = graph.reader(kIn);
  EdgeReader* out = both_directions && graph.is_directed() ? &graph.reader(kOut) : nullptr;
  in.start(visits, with_weights);
  if (out != nullptr) out->start(visits, with_weights);
  for (const Visit& each : visits) visit(each.block, in.next(), out != nullptr ? out->next() : Rows());
}

// The values of an own block: in a rank's own array, or in the part's array for all vertices.
template <class T>
std::span<T> values_of(const OwnBlock& own, std::vector<T>& values) {
  return {&values[own.place], own.block.rows};
}

template <class T>
std::span<T> values_of(const OwnBlock& own, const Shared<T>& values) {
  return {&values[own.block.first], own.block.rows};
}

template <class T>
std::span<T> values_of(const OwnBlock& own, std::span<T> values) {
  return values.subspan(own.block.first, own.block.rows);
}

template <class T>
void copy_own(const LocalGraph& graph, std::vector<T>& from, const Shared<T>& to) {
  for (const OwnBlock& own : graph.own()) std::ranges::copy(values_of(own, from), values_of(own, to).begin());
}

// Over all ranks.
template <class T>
uint64_t count_changes(const LocalGraph& graph, std::vector<T>& values, const Shared<T>& old_values) {
  uint64_t changes = 0;
  for (const OwnBlock& own : graph.own()) {
    const T* old = values_of(own, old_values).data();
    for (const T& value : values_of(own, values)) changes += value != *old++ ? 1 : 0;
  }
  return graph.world.combined(changes, MPI_SUM);
}

// Calls visit(vertex, its in-neighbours, its out-neighbours) for each row of the blocks. An undirected graph
// has only the first.
template <class Function>
void for_each_row(LocalGraph& graph, std::span<const Visit> visits, Function visit) {
  RowCursor cursors[2];
  sweep(graph, visits, true, [&](uint32_t block, const Rows& in, const Rows& out) {
    cursors[0].open(in);
    cursors[1].open(out);
    for (uint32_t row = 0; row < in.count; ++row) {
      visit(graph.blocks()[block].first + row, cursors[0].neighbours(row), cursors[1].neighbours(row));
    }
  });
}

// For each of a rank's vertices.
std::vector<Ordinal> own_ordinals(const LocalGraph& graph);

}  // namespace bdgraph
