// Gives each vertex the values of all its neighbours at once, for functions that cannot take them one by one.
#pragma once

#include "libbdgraph/runtime/local_graph.hpp"

namespace bdgraph {

// Sets each own vertex's result to `choose(the values of its in- and out-neighbours)`, which it may reorder.
// A vertex with none keeps its result. When the values do not fit memory, many rows are collected, so that
// each band of values is brought in seldom.
template <class T, class Function>
void map_neighbourhoods(LocalGraph& graph, const Shared<T>& values, std::vector<T>& results,
                        Function choose) {
  const std::vector<Range> bands = graph.bands({0, graph.linked()}, sizeof(T));
  const size_t capacity = bands.size() == 1 ? kPage : graph.budget() / 32 / graph.world.locals();
  std::vector<Index> neighbours;
  std::vector<size_t> ends;
  std::vector<T> seen;
  T* result = results.data();
  const auto flush = [&] {
    seen.resize(neighbours.size());
    for (const Range band : bands) {
      for (size_t i = 0; i < seen.size(); ++i) {
        if (band.has(neighbours[i])) seen[i] = values[neighbours[i]];
      }
    }
    size_t begin = 0;
    for (const size_t end : ends) {
      if (end != begin) *result = choose(std::span(seen).subspan(begin, end - begin));
      begin = end;
      ++result;
    }
    neighbours.clear();
    ends.clear();
  };
  for_each_row(graph, graph.own_visits(), [&](Index, std::span<const Index> in, std::span<const Index> out) {
    neighbours.insert(neighbours.end(), in.begin(), in.end());
    neighbours.insert(neighbours.end(), out.begin(), out.end());
    ends.push_back(neighbours.size());
    if (neighbours.size() >= capacity) flush();
  });
  flush();
}

}  // namespace bdgraph
