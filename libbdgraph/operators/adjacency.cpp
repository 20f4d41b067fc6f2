#include "libbdgraph/operators/adjacency.hpp"

namespace bdgraph {

void Adjacency::unpack(uint64_t room) {
  std::vector<uint64_t> firsts{0};
  for (const Block& block : graph_.blocks())
    firsts.push_back(firsts.back() + block.edges[graph_.store.stored(direction_)]);
  const uint64_t edges = firsts.back();
  const uint64_t weights = with_weights_ ? edges : 0;
  const uint64_t rows = uint64_t{graph_.linked()} + 1;
  if (edges > UINT32_MAX || (rows + edges) * sizeof(Index) + weights * sizeof(double) > room) return;

  const World& world = graph_.world;
  copy_ = std::make_unique<Copy>(world, rows, edges, weights);
  const std::vector<Visit> visits = graph_.dealt_visits();
  constexpr int kBlocksAhead = 4;
  EdgeReader reader(graph_.store, direction_, 0, kBlocksAhead);
  reader.start(visits, with_weights_);
  for (const Visit& visit : visits) {
    const Rows block = reader.next();
    const uint64_t first = firsts[visit.block];
    uint32_t* ends = &copy_->starts[graph_.blocks()[visit.block].first + 1];
    std::fill_n(ends, block.count, first);
    for (const uint32_t end : block.ends.all()) *ends++ += end;
    std::ranges::copy(block.neighbours.all(), &copy_->neighbours[first]);
    for (uint32_t edge = 0; with_weights_ && edge < block.edges(); ++edge)
      copy_->weights[first + edge] = block.weight(edge);
  }
  if (world.is_leader()) copy_->starts[0] = 0;
  world.sync();
}

}  // namespace bdgraph
