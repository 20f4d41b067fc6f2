#include "libbdgraph/operators/relaxation.hpp"

#include "libbdgraph/base/sort.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

double real(uint64_t bits) { return std::bit_cast<double>(bits); }

class Paths {
 public:
  Paths(Run& run, const Shared<uint64_t>& distances) : run_(run), graph_(run.graph), distances_(distances) {}

  // Returns the number of rounds.
  uint64_t run() {
    uint64_t round = start();
    const double step = relaxation_step(run_);
    run_.end_setup();
    for (;; ++round) {
      uint64_t closest = kInfinity;
      for (const Index vertex : waiting_) closest = std::min(closest, load_shared(distances_[vertex]));
      closest = run_.world.combined(closest, MPI_MIN);
      if (closest == kInfinity || is_past_target(closest)) return round;
      run_.checkpoints.save_if_due({round}, graph_, distances_);

      std::vector<Index> near;
      std::erase_if(waiting_, [&](Index vertex) {
        const bool is_near = real(load_shared(distances_[vertex])) <= real(closest) + step;
        if (is_near) near.push_back(vertex);
        return is_near;
      });
      tell_owners(relax(near));
      run_.end_superstep("round " + std::to_string(round + 1), "distance " + rounded(real(closest)));
    }
  }

 private:
  bool is_past_target(uint64_t distance) const {
    if (!run_.target) return false;
    return *run_.target >= graph_.linked() ||
           distance > run_.world.combined(load_shared(distances_[*run_.target]), MPI_MIN);
  }

  // A resumed job relaxes all that it had reached once more.
  uint64_t start() {
    const Index source = run_.source.value();
    const Milestone at = run_.checkpoints.restore(graph_, distances_).value_or(Milestone{});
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
    for (const Range band : graph_.bands({0, graph_.linked()}, sizeof(uint64_t))) {
      graph_.for_edges(near, kOut, run_.whole.is_weighted(),
                       [&](Index from, std::span<const Index> all, const Rows& rows, uint32_t first_edge) {
                         const double distance = real(load_shared(distances_[from]));
                         for (const Index& to : within(all, band)) {
                           const double through = distance + rows.weight(first_edge + (&to - all.data()));
                           if (lower_shared(distances_[to], std::bit_cast<uint64_t>(through)))
                             closer.push_back(to);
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
    const auto owner = [&](Index vertex) { return graph_.owner(run_.store.block_of(vertex)); };
    std::vector<uint64_t> counts(run_.world.size);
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

  Run& run_;
  LocalGraph& graph_;
  const Shared<uint64_t>& distances_;
  // Own vertices whose edges are not relaxed at their present distance, ascending.
  std::vector<Index> waiting_;
};

}  // namespace

double relaxation_step(const Run& run) {
  const Summary& summary = run.store.summary();
  const double entries =
      static_cast<double>(std::max<uint64_t>(summary.edges, 1)) * (run.graph.is_directed() ? 1 : 2);
  return 16 * (run.whole.is_weighted() ? summary.weight_sum / entries : 1) * (run.graph.linked() / entries);
}

uint64_t relax_edges(Run& run, const Shared<uint64_t>& distances) {
  const uint64_t weights = run.whole.is_weighted() ? weight_bytes(run.store) / run.world.parts() : 0;
  run.graph.plan_memory(2 * sizeof(uint64_t) * run.graph.linked() + weights, 1);
  const uint64_t rounds = Paths(run, distances).run();
  run.world.sync();
  return rounds;
}

}  // namespace bdgraph
