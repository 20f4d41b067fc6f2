#include "libbdgraph/operators/routes.hpp"

#include <cmath>
#include <map>

#include "libbdgraph/operators/adjacency.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

double distance_of(const AnyColumn& distances, Index vertex) {
  const Cell cell = distances.cell(vertex);
  if (const auto* hops = std::get_if<uint64_t>(&cell)) return static_cast<double>(*hops);
  return std::holds_alternative<double>(cell) ? std::get<double>(cell) : HUGE_VAL;
}

// Adds the way back from the route's last vertex to one that is nearer, or is the source. That is one edge,
// unless some weigh nothing.
void step_back(Run& run, const AnyColumn& distances, std::vector<Index>& route) {
  const double distance = distance_of(distances, route.back());
  const Adjacency in(run.graph, kIn, run.whole.is_weighted());
  std::map<Index, Index> later{{route.back(), route.back()}};
  std::optional<Index> found;
  for (std::deque<Index> waiting{route.back()}; !found; waiting.pop_front()) {
    in.for_each(std::array{waiting.at(0)}, [&](Index vertex, const Edges& edges) {
      for (const Index& before : edges.neighbours) {
        const double there = distance_of(distances, before);
        if (there + edges.weight(before) != distance || !later.emplace(before, vertex).second) continue;
        if (there < distance || before == run.source) return static_cast<void>(found = before);
        waiting.push_back(before);
      }
    });
  }
  const size_t known = route.size();
  for (Index vertex = *found; vertex != route[known - 1]; vertex = later[vertex]) route.push_back(vertex);
  std::reverse(route.begin() + known, route.end());
}

}  // namespace

void add_route(Run& run, AnyColumn& distances) {
  if (!run.target) return;
  std::vector<Index>& route = distances.route.emplace();
  const std::string ends = " from " + run.params.source + " to " + run.params.target;
  if (run.world.rank == 0 && distance_of(distances, *run.target) != HUGE_VAL) {
    for (route = {*run.target}; route.back() != run.source;) step_back(run, distances, route);
    std::ranges::reverse(route);
    distances.summary = "the route" + ends + " has " + counted(route.size() - 1, "edge");
    if (run.whole.is_weighted())
      append_number(distance_of(distances, *run.target), distances.summary += ", and weighs ");
  }
  route.resize(run.world.combined(route.size(), MPI_MAX));
  MPI_Bcast_c(route.data(), std::ssize(route), MPI_UINT32_T, 0, MPI_COMM_WORLD);
  if (!route.empty()) return;
  distances.summary = "no route";
  run.runtime.note("there is no route" + ends);
}

}  // namespace bdgraph
