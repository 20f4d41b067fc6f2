#include "libbdgraph/operators/dependencies.hpp"

#include <cmath>

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/base/wide_real.hpp"
#include "libbdgraph/operators/relaxation.hpp"

namespace bdgraph {

Dependencies::Dependencies(const Run& run, const Adjacency& edges, std::vector<Range> windows)
    : edges_(edges),
      windows_(std::move(windows)),
      step_(run.whole.is_weighted() ? std::optional(relaxation_step(run)) : std::nullopt),
      paths_(run.graph.linked()),
      behind_(run.graph.linked()),
      distances_(step_ ? run.graph.linked() : 0, HUGE_VAL),
      waiting_(distances_.size()) {
  order_.reserve(run.graph.linked());
}

// Calls `visit` for each neighbour in the window to which a shortest path goes on.
template <bool kWeighted, class Function>
void Dependencies::for_next(const Edges& edges, Index from, Range window, Function visit) const {
  Index last = UINT32_MAX;
  for (const Index& to : within(edges.neighbours, window)) {
    if constexpr (kWeighted) {
      if (to != from && to != last && distances_[from] + edges.weight(to) == distances_[to]) visit(to);
    } else {
      if (!behind_.has(to) && to != last) visit(to);
    }
    last = to;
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
    for (const Range window : windows_) {
      edges_.for_each(near, [&](Index from, const Edges& edges) {
        for (const Index& to : within(edges.neighbours, window)) {
          const double through = distances_[from] + edges.weight(to);
          if ((through == distances_[from] && to != from) || through == HUGE_VAL)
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
    for (const Index vertex : level(number)) {
      behind_.add(vertex);
      if (wide::exponent(paths_[vertex]) > wide::kMostExponent)
        throw Error("two vertices have more than 2^500,000 shortest paths, which is beyond betweenness");
    }
    for (const Range window : windows_) {
      edges_.for_each(level(number), [&](Index from, const Edges& edges) {
        for_next<kWeighted>(edges, from, window, [&, paths = paths_[from]](Index to) {
          if (kWeighted ? --waiting_[to] == 0 : paths_[to] == 0) order_.push_back(to);
          paths_[to] = wide::add(paths_[to], paths);
        });
      });
    }
    starts_.push_back(order_.size());
  }
}

template <bool kWeighted>
void Dependencies::go_back(double unit, const Shared<uint64_t>& totals) {
  for (size_t number = starts_.size() - 3; number > 0; --number) {
    const std::span<const Index> vertices = level(number);
    sums_.assign(vertices.size(), 0);
    for (const Range window : windows_) {
      size_t place = 0;
      edges_.for_each(vertices, [&](Index from, const Edges& edges) {
        while (vertices[place] != from) ++place;
        double sum = sums_[place];
        for_next<kWeighted>(edges, from, window, [&, scale = wide::exponent(paths_[from])](Index to) {
          sum += wide::to_double(paths_[to], scale);
        });
        sums_[place] = sum;
      });
    }
    for (size_t place = 0; place < vertices.size(); ++place) {
      uint64_t& paths = paths_[vertices[place]];
      const int64_t scale = -wide::exponent(paths);
      const double fraction = wide::to_double(paths, scale);
      const double dependency = fraction * sums_[place];
      if (dependency != 0)
        add_shared<uint64_t>(totals[vertices[place]], static_cast<int64_t>(dependency * unit + 0.5));
      paths = wide::from_double((1 + dependency) / fraction, scale);
      behind_.remove(vertices[place]);
    }
  }
}

void Dependencies::add(Index source, double unit, const Shared<uint64_t>& totals) {
  if (step_) {
    find_distances(source);
    for (const Range window : windows_) {
      edges_.for_each(order_, [&](Index from, const Edges& edges) {
        for_next<true>(edges, from, window, [&](Index to) { ++waiting_[to]; });
      });
    }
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
