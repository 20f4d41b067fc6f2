#include "libbdgraph/store/scattered_rows.hpp"

namespace bdgraph {

void ScatteredRows::locate(std::span<const Index> vertices, Direction direction, bool with_weights) {
  const std::span batch = std::span(batch_).first(vertices.size());
  const Block* block = nullptr;
  for (size_t i = 0, blocks = 0; i < vertices.size(); ++i) {
    if (block == nullptr || vertices[i] - block->first >= block->rows) {
      const uint32_t index = store_.block_of(vertices[i]);
      block = &store_.blocks()[index];
      Rows& rows = blocks_[blocks++] = store_.rows(*block, direction);
      if (with_weights) rows.weights = store_.read(store_.weights(index, direction));
    }
    batch[i] = {&blocks_[blocks - 1], vertices[i] - block->first, {}};
    batch[i].rows->ends.prefetch_table(batch[i].number / kChunk);
  }
  for (const Row& row : batch) row.rows->ends.prefetch_chunk(row.number / kChunk, 2);
  for (Row& row : batch) {
    std::tie(row.edges.begin, row.edges.end) = row.rows->ends.step_at(row.number);
    row.rows->neighbours.prefetch_table(row.edges.begin / kChunk);
  }
  for (const Row& row : batch) {
    if (row.edges.size() != 0) row.rows->neighbours.prefetch_chunk(row.edges.begin / kChunk, 4);
  }
}

}  // namespace bdgraph
