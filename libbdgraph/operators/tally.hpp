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
    const bool fits = window_count(uint64_t{layer_.size()} * sizeof(int64_t), graph_.budget()) == 1;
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
    by_window(graph_, layer_.size(), sizeof(Index), group_, [&](LabelledPatch& patch, Range window) {
      look_up(labels, window, patch.vertices, patch.of_rows);
      look_up(labels, window, patch.neighbours, patch.of_edges);
    });
  }
  void number_labels() {
    for (LabelledPatch& patch : group_) number_labels(patch);
  }

 private:
  void number_labels(LabelledPatch& patch) {
    const size_t most = patch.of_rows.size() + patch.of_edges.size();
    const int bits = std::bit_width(2 * std::min<size_t>(most, layer_.size()) | 1);
    table_.assign(size_t{1} << bits, {UINT32_MAX, 0});
    patch.labels.resize(most + 1);
    const size_t mask = table_.size() - 1;
    Index count = 0;
    for (std::vector<Index>* list : {&patch.of_rows, &patch.of_edges}) {
      for (Index& item : *list) {
        const Index label = item;
        size_t at = label * 0x9e3779b97f4a7c15 >> (64 - bits);
        while (std::min(table_[at].first ^ label, ~table_[at].first) != 0) at = (at + 1) & mask;
        const Index is_new = table_[at].first != label ? 1 : 0;
        item = std::min(count, table_[at].second - is_new);
        table_[at] = {label, item};
        patch.labels[count] = label;
        count += is_new;
      }
    }
    patch.labels.resize(count);
  }

  const LocalGraph& graph_;
  Layer& layer_;
  std::vector<LabelledPatch> patches_;
  std::span<LabelledPatch> group_;
  std::vector<std::pair<Index, Index>> table_;  // Labels and their slots.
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
