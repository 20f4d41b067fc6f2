// One of the ever coarser graphs of a multilevel method. The first is the store's, with directions ignored.
// It is cut into patches of consecutive vertices, which are dealt to the ranks of all parts. The cuts depend
// on the graph alone.
//
// Weights are scaled to whole numbers whose total is below 2^53, so a sum of doubles is exact in any order.
// Self-loops count in the degrees, and are not among the edges. Nor are edges that weigh nothing.
#pragma once

#include "libbdgraph/base/bits.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// Some of the rows of a patch, unpacked.
struct Patch {
  auto edges(uint32_t row) const { return std::views::iota(starts[row], starts[row + 1]); }

  uint32_t number = 0;
  Range range;
  std::vector<Index> vertices;
  std::vector<double> degrees;
  std::vector<uint32_t> starts;
  std::vector<Index> neighbours;
  std::vector<double> weights;
};

class Layer {
 public:
  // Collective.
  explicit Layer(Run& run);
  // With no rows yet. `edges` is about how many there will be.
  Layer(Run& run, std::span<const int64_t> degrees, uint64_t edges);

  // For each own patch, in order, and then seal().
  void add_patch(PackedRows rows);
  void seal();

  Index size() const { return bounds_.back(); }
  uint32_t patches() const { return bounds_.size() - 1; }
  Range range(uint32_t patch) const { return {bounds_[patch], bounds_[patch + 1]}; }
  uint32_t patch_of(Index vertex) const {
    return std::ranges::upper_bound(bounds_, vertex) - bounds_.begin() - 1;
  }
  // The patches of a batch may be worked on at the same time.
  uint32_t batches() const { return batches_; }
  uint32_t batch_of(uint32_t patch) const {
    return run_size_ == 0 ? patch % batches_ : patch / run_size_ * 2 + patch % 2;
  }
  int owner(uint32_t patch) const {
    return static_cast<int>(patch / (run_size_ == 0 ? batches_ : 2) % run_.world.size);
  }
  const std::vector<uint32_t>& own() const { return own_; }

  uint64_t edges() const { return edges_; }  // Over all rows.
  double edge_weight() const { return edge_weight_; }
  // A power of two of which all weights are multiples.
  double unit() const { return static_cast<double>(bits_ & -bits_); }
  double total_degree() const { return total_degree_; }
  std::vector<double> degrees(uint32_t own_patch) const;

  // Each of these own patches must then be read, in that order. With `wanted`, only those rows are.
  void start(std::vector<uint32_t> patches);
  void read(Patch& patch, const Bits* wanted = nullptr);

 private:
  // What a rank has of an own patch.
  struct Kept {
    std::vector<std::byte> degrees;
    PackedRows rows;
    std::optional<Scratch::Chunk> chunk;  // If so, the rows' bytes are there, and these are their sizes.
    std::array<size_t, 3> sizes{};
  };

  void deal();
  void keep_degrees(uint32_t patch, std::span<const double> degrees);
  void add_up();
  Rows rows_of_coarse(const Kept& kept);
  void append(Patch& patch, Index first, std::span<const Rows> sides, const Bits* wanted);

  Run& run_;
  std::vector<Index> bounds_{0};
  std::vector<uint32_t> first_blocks_;  // Of the patches, for the store's layer.
  uint32_t batches_ = 1;
  uint32_t run_size_ = 0;  // Of the patches that two batches share, or 0 if each is spread over the layer.
  std::vector<uint32_t> own_;
  std::vector<Kept> kept_;  // By patch.
  double scale_ = 1;
  uint64_t edges_ = 0;
  uint64_t bits_ = 0;  // Those that any weight has.
  double edge_weight_ = 0;
  double total_degree_ = 0;

  size_t added_ = 0;
  uint64_t bytes_in_memory_ = 0;
  std::unique_ptr<Scratch> scratch_;

  std::vector<uint32_t> reading_;
  size_t next_ = 0;
  size_t fetched_ = 0;
  std::vector<Visit> visits_;
  std::array<RowCursor, 2> cursors_;
  Buffer buffer_;
};

// Calls visit(item, band) for all items, a band of the values below `bound` at a time.
template <class Items, class Function>
void by_band(const LocalGraph& graph, Index bound, size_t value_bytes, Items&& items, Function visit) {
  for (const Range band : graph.bands({0, bound}, value_bytes)) {
    for (auto&& item : items) visit(item, band);
  }
}

// Sets each of `found` to the value at that place of `places`, if it is in the band.
template <class T, class U>
void look_up(const Shared<T>& values, Range band, std::span<const Index> places, std::vector<U>& found) {
  constexpr size_t kAhead = 32;
  found.resize(places.size());
  U* const out = found.data();
  const T* const in = values.data();
  for (size_t i = 0; i < places.size(); ++i) {
    if (i + kAhead < places.size()) prefetch(in + places[i + kAhead]);
    if (band.has(places[i])) out[i] = static_cast<U>(in[places[i]]);
  }
}

}  // namespace bdgraph
