// Makes the next layer. A rank sums each patch's edges by the clusters at their ends, and sends the sums to
// the owners of the new rows, who sort them.
#include <numeric>

#include "libbdgraph/base/edge_sorter.hpp"
#include "libbdgraph/operators/modularity.hpp"
#include "libbdgraph/operators/tally.hpp"

namespace bdgraph {
namespace {

using Sums = std::vector<KeyedValue>;

void sum_edges(const LabelledPatch& patch, const Layer& coarse, Tally& tally, std::vector<Sums>& by_rank) {
  // The rows' slots come first, and the rows of each are chained.
  constexpr uint32_t kNone = UINT32_MAX;
  std::vector<uint32_t> first(patch.vertices.size(), kNone);
  std::vector<uint32_t> next(patch.vertices.size());
  for (uint32_t row = 0; row < next.size(); ++row) next[row] = std::exchange(first[patch.of_rows[row]], row);
  tally.prepare(patch);
  for (Index own = 0; own < first.size() && first[own] != kNone; ++own) {
    for (uint32_t row = first[own]; row != kNone; row = next[row]) {
      for (const uint32_t edge : patch.edges(row)) tally.add(patch.of_edges[edge], patch.weights[edge]);
    }
    const uint64_t from = patch.labels[own];
    Sums& sums = by_rank[coarse.owner(coarse.patch_of(from))];
    tally.drain([&](Index slot, double weight) {
      if (slot != own) sums.push_back({std::bit_cast<uint64_t>(weight), from << 32 | patch.labels[slot]});
    });
  }
}

void pack_rows(EdgeSorter<KeyedValue>& sorter, Layer& coarse) {
  RowPacker packer;
  auto patch = coarse.own().begin();
  const auto end_rows_before = [&](Index vertex) {
    while (patch != coarse.own().end() && coarse.range(*patch).begin + packer.rows() < vertex) {
      packer.end_row();
      if (packer.rows() == coarse.range(*patch).size()) coarse.add_patch(packer.finish()), ++patch;
    }
  };
  uint64_t key = 0;
  double sum = 0;
  const auto end_edge = [&] {
    if (sum == 0) return;
    end_rows_before(key >> 32);
    packer.add(static_cast<Index>(key));
    packer.add_weight(std::exchange(sum, 0));
  };
  sorter.drain([&](std::span<const KeyedValue> edges) {
    for (const KeyedValue& edge : edges) {
      if (edge.key != key) end_edge();
      key = edge.key;
      sum += std::bit_cast<double>(edge.value);
    }
  });
  end_edge();
  end_rows_before(coarse.size());
  coarse.seal();
}

std::unique_ptr<Layer> plan_layer(Run& run, const Layer& layer, const Shared<Index>& clusters, Index count) {
  const Shared<int64_t> degrees(run.world, count, 0);
  add_degrees(run, layer, clusters, count, degrees);
  return std::make_unique<Layer>(run, std::span(degrees.data(), count), layer.edges());
}

}  // namespace

std::unique_ptr<Layer> aggregate(Run& run, Layer& layer, const Shared<Index>& clusters, Index count) {
  const marks::Region region("aggregate");
  const World& world = run.world;
  std::unique_ptr<Layer> coarse = plan_layer(run, layer, clusters, count);
  EdgeSorter<KeyedValue> sorter(run.runtime.workspace, std::min(run.graph.budget() / 5 / world.locals(),
                                                                sizeof(KeyedValue) * (layer.edges() + 1)));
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
    for (const LabelledPatch& patch : group) sum_edges(patch, *coarse, tally, by_rank);
    for (const KeyedValue& edge : by_rank[world.rank]) sorter.push(edge);
    by_rank[world.rank].clear();
    std::vector<uint64_t> counts;
    out.clear();
    for (Sums& sums : by_rank) {
      counts.push_back(sums.size());
      out.insert(out.end(), sums.begin(), sums.end());
      sums.clear();
    }
    Exchange(counts).run(out, in);
    for (const KeyedValue& edge : in) sorter.push(edge);
  }
  pack_rows(sorter, *coarse);
  return coarse;
}

}  // namespace bdgraph
