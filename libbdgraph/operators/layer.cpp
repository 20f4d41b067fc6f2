#include "libbdgraph/operators/layer.hpp"

#include <cmath>
#include <numeric>

namespace bdgraph {
namespace {

// The work on a patch then stays in the second level of the cache.
constexpr uint64_t kPatchEdges = 32 * 1024;
constexpr uint32_t kPatchRows = 16 * 1024;

double whole(double weight) { return static_cast<double>(nearest(weight)); }

}  // namespace

Layer::Layer(Run& run) : run_(run), first_blocks_{0} {
  const double total = 2 * (run.whole.is_weighted() ? run.store.summary().weight_sum
                                                    : 2 * static_cast<double>(run.whole.edge_count()));
  scale_ = total != 0 ? std::ldexp(1, 51 - std::ilogb(total)) : 1;
  if (!std::isfinite(total) || !std::isnormal(scale_))
    throw Error("the weights sum to too much or too little; scale them");
  const std::span blocks = run.graph.blocks();
  for (uint64_t block = 0, edges = 0; block < blocks.size(); ++block) {
    edges += uint64_t{blocks[block].edges[kOut]} + blocks[block].edges[kIn];
    const Index end = rows_of(blocks[block]).end;
    if (edges < kPatchEdges && end - bounds_.back() < kPatchRows && block + 1 < blocks.size()) continue;
    bounds_.push_back(end);
    first_blocks_.push_back(block + 1);
    edges = 0;
  }
  deal();
  start(own_);
  for (Patch patch; next_ < own_.size();) {
    read(patch);
    for (uint32_t row = 0; row < patch.vertices.size(); ++row) {
      for (const uint32_t edge : patch.edges(row)) patch.degrees[row] += patch.weights[edge];
    }
    edges_ += patch.weights.size();
    for (const double weight : patch.weights) edge_weight_ += weight, bits_ |= static_cast<int64_t>(weight);
    keep_degrees(patch.number, patch.degrees);
  }
  add_up();
}

// A vertex's degree stands in for the number of its edges, which is not known yet.
Layer::Layer(Run& run, std::span<const int64_t> degrees, uint64_t edges) : run_(run) {
  const uint64_t count = units_for(edges + 1, kPatchEdges);
  const uint64_t most_degree = std::reduce(degrees.begin(), degrees.end()) / count;
  const uint64_t most_rows = std::min<uint64_t>(kPatchRows, 4 * degrees.size() / count + 1);
  for (uint64_t vertex = 0, degree = 0; vertex < degrees.size(); ++vertex) {
    degree += degrees[vertex];
    if (degree <= most_degree && vertex + 1 - bounds_.back() < most_rows && vertex + 1 < degrees.size())
      continue;
    bounds_.push_back(vertex + 1);
    degree = 0;
  }
  deal();
  for (const uint32_t patch : own_)
    keep_degrees(patch, std::vector<double>(&degrees[bounds_[patch]], degrees.data() + bounds_[patch + 1]));
}

// The more patches move at once, the less each knows of the others' moves, so a small graph has none at once.
// Where there are hubs, a batch with all degrees in it finds more modularity. Elsewhere it has every other
// patch of a run: in a mesh those do not touch, and use few of the labels' pages.
void Layer::deal() {
  constexpr uint32_t kMostBatches = 32;
  batches_ = patches() < 16 ? std::max(patches(), 1U) : std::clamp(patches() / 8, 8U, kMostBatches);
  if (batches_ == kMostBatches && range(0).size() >= size() / patches() / 4)
    run_size_ = 2 * units_for(patches(), kMostBatches);
  kept_.resize(patches());
  for (uint32_t patch = 0; patch < patches(); ++patch) {
    if (owner(patch) == run_.world.rank) own_.push_back(patch);
  }
}

void Layer::keep_degrees(uint32_t patch, std::span<const double> degrees) {
  kept_[patch].degrees = pack_weights(degrees, std::max(weight_width(degrees), sizeof(float)));
  total_degree_ += std::reduce(degrees.begin(), degrees.end());
}

std::vector<double> Layer::degrees(uint32_t own_patch) const {
  std::vector<double> degrees(range(own_patch).size());
  for (size_t row = 0; row < degrees.size(); ++row)
    degrees[row] = weight_in(kept_[own_patch].degrees, degrees.size(), row);
  return degrees;
}

void Layer::add_up() {
  std::array sums{edges_, static_cast<uint64_t>(edge_weight_), static_cast<uint64_t>(total_degree_)};
  run_.world.combine(sums, MPI_SUM);
  bits_ = run_.world.combined(bits_, MPI_BOR);
  edges_ = sums[0];
  edge_weight_ = static_cast<double>(sums[1]);
  total_degree_ = static_cast<double>(sums[2]);
}

void Layer::add_patch(PackedRows rows) {
  Kept& kept = kept_[own_[added_++]];
  const Rows view = rows.view();
  edges_ += rows.edges;
  for (uint32_t edge = 0; edge < rows.edges; ++edge)
    edge_weight_ += view.weight(edge), bits_ |= static_cast<int64_t>(view.weight(edge));
  kept.sizes = {rows.ends.size(), rows.neighbours.size(), rows.weights.size()};
  bytes_in_memory_ += kept.sizes[0] + kept.sizes[1] + kept.sizes[2];
  if (bytes_in_memory_ <= run_.graph.budget() / 4 / run_.world.locals()) {
    kept.rows = std::move(rows);
    return;
  }
  if (!scratch_) scratch_ = std::make_unique<Scratch>(run_.runtime.workspace);
  for (const auto* bytes : {&rows.neighbours, &rows.weights})
    rows.ends.insert(rows.ends.end(), bytes->begin(), bytes->end());
  kept.chunk = scratch_->append(rows.ends);
  kept.rows = {rows.count, rows.edges};
}

void Layer::seal() {
  if (scratch_) scratch_->seal(true);
  add_up();
}

Rows Layer::rows_of_coarse(const Kept& kept) {
  constexpr size_t kAhead = 4;
  for (; fetched_ < std::min(next_ + kAhead, reading_.size()); ++fetched_) {
    if (const std::optional<Scratch::Chunk>& chunk = kept_[reading_[fetched_]].chunk)
      scratch_->read_ahead(*chunk);
  }
  if (!kept.chunk) return kept.rows.view();
  const Bytes bytes = scratch_->read(*kept.chunk, buffer_);
  scratch_->drop(*kept.chunk);
  return {kept.rows.count, kept.rows.edges, bytes.first(kept.sizes[0]),
          bytes.subspan(kept.sizes[0], kept.sizes[1]), bytes.last(kept.sizes[2])};
}

void Layer::start(std::vector<uint32_t> patches) {
  reading_ = std::move(patches);
  next_ = fetched_ = 0;
  if (first_blocks_.empty()) return;
  visits_.clear();
  for (const uint32_t patch : reading_) {
    for (uint32_t block = first_blocks_[patch]; block < first_blocks_[patch + 1]; ++block)
      visits_.push_back({block});
  }
  for (const Direction direction : run_.graph.directions())
    run_.graph.reader(direction).start(visits_, run_.whole.is_weighted());
}

// Until the degrees are known, a row gets what its self-loops add to it.
void Layer::append(Patch& patch, Index first, std::span<const Rows> sides, const Bits* wanted) {
  const Bytes degrees = kept_[patch.number].degrees;
  size_t size = patch.starts.back();
  size_t most = size;
  for (size_t side = 0; side < sides.size(); ++side) {
    cursors_[side].open(sides[side]);
    most += sides[side].edges();
  }
  if (patch.neighbours.size() < most) patch.neighbours.resize(most), patch.weights.resize(most);
  for (uint32_t row = 0; row < sides[0].count; ++row) {
    const Index vertex = first + row;
    if (wanted != nullptr && !wanted->has(vertex)) continue;
    double loops = 0;
    for (RowCursor& cursor : std::span(cursors_).first(sides.size())) {
      const EdgeRange range = cursor.edges(row);
      const Rows& rows = cursor.rows();
      uint32_t edge = range.begin;
      for (const Index neighbour : cursor.neighbours(range)) {
        const double weight = rows.weights.empty() ? scale_ : whole(rows.weight(edge++) * scale_);
        if (neighbour == vertex || weight == 0) [[unlikely]] {
          loops += weight;
          continue;
        }
        patch.neighbours[size] = neighbour;
        patch.weights[size++] = weight;
      }
    }
    patch.vertices.push_back(vertex);
    patch.degrees.push_back(degrees.empty()
                                ? loops * (sides.size() == 1 ? 2 : 1)
                                : weight_in(degrees, patch.range.size(), vertex - patch.range.begin));
    patch.starts.push_back(size);
  }
}

void Layer::read(Patch& patch, const Bits* wanted) {
  const uint32_t number = patch.number = reading_[next_++];
  patch.range = range(number);
  patch.vertices.clear();
  patch.degrees.clear();
  patch.starts.assign(1, 0);
  if (first_blocks_.empty()) {
    append(patch, patch.range.begin, std::array{rows_of_coarse(kept_[number])}, wanted);
  } else {
    LocalGraph& graph = run_.graph;
    for (uint32_t block = first_blocks_[number]; block < first_blocks_[number + 1]; ++block) {
      const std::array sides{graph.reader(kOut).next(),
                             graph.is_directed() ? graph.reader(kIn).next() : Rows()};
      append(patch, graph.blocks()[block].first, std::span(sides).first(graph.directions().size()), wanted);
    }
  }
  patch.neighbours.resize(patch.starts.back());
  patch.weights.resize(patch.starts.back());
}

}  // namespace bdgraph
