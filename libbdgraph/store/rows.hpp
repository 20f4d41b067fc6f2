// The edges of a run of vertices in one direction, a row for each vertex: how they are read and written.
#pragma once

#include <algorithm>

#include "libbdgraph/store/format.hpp"
#include "libbdgraph/store/packed_list.hpp"

namespace bdgraph {

// Of one of so many edges, in their piece of weights.
inline double weight_in(Bytes weights, size_t edges, size_t edge) {
  if (weights.empty()) return 1;
  return weights.size() == sizeof(float) * edges ? load<float>(&weights[sizeof(float) * edge])
                                                 : load<double>(&weights[sizeof(double) * edge]);
}

// A view of packed bytes. With no edges, both lists are empty.
struct Rows {
  Rows() = default;
  Rows(uint32_t rows, uint32_t edges, Bytes packed_ends, Bytes packed_neighbours, Bytes raw_weights = {})
      : count(rows),
        ends(packed_ends, edges > 0 ? rows : 0),
        neighbours(packed_neighbours, edges),
        weights(raw_weights) {}

  uint32_t edges() const { return neighbours.size(); }
  double weight(size_t edge) const { return weight_in(weights, edges(), edge); }

  uint32_t count = 0;
  PackedList ends;
  PackedList neighbours;
  Bytes weights;
};

struct EdgeRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
};

// Unpacks only the chunks that are asked for. Ascending rows are quickest.
class RowCursor {
 public:
  void open(const Rows& rows) {
    rows_ = rows;
    ends_chunk_ = UINT32_MAX;
    unpacked_ = {};
  }
  const Rows& rows() const { return rows_; }

  EdgeRange edges(uint32_t row) {
    if (row / kChunk != ends_chunk_) unpack_ends(row / kChunk);
    return {ends_[row % kChunk], ends_[row % kChunk + 1]};
  }

  // They last until the next call.
  std::span<const Index> neighbours(EdgeRange range) {
    if (range.size() == 0) return {};
    if (range.begin < unpacked_.begin || range.end > unpacked_.end) unpack_neighbours(range);
    return {neighbours_.data() + (range.begin - unpacked_.begin), range.size()};
  }
  std::span<const Index> neighbours(uint32_t row) { return neighbours(edges(row)); }

  // Calls visit(neighbours, the number of their first edge) for the row, in parts if it is very long.
  static constexpr uint32_t kLongestPart = 1 << 16;
  template <class Function>
  void for_neighbours(uint32_t row, Function visit, uint32_t longest = kLongestPart) {
    for (EdgeRange rest = edges(row); rest.size() > 0;) {
      const uint32_t first = std::exchange(rest.begin, rest.begin + std::min(rest.size(), longest));
      visit(neighbours({first, rest.begin}), first);
    }
  }

 private:
  void unpack_ends(uint32_t chunk);
  void unpack_neighbours(EdgeRange range);

  Rows rows_;
  uint32_t ends_chunk_ = UINT32_MAX;
  std::array<uint32_t, kChunk + 1> ends_{};
  EdgeRange unpacked_;
  std::vector<Index> neighbours_;
};

// So many edges stay in the first level of the cache while they are worked on.
inline constexpr uint32_t kStrip = 16 * kChunk;

// Calls visit(the row of each edge, its neighbour) for the edges, a strip at a time.
template <class Function>
void for_each_strip(const Rows& rows, Function visit) {
  const std::vector<uint32_t> ends = rows.ends.all();
  uint32_t row_of[kStrip];
  Index neighbours[kStrip];
  for (uint32_t begin = 0, ended = 0, row = 0; begin < rows.edges(); begin += kStrip) {
    const uint32_t size = std::min(kStrip, rows.edges() - begin);
    std::fill_n(row_of, size, 0);
    for (; ends[ended] < begin + size; ++ended) row_of[ends[ended] - begin] = ended + 1;
    for (uint32_t i = 0; i < size; ++i) row_of[i] = row = std::max(row, row_of[i]);
    rows.neighbours.unpack(begin / kChunk, units_for(begin + size, kChunk), neighbours);
    visit(std::span<const uint32_t>(row_of, size), std::span<const Index>(neighbours, size));
  }
}

// The bytes that each of these weights needs: none if all are 1, or else those of a float or a double.
size_t weight_width(std::span<const double> weights);
std::vector<std::byte> pack_weights(std::span<const double> weights, size_t width);

// Rows that own their bytes.
struct PackedRows {
  uint32_t count = 0;
  uint32_t edges = 0;
  std::vector<std::byte> ends = {};  // Both lists are followed by kOverread spare bytes.
  std::vector<std::byte> neighbours = {};
  std::vector<std::byte> weights = {};

  Rows view() const;
};

class RowPacker {
 public:
  void add(Index neighbour) { neighbours_.push(neighbour); }
  // For every edge, or for none.
  void add_weight(double weight) { weights_.push_back(weight); }
  void end_row() { ends_.push(neighbours_.size()); }

  uint32_t rows() const { return ends_.size(); }
  uint32_t edges() const { return neighbours_.size(); }
  // Gives the rows, and begins others.
  PackedRows finish();

 private:
  Packer ends_;
  Packer neighbours_;
  std::vector<double> weights_;
};

}  // namespace bdgraph
