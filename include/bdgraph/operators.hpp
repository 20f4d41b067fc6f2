// What new algorithms are made of. The operators share the work among the ranks, stream the edges, and keep
// to the budget. The functions that they are given may read any column, and must change nothing but their
// result.
#pragma once

#include "bdgraph/column.hpp"

#pragma GCC visibility push(default)
namespace bdgraph {

namespace detail {

// Some edges: the vertex that each is seen from, its other end, and its weight.
struct EdgeStrip {
  std::span<const Index> vertices;
  std::span<const Index> neighbours;
  std::span<const double> weights;
};

void fill_column(const AnyColumn& column, const std::function<void(Index first, Index end)>& fill);
void update_column(const AnyColumn& column, Direction direction, const AnyColumn& read,
                   const std::function<void(const EdgeStrip&)>& update);

}  // namespace detail

// The column of `value_of(vertex)`.
template <class Function>
auto vertex_map(const Graph& graph, Function value_of) {
  Column<std::decay_t<std::invoke_result_t<Function, Index>>> column(graph);
  detail::fill_column(column, [&, values = column.data()](Index first, Index end) {
    for (Index vertex = first; vertex < end; ++vertex) values[vertex] = value_of(vertex);
  });
  return column;
}

// A vertex's result begins as `first`. For each of its edges in that direction it then becomes
// `fold(result, the value at the edge's other end, the edge's weight)`. The order of the edges is fixed for a
// store. Without weights, each is 1.
template <Value T, Value V, class Fold>
Column<T> edge_map(const Graph& graph, Direction direction, const Column<V>& values, T first, Fold fold) {
  Column<T> column = vertex_map(graph, [first](Index) { return first; });
  detail::update_column(column, direction, values,
                        [&, results = column.data()](const detail::EdgeStrip& edges) {
                          for (size_t edge = 0; edge < edges.vertices.size(); ++edge) {
                            T& result = results[edges.vertices[edge]];
                            result = fold(result, values[edges.neighbours[edge]], edges.weights[edge]);
                          }
                        });
  return column;
}

// Each vertex's own id.
Column<Label> own_labels(const Graph& graph);

// The chosen vertices, with their ids and the edges among them. They get new indices.
Graph subgraph(const Graph& graph, const Column<bool>& is_kept);

struct Contraction {
  Graph graph;
  Column<Index> vertex_of;  // For each vertex of the old graph, its group's index in the new one.
};

// A graph with a vertex for each group, whose id is that of the group's label. The edges from one group to
// another become one, with the sum of their weights, and those within a group become a self-loop.
Contraction contract(const Graph& graph, const Column<Label>& groups);

}  // namespace bdgraph
#pragma GCC visibility pop
