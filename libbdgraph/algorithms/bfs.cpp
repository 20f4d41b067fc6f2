// Breadth-first search, a level at a time. A level either pushes from the frontier, or has each vertex that
// is not yet reached look for a parent, whichever reads fewer edges. Only a bitmap is used at random.
#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

constexpr uint32_t kUnreached = UINT32_MAX;

// The vertices that are reached, as a bitmap and in the order of their levels. Each part has all of them.
class Reached {
 public:
  Reached(const World& world, Index vertices)
      : world_(world), bits_(world, units_for(vertices, 64) + kLengthAhead, 0), queue_(world, vertices) {}

  bool has(Index vertex) const { return (load_shared(word(vertex)) >> vertex % 64 & 1) != 0; }

  void add(Index vertex) {
    if (has(vertex)) return;
    const uint64_t bit = uint64_t{1} << vertex % 64;
    if ((__atomic_fetch_or(&word(vertex), bit, __ATOMIC_RELAXED) & bit) != 0) return;
    added_.push_back(vertex);
    if (added_.size() == kMostHeld) flush();
  }

  // Gives what all ranks have added since the last call. No rank may add more until all have returned.
  std::span<const Index> end_level() {
    flush();
    world_.sync();
    if (world_.parts() > 1) {
      if (world_.is_leader()) tell_other_parts();
      world_.sync();
    }
    const uint64_t begin = std::exchange(level_end_, length());
    return {&queue_[begin], level_end_ - begin};
  }

 private:
  // The queue's length has a cache line of its own, before the bitmap.
  static constexpr size_t kLengthAhead = 8;
  static constexpr size_t kMostHeld = size_t{1} << 16;

  uint64_t& word(Index vertex) const { return bits_[kLengthAhead + vertex / 64]; }
  uint64_t& length() const { return bits_[0]; }

  void flush() {
    std::ranges::copy(added_, &queue_[__atomic_fetch_add(&length(), added_.size(), __ATOMIC_RELAXED)]);
    added_.clear();
  }

  // In rounds, so that the buffer stays small.
  void tell_other_parts() {
    const uint64_t mine = length() - level_end_;
    std::vector<uint64_t> totals(world_.parts());
    MPI_Allgather(&mine, 1, MPI_UINT64_T, totals.data(), 1, MPI_UINT64_T, world_.leaders);
    const uint64_t step = std::max<uint64_t>(kMiB / world_.parts(), kPage);
    for (uint64_t done = 0; done < *std::ranges::max_element(totals); done += step) {
      std::vector<int> counts;
      std::vector<int> starts{0};
      for (const uint64_t total : totals) {
        counts.push_back(static_cast<int>(std::min(step, total - std::min(total, done))));
        starts.push_back(starts.back() + counts.back());
      }
      for (int part = 0; part < world_.parts(); ++part) {
        const size_t told = part != world_.part ? counts[world_.part] : 0;
        marks::messages(world_.members[part][0], told, told * sizeof(Index));
      }
      std::vector<Index> theirs(starts.back());
      MPI_Allgatherv(&queue_[level_end_ + std::min(mine, done)], counts[world_.part], MPI_UINT32_T,
                     theirs.data(), counts.data(), starts.data(), MPI_UINT32_T, world_.leaders);
      for (const Index vertex : theirs) add(vertex);
    }
    flush();
  }

  const World& world_;
  Shared<uint64_t> bits_;
  Shared<Index> queue_;
  std::vector<Index> added_;
  uint64_t level_end_ = 0;
};

class Search {
 public:
  Search(Job& job, std::vector<uint32_t>& depths)
      : job_(job),
        graph_(job.graph),
        depths_(depths),
        reached_(job.world, graph_.linked()),
        unreached_(graph_.blocks().size()) {
    for (const OwnBlock& own : graph_.own()) unreached_[own.index] = own.block.rows;
    for (const Block& block : graph_.blocks()) edges_left_ += block.edges[job.store.stored(kIn)];
  }

