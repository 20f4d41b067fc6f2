// node2vec's steps are drawn by rejection. Going back is drawn with its true chance, and any other edge as if
// it had the higher of its two possible ones. Only some of those must then ask whether the last vertex has
// that neighbour too, and draw again if the answer is wrong.
#include "libbdgraph/operators/walkers.hpp"

#include <cmath>

#include "libbdgraph/base/sort.hpp"

namespace bdgraph {
namespace {

uint64_t key_for(Index vertex, uint32_t walker) { return uint64_t{vertex} << 32 | walker; }
Index vertex_in(uint64_t key) { return key >> 32; }

}  // namespace

std::vector<Ordinal> Walkers::ordinals() {
  keys_.clear();
  for (uint32_t walker = 0; walker < walkers_.size(); ++walker) {
    if (walkers_[walker].here != kEnded) keys_.push_back(key_for(walkers_[walker].here, walker));
  }
  sort(keys_);
  std::vector<Ordinal> found(walkers_.size(), kEnded);
  std::vector<Ordinal> of_block;
  Range rows;
  for (const uint64_t key : keys_) {
    if (!rows.has(vertex_in(key))) {
      const Block& block = graph_.store.blocks()[graph_.store.block_of(vertex_in(key))];
      rows = rows_of(block);
      if (graph_.resident() < 1) graph_.store.read_ahead(block.ordinals);
      of_block = graph_.store.ordinals(block);
    }
    found[static_cast<uint32_t>(key)] = of_block[vertex_in(key) - rows.begin];
  }
  return found;
}

// Calls visit(edges, the keys of that vertex) for the vertices that have edges.
template <class Function>
void Walkers::at_each_vertex(std::span<const uint64_t> keys, Function visit) {
  std::vector<Index> vertices;
  for (const uint64_t key : keys) {
    if (vertex_in(key) < graph_.linked() && (vertices.empty() || vertices.back() != vertex_in(key)))
      vertices.push_back(vertex_in(key));
  }
  size_t end = 0;
  edges_.for_each(vertices, [&](Index vertex, const Edges& edges) {
    constexpr size_t kAhead = 16;
    while (vertex_in(keys[end]) != vertex) ++end;
    const size_t begin = end;
    for (; end < keys.size() && vertex_in(keys[end]) == vertex; ++end) {
      if (end + kAhead < keys.size()) prefetch(&walkers_[static_cast<uint32_t>(keys[end + kAhead])]);
    }
    visit(edges, keys.subspan(begin, end - begin));
  });
}

// The edge in which so much weight is reached, counted from `begin`.
size_t Walkers::pick(size_t begin, size_t end, double weight) const {
  if (!is_weighted_) return std::min(begin + static_cast<size_t>(weight), end - 1);
  // Rounding may lead past the last edge that weighs anything.
  const double wanted = std::min(sums_[begin] + weight, std::nextafter(sums_[end], 0));
  return std::upper_bound(&sums_[begin], &sums_[end], wanted) - sums_.data() - 1;
}

// Sets where it goes next. False if that depends on whether the vertex before has that neighbour.
bool Walkers::draw(Walker& walker, const Edges& edges) {
  const std::span all = edges.neighbours;
  const double total = weight_before(all.size());
  if (walker.before == kEnded || (options_.p == 1 && options_.q == 1)) {
    walker.next = all[pick(0, all.size(), walker.random.fraction() * total)];
    return true;
  }
  const auto back = std::ranges::equal_range(all, walker.before);
  const size_t first = back.begin() - all.begin();
  const size_t past = first + back.size();
  const double below = weight_before(first);
  const double above = total - weight_before(past);
  const double returning = (weight_before(past) - below) / options_.p / std::max(1.0, 1 / options_.q);
  const double drawn = walker.random.fraction() * (below + above + returning);
  if (drawn >= below + above && returning > 0) return walker.next = walker.before, true;
  walker.next =
      all[drawn < below || above == 0 ? pick(0, first, drawn) : pick(past, all.size(), drawn - below)];
  return walker.random.fraction() < std::min(options_.q, 1 / options_.q);
}

void Walkers::step() {
  for (std::vector<uint64_t> asking; !keys_.empty(); asking.clear()) {
    at_each_vertex(keys_, [&](const Edges& edges, std::span<const uint64_t> keys) {
      if (is_weighted_) {
        sums_.assign(1, 0);
        for (const Index& to : edges.neighbours) sums_.push_back(sums_.back() + edges.weight(to));
        if (!std::isfinite(sums_.back() * 1e4))
          throw Error("the weights of a vertex's edges sum to too much; scale them");
        if (sums_.back() == 0) return;
      }
      for (const uint32_t walker : keys) {
        if (!draw(walkers_[walker], edges)) asking.push_back(key_for(walkers_[walker].before, walker));
      }
    });
    sort(asking);
    keys_.clear();
    at_each_vertex(asking, [&](const Edges& edges, std::span<const uint64_t> keys) {
      for (const uint32_t walker : keys) {
        if (std::ranges::binary_search(edges.neighbours, walkers_[walker].next) != (options_.q > 1))
          keys_.push_back(key_for(walkers_[walker].here, walker));
      }
    });
    sort(keys_);
  }
  for (Walker& walker : walkers_)
    walker.before = std::exchange(walker.here, std::exchange(walker.next, kEnded));
}

}  // namespace bdgraph
