// Gives one rank the rows of any vertices, whole: from the store, or from an unpacked copy if that fits.
#pragma once

#include "libbdgraph/runtime/local_graph.hpp"

namespace bdgraph {

// A vertex's edges in one direction. The neighbours ascend, and repeats come lightest first.
struct Edges {
  double weight(const Index& neighbour) const {
    return weight_in(weights, weight_count, first_weight + (&neighbour - neighbours.data()));
  }
  bool is_repeat(const Index& neighbour) const {
    return &neighbour != neighbours.data() && (&neighbour)[-1] == neighbour;
  }

  std::span<const Index> neighbours;
  Bytes weights = {};
  size_t weight_count = 0;
  size_t first_weight = 0;
};

class Adjacency {
 public:
  Adjacency(LocalGraph& graph, Direction direction, bool with_weights)
      : graph_(graph), direction_(direction), with_weights_(with_weights) {}

  // For rows that are read many times. Does nothing if the part's copy would take more than `room`.
  // Collective.
  void unpack(uint64_t room);

  // Calls visit(vertex, its edges) for each of an ascending list of vertices that has any, in that order.
  template <class Function>
  void for_each(std::span<const Index> vertices, Function visit) const {
    if (!copy_) {
      return graph_.for_edges<true>(
          vertices, direction_, with_weights_,
          [&](Index vertex, std::span<const Index> neighbours, const Rows& rows, uint32_t first) {
            visit(vertex, Edges{neighbours, rows.weights, rows.edges(), first});
          });
    }
    constexpr size_t kAhead = 8;
    const uint32_t* starts = copy_->starts.data();
    const Index* neighbours = copy_->neighbours.data();
    const size_t count = starts[graph_.linked()];
    const Bytes weights = contents_of(std::span(copy_->weights.data(), with_weights_ ? count : 0));
    for (size_t i = 0; i < vertices.size(); ++i) {
      if (i + 2 * kAhead < vertices.size()) {
        prefetch(&starts[vertices[i + 2 * kAhead]]);
        prefetch(&neighbours[starts[vertices[i + kAhead]]]);
      }
      const uint32_t first = starts[vertices[i]];
      if (const uint32_t end = starts[vertices[i] + 1]; end != first)
        visit(vertices[i], Edges{{neighbours + first, neighbours + end}, weights, count, first});
    }
  }

  // The same for all vertices of these blocks.
  template <class Function>
  void for_each(std::span<const Visit> visits, Function visit) const {
    EdgeReader& reader = graph_.reader(direction_);
    reader.start(visits, with_weights_);
    RowCursor cursor;
    for (const Visit& each : visits) {
      cursor.open(reader.next());
      const Rows& rows = cursor.rows();
      for (uint32_t row = 0; row < rows.count; ++row) {
        if (const EdgeRange edges = cursor.edges(row); edges.size() != 0) {
          visit(graph_.blocks()[each.block].first + row,
                Edges{cursor.neighbours(edges), rows.weights, rows.edges(), edges.begin});
        }
      }
    }
  }

 private:
  struct Copy {
    Copy(const World& world, uint64_t rows, uint64_t edges, uint64_t weight_count)
        : starts(world, rows), neighbours(world, edges), weights(world, weight_count) {}

    Shared<uint32_t> starts;
    Shared<Index> neighbours;
    Shared<double> weights;
  };

  LocalGraph& graph_;
  const Direction direction_;
  const bool with_weights_;
  std::unique_ptr<Copy> copy_;
};

}  // namespace bdgraph
