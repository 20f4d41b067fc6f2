#include "libbdgraph/operators/dependencies.hpp"

#include <cmath>

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/base/wide_real.hpp"
#include "libbdgraph/operators/relaxation.hpp"

namespace bdgraph {

Dependencies::Dependencies(const Run& run, const Adjacency& edges, std::vector<Range> bands)
    : edges_(edges),
      bands_(std::move(bands)),
      step_(run.whole.is_weighted() ? std::optional(relaxation_step(run)) : std::nullopt),
      paths_(run.graph.linked()),
      behind_(run.graph.linked()),
      distances_(step_ ? run.graph.linked() : 0, HUGE_VAL),
      waiting_(distances_.size()) {
  order_.reserve(run.graph.linked());
}

// Calls visit(a place in `vertices`, its neighbour) for each edge along which a shortest path goes on. What
// it needs of the vertices is copied first, or each band would go through all values to find it.
template <bool kWeighted, class Function>
void Dependencies::follow(std::span<const Index> vertices, Function visit) {
  own_distances_.clear();
  if constexpr (kWeighted) {
    for (const Index vertex : vertices) own_distances_.push_back(distances_[vertex]);
  }
  for (const Range band : bands_) {
    size_t place = 0;
    edges_.for_each(vertices, [&](Index from, const Edges& edges) {
      while (vertices[place] != from) ++place;
      Index last = UINT32_MAX;
      for (const Index& to : within(edges.neighbours, band)) {
        const bool goes_on = kWeighted
                                 ? to != from && own_distances_[place] + edges.weight(to) == distances_[to]
                                 : !behind_.has(to);
        if (goes_on && to != last) visit(place, to);
        last = to;
      }
    });
  }
}

// Leaves the vertices that it has reached in `order_`, ascending.
void Dependencies::find_distances(Index source) {
  distances_[source] = 0;
  order_.assign(1, source);
  for (std::vector<Index> waiting{source}, near; !waiting.empty(); near.clear(), make_set(waiting)) {
    double closest = HUGE_VAL;
    for (const Index vertex : waiting) closest = std::min(closest, distances_[vertex]);
    std::erase_if(waiting, [&](Index vertex) {
      return distances_[vertex] <= closest + *step_ && (near.push_back(vertex), true);
    });
    own_distances_.clear();
    for (const Index vertex : near) own_distances_.push_back(distances_[vertex]);
    for (const Range band : bands_) {
      size_t place = 0;
      edges_.for_each(near, [&](Index from, const Edges& edges) {
        while (near[place] != from) ++place;
        for (const Index& to : within(edges.neighbours, band)) {
          const double through = own_distances_[place] + edges.weight(to);
          if ((through == own_distances_[place] && to != from) || through == HUGE_VAL)
            throw Error(
                "betweenness needs weights above zero, and none so small or large that a sum loses it; see "
                "--min-weight");
          if (through >= distances_[to]) continue;
          if (std::exchange(distances_[to], through) == HUGE_VAL) order_.push_back(to);
          waiting.push_back(to);
        }
      });
    }
  }
  sort(order_);
}

// With weights, a vertex's level is the most edges that any of its shortest paths has.
template <bool kWeighted>
void Dependencies::count_paths(Index source) {
  order_.assign(1, source);
  starts_ = {0, 1};
  paths_[source] = wide::kOne;
  for (size_t number = 0; !level(number).empty(); ++number) {
    sort(level(number));
    own_paths_.clear();
    for (const Index vertex : level(number)) {
      behind_.add(vertex);
      own_paths_.push_back(paths_[vertex]);
      if (wide::exponent(paths_[vertex]) > wide::kMostExponent)
        throw Error("two vertices have more than 2^500,000 shortest paths, which is beyond betweenness");
    }
    follow<kWeighted>(level(number), [&](size_t place, Index to) {
      if (kWeighted ? --waiting_[to] == 0 : paths_[to] == 0) order_.push_back(to);
      paths_[to] = wide::add(paths_[to], own_paths_[place]);
    });
    starts_.push_back(order_.size());
  }
}

template <bool kWeighted>
void Dependencies::go_back(double unit, const Shared<uint64_t>& totals) {
  for (size_t number = starts_.size() - 3; number > 0; --number) {
    const std::span<const Index> vertices = level(number);
    sums_.assign(vertices.size(), 0);
    own_paths_.clear();
    for (const Index vertex : vertices) own_paths_.push_back(paths_[vertex]);
    follow<kWeighted>(vertices, [&](size_t place, Index to) {
      sums_[place] += wide::to_double(paths_[to], wide::exponent(own_paths_[place]));
    });
    for (size_t place = 0; place < vertices.size(); ++place) {
      uint64_t& paths = paths_[vertices[place]];
      const int64_t scale = -wide::exponent(paths);
      const double fraction = wide::to_double(paths, scale);
      const double dependency = fraction * sums_[place];
      if (dependency != 0) add_shared<uint64_t>(totals[vertices[place]], nearest(dependency * unit));
      paths = wide::from_double((1 + dependency) / fraction, scale);
      behind_.remove(vertices[place]);
    }
  }
}

void Dependencies::add(Index source, double unit, const Shared<uint64_t>& totals) {
  if (step_) {
    find_distances(source);
    follow<true>(order_, [&](size_t, Index to) { ++waiting_[to]; });
  }
  step_ ? count_paths<true>(source) : count_paths<false>(source);
  step_ ? go_back<true>(unit, totals) : go_back<false>(unit, totals);
  behind_.remove(source);
  if (order_.size() > paths_.size() / 16) {
    std::ranges::fill(paths_, 0);
    std::ranges::fill(distances_, HUGE_VAL);
    return;
  }
  for (const Index vertex : order_) {
    paths_[vertex] = 0;
    if (step_) distances_[vertex] = HUGE_VAL;
  }
}

}  // namespace bdgraph
