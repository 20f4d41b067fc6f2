// Shortest paths from one source. Each round relaxes the edges of those waiting vertices that are nearly the
// closest. A part keeps the best distance that it has seen for every vertex, and tells the owner of each
// gain.
//
// Distances are kept as the bits of doubles, which sort as the doubles do since none is negative.
#include <limits>

#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

constexpr auto kInfinity = std::bit_cast<uint64_t>(std::numeric_limits<double>::infinity());

double real(uint64_t bits) { return std::bit_cast<double>(bits); }

void make_set(std::vector<Index>& vertices) {
  sort(vertices);
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
}

class Paths {
 public:
  explicit Paths(Job& job)
      : job_(job), graph_(job.graph), distances_(job.world, graph_.linked(), kInfinity) {}

  const Shared<uint64_t>& distances() const { return distances_; }

  // Returns the number of rounds.
  uint64_t run() {
    uint64_t round = start();
    // Wider steps relax edges more than once, and narrower ones take more rounds and so more reading.
    const Summary& summary = job_.store.summary();
    const double entries =
        static_cast<double>(std::max<uint64_t>(summary.edges, 1)) * (graph_.is_directed() ? 1 : 2);
    const double step = 16 * (summary.weight_sum / entries) * (graph_.linked() / entries);
    job_.end_setup();
    for (;; ++round) {
      uint64_t closest = kInfinity;
      for (const Index vertex : waiting_) closest = std::min(closest, load_shared(distances_[vertex]));
      closest = job_.world.combined(closest, MPI_MIN);
      if (closest == kInfinity) return round;
      job_.checkpoints.save_if_due({round}, graph_, distances_);

      std::vector<Index> near;
      std::erase_if(waiting_, [&](Index vertex) {
        const bool is_near = real(load_shared(distances_[vertex])) <= real(closest) + step;
        if (is_near) near.push_back(vertex);
        return is_near;
      });
      tell_owners(relax(near));
      job_.end_superstep("round " + std::to_string(round + 1), "distance " + rounded(real(closest)));
    }
  }

 private:
  // A resumed job relaxes all that it had reached once more.
  uint64_t start() {
    const Index source = job_.source.value();
    const Milestone at = job_.checkpoints.restore(graph_, distances_).value_or(Milestone{});
    for (const OwnBlock& own : graph_.own()) {
      const Range range{own.block.first, own.block.first + own.block.rows};
      if (range.has(source)) distances_[source] = 0;
      for (Index vertex = range.begin; vertex < range.end; ++vertex) {
        if (distances_[vertex] != kInfinity) waiting_.push_back(vertex);
      }
    }
    return at.superstep;
  }

  // Returns the vertices that came closer, ascending.
  std::vector<Index> relax(std::span<const Index> near) {
    std::vector<Index> closer;
    size_t most = kMiB;
    for (const Range window : graph_.windows({0, graph_.linked()}, sizeof(uint64_t))) {
      graph_.for_out_edges(
          near, true, [&](Index from, std::span<const Index> all, const Rows& rows, uint32_t first_edge) {
            const double distance = real(load_shared(distances_[from]));
            for (const Index& to : within(all, window)) {
              const double through = distance + rows.weight(first_edge + (&to - all.data()));
              if (lower_shared(distances_[to], std::bit_cast<uint64_t>(through))) closer.push_back(to);
            }
            if (closer.size() < most) return;
            make_set(closer);
            most = std::max(most, 2 * closer.size());
          });
    }
    make_set(closer);
    return closer;
  }

  void tell_owners(const std::vector<Index>& closer) {
    struct [[gnu::packed]] Gain {
      Index vertex;
      uint64_t distance;
    };
    const auto owner = [&](Index vertex) { return graph_.owner(job_.store.block_of(vertex)); };
    std::vector<uint64_t> counts(job_.world.size);
    for (const Index vertex : closer) ++counts[owner(vertex)];
    std::vector<uint64_t> places{0};
    for (const uint64_t count : counts) places.push_back(places.back() + count);
    std::vector<Gain> out(closer.size());
    for (const Index vertex : closer)
      out[places[owner(vertex)]++] = {vertex, load_shared(distances_[vertex])};

    std::vector<Gain> in;
    Exchange(counts).run(out, in);
    for (const Gain gain : in) {
      uint64_t& distance = distances_[gain.vertex];
      lower_shared(distance, gain.distance);
      if (load_shared(distance) == gain.distance) waiting_.push_back(gain.vertex);
    }
    make_set(waiting_);
  }

  Job& job_;
  Graph& graph_;
  Shared<uint64_t> distances_;
  std::vector<Index>
      waiting_;  // Own vertices whose edges are not relaxed at their present distance, ascending.
};

}  // namespace

void sssp(Job& job) {
  Graph& graph = job.graph;
  uint64_t weight_bytes = 0;
  for (const Block& block : graph.blocks()) weight_bytes += block.weights.bytes;
  graph.plan_memory(2 * sizeof(uint64_t) * graph.linked() + weight_bytes / job.world.parts(), 1);
  Paths paths(job);
  const uint64_t rounds = paths.run();
  gather_at_first_part(graph, paths.distances(), sizeof(uint64_t));

  uint64_t reached = 0;
  job.write([&](Index vertex, Ordinal, std::string& out) {
    const uint64_t distance = vertex < graph.linked() ? paths.distances()[vertex]
                              : vertex == job.source  ? 0
                                                      : kInfinity;
    reached += distance != kInfinity ? 1 : 0;
    distance == kInfinity ? static_cast<void>(out += "infinity") : append_number(real(distance), out);
  });
  job.conclude("reached " + counted(job.world.combined(reached, MPI_SUM), "vertex", "vertices") + " in " +
               counted(rounds, "round") + (job.store.summary().weighted != 0 ? "" : "; every weight is 1"));
}

}  // namespace bdgraph
