#include "libbdgraph/import/numbering.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// A block is large enough to be read efficiently, but a small graph still has enough to share out evenly.
constexpr uint64_t kLeastBlocks = 1024;
constexpr uint64_t kMostDegreeSum = 256 * 1024;
constexpr uint32_t kMostRows = 16 * 1024;

}  // namespace

Numbering::Numbering(const DegreeCensus& census, StoreWriter& writer)
    : block_degree_sum_(std::clamp<uint64_t>(census.degree_sum / kLeastBlocks, 1, kMostDegreeSum)),
      ordinal_batch_(writer),
      id_batch_(writer) {
  for (const uint64_t count : census.vertices) {
    linked_ = vertices_;
    if (groups_.size() % DegreeCensus::kGroups == 0) part_starts_.push_back(vertices_);
    groups_.push_back(count > 0 ? std::make_unique<Group>() : nullptr);
    if (count > 0) groups_.back()->next = vertices_;
    vertices_ += count;
  }
  part_starts_.push_back(linked_);
  if (vertices_ > kMaxVertices)
    throw Error("the graph has more vertices than the limit of " + grouped(kMaxVertices));
}

Index Numbering::assign(Id id, uint64_t degree, int part) {
  Group& group = *groups_[DegreeCensus::group_of(degree, part)];
  const Index index = group.next++;
  group.ordinals.push(next_ordinal_++);
  group.degree_sum += degree;
  if (group.degree_sum >= block_degree_sum_ || group.ordinals.size() == kMostRows) end_block(group);
  ids_.push(id);
  indices_.push(index);
  if (indices_.size() == kIdsInPage) end_page();
  return index;
}

void Numbering::end_block(Group& group) {
  const uint32_t rows = group.ordinals.size();
  if (rows == 0) return;
  Block& block =
      blocks_.emplace_back(Block{group.next - rows, rows}, std::exchange(group.degree_sum, 0)).first;
  ordinal_batch_.add(group.ordinals.finish(), block.ordinals);
}

void Numbering::end_page() {
  if (indices_.size() == 0) return;
  IdPage& page = id_pages_.emplace_back();
  id_batch_.add(ids_.finish(), page.ids);
  id_batch_.add(indices_.finish(), page.indices);
}

Catalogue Numbering::finish(std::vector<uint64_t>& loads) {
  for (const std::unique_ptr<Group>& group : groups_) {
    if (group) end_block(*group);
  }
  end_page();
  ordinal_batch_.flush();
  id_batch_.flush();
  std::ranges::sort(blocks_, {}, [](const auto& each) { return each.first.first; });
  Catalogue catalogue;
  for (const auto& [block, load] : blocks_) {
    catalogue.blocks.push_back(block);
    loads.push_back(load);
  }
  catalogue.in_weights.resize(blocks_.size());
  catalogue.id_pages.assign(id_pages_.begin(), id_pages_.end());
  for (const Index start : part_starts_) {
    catalogue.part_bounds.push_back(std::ranges::lower_bound(catalogue.blocks, start, {}, &Block::first) -
                                    catalogue.blocks.begin());
  }
  catalogue.summary.vertices = vertices_;
  catalogue.summary.linked = linked_;
  return catalogue;
}

}  // namespace bdgraph
