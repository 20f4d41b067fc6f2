#include "libbdgraph/runtime/local_graph.hpp"

namespace bdgraph {
namespace {

// A process of the job, with its read-ahead.
constexpr uint64_t kRankBytes = 12 * kMiB;

uint64_t cost_of(const Block& block) {
  constexpr uint64_t kEdgesARow = 4;
  return uint64_t{block.edges[kOut]} + block.edges[kIn] + kEdgesARow * block.rows;
}

}  // namespace

std::vector<uint32_t> balanced_bounds(std::span<const Block> blocks, int runs) {
  double total = 0;
  for (const Block& block : blocks) total += static_cast<double>(cost_of(block));
  std::vector<uint32_t> bounds{0};
  double before = 0;
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const auto cost = static_cast<double>(cost_of(blocks[block]));
    bounds.resize(1 + static_cast<size_t>((before + cost / 2) / total * runs), block);
    before += cost;
  }
  bounds.resize(runs + 1, blocks.size());
  return bounds;
}

std::vector<uint32_t> part_bounds(const Store& store, int parts) {
  if (store.parts() == 0 || store.parts() % parts != 0) return balanced_bounds(store.linked_blocks(), parts);
  std::vector<uint32_t> bounds;
  for (int part = 0; part <= parts; ++part)
    bounds.push_back(store.part_bounds()[part * (store.parts() / parts)]);
  return bounds;
}

std::string note_on_parts(const Store& store, int nodes) {
  if (store.parts() % nodes == 0) return "";
  return "note: the store's " + std::to_string(store.parts()) + " parts are not used, as " +
         std::to_string(nodes) + " nodes cannot share them evenly";
}

uint64_t band_count(uint64_t bytes, uint64_t budget) {
  return std::max<uint64_t>(1, units_for(bytes, budget / 3));
}

double edge_bytes(const Store& store, int directions) {
  double bytes = 0;
  for (const Block& block : store.linked_blocks()) bytes += block.neighbours[kOut].bytes;
  return bytes * (store.summary().directed != 0 ? directions : 1);
}

uint64_t weight_bytes(const Store& store) {
  uint64_t bytes = 0;
  for (const Block& block : store.linked_blocks()) bytes += block.weights.bytes;
  return bytes;
}

double cached_share(const Store& store, uint64_t budget, int ranks, uint64_t state_bytes, int directions,
                    double share_read) {
  double room = 0.9 * static_cast<double>(budget) - static_cast<double>(state_bytes + ranks * kRankBytes);
  for (const Block& block : store.linked_blocks())
    room -= share_read * (block.ends[kOut].bytes + block.ends[kIn].bytes);
  const double wanted = share_read * edge_bytes(store, directions);
  return wanted > 0 ? room / wanted : 1;
}

LocalGraph::LocalGraph(const World& job_world, const Store& job_store, uint64_t budget)
    : world(job_world), store(job_store), budget_(budget), part_bounds_(part_bounds(store, world.parts())) {
  const std::span all = store.blocks();
  for (int part = 0; part < world.parts(); ++part) {
    for (uint32_t block = part_bounds_[part]; block < part_bounds_[part + 1]; ++block) {
      owners_.push_back(world.members[part][block % world.members[part].size()]);
      if (owners_.back() != world.rank) continue;
      own_.push_back({block, all[block], own_vertices_});
      own_visits_.push_back({block});
      own_vertices_ += all[block].rows;
    }
  }
}

Range LocalGraph::range_of(int part) const {
  const auto first = [&](uint32_t block) {
    return block < blocks().size() ? blocks()[block].first : linked();
  };
  return {first(part_bounds_[part]), first(part_bounds_[part + 1])};
}

std::vector<Range> LocalGraph::bands(Range range, size_t value_bytes) const {
  const uint64_t count = band_count(uint64_t{range.size()} * value_bytes, budget_);
  std::vector<Range> bands;
  bands.reserve(count);
  for (uint64_t i = 0; i < count; ++i) bands.push_back(range.share(i, count));
  return bands;
}

void LocalGraph::plan_memory(uint64_t state_bytes, int directions, double share_read) {
  cached_share_ = cached_share(store, budget_, world.locals(), state_bytes, directions, share_read);
}

std::vector<Visit> LocalGraph::dealt_visits() const {
  std::vector<Visit> visits;
  for (uint32_t block = world.local; block < blocks().size(); block += world.locals())
    visits.push_back({block});
  return visits;
}

EdgeReader& LocalGraph::reader(Direction direction) {
  std::unique_ptr<EdgeReader>& reader = readers_[store.stored(direction)];
  const auto depth = static_cast<int>(std::clamp<uint64_t>(budget_ / world.locals() / (8 * kMiB), 2, 16));
  if (!reader) reader = std::make_unique<EdgeReader>(store, direction, cached_share_, depth);
  return *reader;
}

std::vector<Visit> LocalGraph::visits_for(std::span<const Index> vertices) const {
  std::vector<Visit> visits;
  for (auto at = vertices.begin(); at != vertices.end(); at += visits.back().rows) {
    const uint32_t index = store.block_of(*at);
    const Index end = store.blocks()[index].first + store.blocks()[index].rows;
    const auto past = std::find_if(at, vertices.end(), [&](Index vertex) { return vertex >= end; });
    visits.push_back({index, static_cast<uint32_t>(past - at)});
  }
  return visits;
}

std::vector<Ordinal> own_ordinals(const LocalGraph& graph) {
  std::vector<Ordinal> ordinals;
  ordinals.reserve(graph.own_vertices());
  for (const OwnBlock& own : graph.own()) graph.store.read_ahead(own.block.ordinals);
  for (const OwnBlock& own : graph.own()) {
    const std::vector<Ordinal> of_block = graph.store.ordinals(own.block);
    ordinals.insert(ordinals.end(), of_block.begin(), of_block.end());
  }
  return ordinals;
}

}  // namespace bdgraph
