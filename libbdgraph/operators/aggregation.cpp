// Makes the next layer. A rank sums each patch's edges by the clusters at their ends, and sends the sums to
// the owners of the new rows, who sort them.
#include <numeric>

#include "libbdgraph/base/edge_sorter.hpp"
#include "libbdgraph/operators/modularity.hpp"
#include "libbdgraph/operators/tally.hpp"

namespace bdgraph {
namespace {

struct Sum {
  Index from;
  Index to;
  double weight;
};

// How a Sum is sent and sorted.
struct WideCode {
  using Item = KeyedValue;

  static void add(Sum sum, std::vector<Item>& items) {
    items.push_back({std::bit_cast<uint64_t>(sum.weight), uint64_t{sum.from} << 32 | sum.to});
  }
  static Sum read(Item item) {
    return {static_cast<Index>(item.key >> 32), static_cast<Index>(item.key),
            std::bit_cast<double>(item.value)};
  }
};

// Half the size, for weights that are mostly few units. One that is too many takes several items.
struct NarrowCode {
  using Item = uint64_t;

  void add(Sum sum, std::vector<Item>& items) const {
    const uint64_t ends = (uint64_t{sum.from} << index_bits | sum.to) << weight_bits;
    uint64_t units = static_cast<int64_t>(sum.weight * per_unit);
    for (; units > most_units(); units -= most_units()) items.push_back(ends | most_units());
    items.push_back(ends | units);
  }
  Sum read(Item item) const {
    const uint64_t ends = item >> weight_bits;
    return {static_cast<Index>(ends >> index_bits),
            static_cast<Index>(ends & ((uint64_t{1} << index_bits) - 1)),
            static_cast<double>(static_cast<int64_t>(item & most_units())) * unit};
  }
  uint64_t most_units() const { return (uint64_t{1} << weight_bits) - 1; }

  int index_bits;
  int weight_bits;
  double unit;
  double per_unit = 1 / unit;
};

template <class Code, class Sums>
void sum_edges(const Code code, const LabelledPatch& patch, const Layer& coarse, Tally& tally,
               std::vector<Sums>& by_rank) {
  // The rows of each slot are chained.
  constexpr uint32_t kNone = UINT32_MAX;
  std::vector<uint32_t> first(patch.labels.size(), kNone);
  std::vector<uint32_t> next(patch.vertices.size());
  for (uint32_t row = 0; row < next.size(); ++row) next[row] = std::exchange(first[patch.of_rows[row]], row);
  tally.prepare(patch);
  for (const Index own : patch.of_rows) {
    if (first[own] == kNone) continue;
    for (uint32_t row = std::exchange(first[own], kNone); row != kNone; row = next[row]) {
      for (const uint32_t edge : patch.edges(row)) tally.add(patch.of_edges[edge], patch.weights[edge]);
    }
    const Index from = patch.labels[own];
    Sums& sums = by_rank[coarse.owner(coarse.patch_of(from))];
    tally.drain([&](Index slot, double weight) {
      if (slot != own) code.add({from, patch.labels[slot], weight}, sums);
    });
  }
}

template <class Code>
void pack_rows(const Code code, EdgeSorter<typename Code::Item>& sorter, Layer& coarse) {
  RowPacker packer;
  auto patch = coarse.own().begin();
  const auto end_rows_before = [&](Index vertex) {
    while (patch != coarse.own().end() && coarse.range(*patch).begin + packer.rows() < vertex) {
      packer.end_row();
      if (packer.rows() == coarse.range(*patch).size()) coarse.add_patch(packer.finish()), ++patch;
    }
  };
  Sum last{};
  const auto end_edge = [&] {
    if (last.weight == 0) return;
    packer.add(last.to);
    packer.add_weight(std::exchange(last.weight, 0));
  };
  sorter.drain([&](std::span<const typename Code::Item> items) {
    for (const auto item : items) {
      const Sum sum = code.read(item);
      if (sum.from != last.from || sum.to != last.to) end_edge();
      if (sum.from != last.from) end_rows_before(sum.from);
      last = {sum.from, sum.to, last.weight + sum.weight};
    }
  });
  end_edge();
  end_rows_before(coarse.size());
  coarse.seal();
}

template <class Code>
void fill_layer(const Code code, Run& run, Layer& layer, const Shared<Index>& clusters, Layer& coarse) {
  using Item = Code::Item;
  using Sums = std::vector<Item>;
  const World& world = run.world;
  EdgeSorter<Item> sorter(run.runtime.workspace, std::min(run.graph.budget() / 4 / world.locals(),
                                                          sizeof(Item) * (layer.edges() + 1)));
  PatchGroups groups(run.graph, layer);
  Tally tally;
  std::vector<Sums> by_rank(world.size);
  Sums out;
  Sums in;
  layer.start(layer.own());
  for (size_t left = layer.own().size(); world.combined(left, MPI_MAX) != 0;) {
    const std::span group = groups.read(left);
    left -= group.size();
    groups.look_up_labels(clusters);
    groups.number_labels();
    for (const LabelledPatch& patch : group) sum_edges(code, patch, coarse, tally, by_rank);
    for (const Item edge : by_rank[world.rank]) sorter.push(edge);
    by_rank[world.rank].clear();
    std::vector<uint64_t> counts;
    out.clear();
    for (Sums& sums : by_rank) {
      counts.push_back(sums.size());
      out.insert(out.end(), sums.begin(), sums.end());
      sums.clear();
    }
    Exchange(counts).run(out, in);
    for (const Item edge : in) sorter.push(edge);
  }
  pack_rows(code, sorter, coarse);
}

std::unique_ptr<Layer> plan_layer(Run& run, const Layer& layer, const Shared<Index>& clusters, Index count) {
  const Shared<int64_t> degrees(run.world, count, 0);
  add_degrees(run, layer, clusters, count, degrees);
  return std::make_unique<Layer>(run, std::span(degrees.data(), count), layer.edges());
}

}  // namespace

std::unique_ptr<Layer> aggregate(Run& run, Layer& layer, const Shared<Index>& clusters, Index count) {
  const marks::Region region("aggregate");
  std::unique_ptr<Layer> coarse = plan_layer(run, layer, clusters, count);
  const int index_bits = std::bit_width(count);
  const auto units = static_cast<uint64_t>(layer.edge_weight() / layer.unit()) / layer.edges();
  if (const int weight_bits = static_cast<int>(std::bit_width(units)) + 4;
      2 * index_bits + weight_bits <= 64) {
    fill_layer(NarrowCode{index_bits, weight_bits, layer.unit()}, run, layer, clusters, *coarse);
  } else {
    fill_layer(WideCode(), run, layer, clusters, *coarse);
  }
  return coarse;
}

}  // namespace bdgraph
