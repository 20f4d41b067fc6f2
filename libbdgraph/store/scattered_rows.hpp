// Reads single rows from all over a store's edges, through the page cache.
//
// A row is behind four reads that each depend on the last: a table and a chunk of the ends, and the same of
// the neighbours. So a batch of rows takes each step together, and the cache misses of a step overlap.
#pragma once

#include "libbdgraph/store/store.hpp"

namespace bdgraph {

class ScatteredRows {
 public:
  explicit ScatteredRows(const Store& store) : store_(store) {}

  // Calls visit(vertex, its neighbours, its rows, the number of its first edge there) for each of an
  // ascending list of vertices, whose blocks must have edges in that direction.
  template <class Function>
  void for_each(std::span<const Index> vertices, Direction direction, bool with_weights, Function visit) {
    for (size_t size = 0; (size = std::min(vertices.size(), kBatch)) != 0;
         vertices = vertices.subspan(size)) {
      locate(vertices.first(size), direction, with_weights);
      for (size_t i = 0; i < size; ++i) {
        if (const Row& row = batch_[i]; row.edges.size() != 0)
          visit(vertices[i], neighbours(row), *row.rows, row.edges.begin);
      }
    }
  }

 private:
  static constexpr size_t kBatch = 32;

  struct Row {
    const Rows* rows;
    uint32_t number;
    EdgeRange edges;
  };

  void locate(std::span<const Index> vertices, Direction direction, bool with_weights);
  std::span<const Index> neighbours(const Row& row) {
    const uint32_t first = row.edges.begin / kChunk;
    if (unpacked_.size() < row.edges.size() + 2 * kChunk) unpacked_.resize(row.edges.size() + 2 * kChunk);
    row.rows->neighbours.unpack(first, units_for(row.edges.end, kChunk), unpacked_.data());
    return {&unpacked_[row.edges.begin % kChunk], row.edges.size()};
  }

  const Store& store_;
  std::array<Rows, kBatch> blocks_;
  std::array<Row, kBatch> batch_{};
  std::vector<Index> unpacked_;
};

}  // namespace bdgraph