  // From a level whose depths are set. Returns the number of levels, and of vertices reached.
  std::pair<uint32_t, uint64_t> run(uint32_t level) {
    for (const OwnBlock& own : graph_.own()) {
      for (uint32_t row = 0; row < own.block.rows; ++row) {
        if (depths_[own.place + row] != kUnreached) reached_.add(own.block.first + row);
      }
    }
    job_.end_setup();
    for (uint64_t total = 0;; ++level) {
      const std::span<const Index> found = reached_.end_level();
      if (found.empty()) return {level, total};
      total += found.size();
      std::array<uint64_t, 2> edges = record(found, level);
      job_.world.combine(edges, MPI_SUM);
      job_.checkpoints.save_if_due({level}, graph_, depths_);
      edges_left_ -= std::min(edges_left_, edges[kIn]);

      // Most rows find a parent among their first few neighbours, who have the highest degrees.
      constexpr uint64_t kEdgesForOneRead = 12;
      const std::string& variant = job_.options.variant;
      const bool pulls = variant == "auto"
                             ? edges[kOut] > edges_left_ / kEdgesForOneRead + (graph_.linked() - total)
                             : variant == "pull";
      pulls ? pull() : push();
      job_.end_superstep("level " + std::to_string(level),
                         counted(found.size(), "vertex", "vertices") + (pulls ? ", pull" : ", push"));
    }
  }

 private:
  // Sets the depths of this rank's share of a level, and makes it the frontier. Returns about how many edges
  // it has in each direction; the rows of a block have much the same number.
  std::array<uint64_t, 2> record(std::span<const Index> found, uint32_t level) {
    frontier_.clear();
    for (const Index vertex : found) {
      if (graph_.owner(job_.store.block_of(vertex)) == job_.world.rank) frontier_.push_back(vertex);
    }
    sort(frontier_);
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
        edges[d] += uint64_t{rows} * own.block.edges[job_.store.stored(d)] / own.block.rows;
    }
    frontier_.resize(kept);
    return edges;
  }

  void push() {
    graph_.for_out_edges(frontier_, false,
                         [&](Index, std::span<const Index> neighbours, const Rows&, uint32_t) {
                           for (const Index neighbour : neighbours) reached_.add(neighbour);
                         });
  }

  // A reached neighbour of a vertex that is not reached can only be in the frontier.
  void pull() {
    std::vector<Visit> visits;
    for (const OwnBlock& own : graph_.own()) {
      if (unreached_[own.index] > 0) visits.push_back({own.index, unreached_[own.index]});
    }
    frontier_.clear();
    RowCursor cursor;
    sweep(graph_, visits, false, [&](uint32_t block, const Rows& rows, const Rows&) {
      const Index first = graph_.blocks()[block].first;
      cursor.open(rows);
      for (uint32_t row = 0; row < rows.count; ++row) {
        if (!reached_.has(first + row) && has_parent(cursor, cursor.edges(row)))
          frontier_.push_back(first + row);
      }
    });
    job_.world.sync();
    for (const Index vertex : frontier_) reached_.add(vertex);
  }

  bool has_parent(RowCursor& cursor, EdgeRange rest) const {
    while (rest.size() > 0) {
      const uint32_t end = std::min(rest.end, (rest.begin / kChunk + 1) * kChunk);
      for (const Index neighbour : cursor.neighbours({std::exchange(rest.begin, end), end})) {
        if (reached_.has(neighbour)) return true;
      }
    }
    return false;
  }

  Job& job_;
  Graph& graph_;
  std::vector<uint32_t>& depths_;
  Reached reached_;
  std::vector<uint32_t> unreached_;  // By block, for this rank's.
  std::vector<Index> frontier_;      // This rank's share, ascending.
  uint64_t edges_left_ = 0;
};

}  // namespace

void bfs(Job& job) {
  Graph& graph = job.graph;
  const Index source = job.source.value();
  graph.plan_memory(
      sizeof(Index) * (uint64_t{graph.linked()} + 2 * uint64_t{graph.range_of(job.world.part).size()}), 2);
  std::vector<uint32_t> depths(graph.own_vertices(), kUnreached);
  if (source < graph.linked() && graph.owner(job.store.block_of(source)) == job.world.rank)
    depths[graph.place(source)] = 0;
  const uint64_t level = job.checkpoints.restore(graph, depths).value_or(Milestone{}).superstep;
  const auto [levels, reached] = Search(job, depths).run(level);

  job.write(std::move(depths), [&](const uint32_t* own, Index vertex, Ordinal, std::string& out) {
    const uint32_t depth = own != nullptr ? *own : vertex == source ? 0 : kUnreached;
    depth == kUnreached ? static_cast<void>(out += "9223372036854775807") : append_number(depth, out);
  });
  job.conclude("reached " + counted(std::max<uint64_t>(reached, 1), "vertex", "vertices") + " in " +
               counted(std::max(levels, 1U), "level"));
}

}  // namespace bdgraph
