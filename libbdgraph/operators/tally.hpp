// Sums the weights of a patch's edges by the label at their other end. Each label that the patch meets gets a
// small number, its slot, so that all further work is on arrays that fit the cache.
#pragma once

#include "libbdgraph/operators/layer.hpp"

namespace bdgraph {

struct LabelledPatch : Patch {
  std::vector<Index> of_rows;   // Labels at first, and then their slots.
  std::vector<Index> of_edges;  // Likewise.
  std::vector<Index> labels;    // By slot.
  std::vector<double> totals;   // By slot, for the caller.
};

// Reads own patches in groups. A group is one patch unless the labels do not fit memory: many patches then
// share the cost of going through them.
class PatchGroups {
 public:
  PatchGroups(const LocalGraph& graph, Layer& layer) : graph_(graph), layer_(layer) {}

  // At most `count` of those that the layer has started on.
  std::span<LabelledPatch> read(size_t count, const Bits* wanted = nullptr) {
    constexpr uint64_t kBytesAnEdge = 28;
    const bool fits = band_count(uint64_t{layer_.size()} * sizeof(int64_t), graph_.budget()) == 1;
    const uint64_t room = fits ? 1 : graph_.budget() / 4 / graph_.world.locals();
    size_t size = 0;
    for (uint64_t bytes = 0; size < count && bytes < room; ++size) {
      LabelledPatch& patch = size < patches_.size() ? patches_[size] : patches_.emplace_back();
      layer_.read(patch, wanted);
      bytes += kBytesAnEdge * (patch.neighbours.capacity() + 2 * patch.vertices.capacity() + 1);
    }
    return group_ = std::span(patches_).first(size);
  }

  // These are for the last group.
  void look_up_labels(const Shared<Index>& labels) const {
    by_band(graph_, layer_.size(), sizeof(Index), group_, [&](LabelledPatch& patch, Range band) {
      look_up(labels, band, patch.vertices, patch.of_rows);
      look_up(labels, band, patch.neighbours, patch.of_edges);
    });
  }
  void number_labels() {
    for (LabelledPatch& patch : group_) number_labels(patch);
  }

 private:
  // A table by label gives the slots, for a band of the labels at a time.
  void number_labels(LabelledPatch& patch) {
    constexpr size_t kAhead = 24;
    const std::vector<Range> bands =
        graph_.bands({0, layer_.size()}, 4 * sizeof(Index) * graph_.world.locals());
    table_.resize(bands.back().size() + 1, kNone);
    found_[0].resize(patch.of_rows.size());
    found_[1].resize(patch.of_edges.size());
    patch.labels.resize(found_[0].size() + found_[1].size() + 1);
    Index count = 0;
    for (const Range band : bands) {
      const Index before = count;
      Index* const table = table_.data();
      Index* const labels = patch.labels.data();
      const auto number = [&](std::span<const Index> items, Index* slots) {
        for (size_t i = 0; i < items.size(); ++i) {
          if (i + kAhead < items.size()) prefetch(table + (items[i + kAhead] - band.begin));
          const Index label = items[i];
          if (!band.has(label)) continue;
          const Index known = table[label - band.begin];
          slots[i] = table[label - band.begin] = std::min(known, count);
          labels[count] = label;
          count += known == kNone ? 1 : 0;
        }
      };
      number(patch.of_rows, found_[0].data());
      number(patch.of_edges, found_[1].data());
      for (Index slot = before; slot < count; ++slot) table[labels[slot] - band.begin] = kNone;
    }
    patch.labels.resize(count);
    patch.of_rows.swap(found_[0]);
    patch.of_edges.swap(found_[1]);
  }

  static constexpr Index kNone = UINT32_MAX;

  const LocalGraph& graph_;
  Layer& layer_;
  std::vector<LabelledPatch> patches_;
  std::span<LabelledPatch> group_;
  std::vector<Index> table_;
  std::array<std::vector<Index>, 2> found_;
};

class Tally {
 public:
  void prepare(const LabelledPatch& patch) {
    if (sums_.size() <= patch.labels.size()) sums_.resize(patch.labels.size() + 1), met_.resize(sums_.size());
  }

  // The weight must be above zero.
  void add(Index slot, double weight) {
    met_[count_] = slot;
    count_ += std::bit_cast<uint64_t>(sums_[slot]) == 0 ? 1 : 0;
    sums_[slot] += weight;
  }
  double sum(Index slot) const { return sums_[slot]; }

  // Calls visit(slot, sum) for each that it has met, and begins again.
  template <class Function>
  void drain(Function visit) {
    for (const Index slot : std::span(met_).first(std::exchange(count_, 0)))
      visit(slot, std::exchange(sums_[slot], 0));
  }

 private:
  std::vector<double> sums_;
  std::vector<Index> met_;
  size_t count_ = 0;
};

}  // namespace bdgraph
