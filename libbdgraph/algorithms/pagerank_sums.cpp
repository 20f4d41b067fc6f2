//   pull-nodiv  Each vertex adds up what its in-neighbours gave out, which they had divided by their degrees.
//   pull        The same, but it reads each one's value and degree, and divides.
//   push        Each vertex adds its share to the sum of each out-neighbour.
//   edge        The same in one loop over the edges, with no branch for where rows end.
#include "libbdgraph/algorithms/pagerank_sums.hpp"

namespace bdgraph {
namespace {

uint64_t share_of(uint64_t value, uint32_t divisor) { return fixed(real(value) / divisor + 0.5); }

// A row's sum is the difference of two running totals, so the loop over the edges needs no branch for where
// rows end.
template <class Locate, class Read>
void add_rows(const Rows& rows, uint64_t* results, Locate locate, Read read) {
  constexpr uint32_t kAhead = 96;
  const std::vector<uint32_t> ends = rows.ends.all();
  const uint32_t chunks = units_for(rows.edges(), kChunk);
  // Each strip is unpacked while the one before is in use, so that prefetching can run on into it.
  Index sources[2 * kStrip];
  uint64_t totals[kStrip + 1];
  std::fill_n(sources, 2 * kStrip, 0);
  rows.neighbours.unpack(0, std::min(chunks, kStrip / kChunk), sources + kStrip);
  uint64_t total = 0;
  uint64_t before_row = 0;
  size_t row = 0;
  for (uint32_t begin = 0; begin < rows.edges(); begin += kStrip) {
    std::copy_n(sources + kStrip, kStrip, sources);
    rows.neighbours.unpack((begin + kStrip) / kChunk, std::min(chunks, (begin + 2 * kStrip) / kChunk),
                           sources + kStrip);
    const uint32_t size = std::min(kStrip, rows.edges() - begin);
    totals[0] = total;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; ++i) {
      // Into the second level of the cache, which can have more misses under way than the first.
      __builtin_prefetch(locate(sources[i + kAhead]), 0, 2);
      totals[i + 1] = total += read(sources[i]);
    }
    for (; row < ends.size() && ends[row] <= begin + size; ++row) {
      const uint64_t after_row = totals[ends[row] - begin];
      results[row] += after_row - std::exchange(before_row, after_row);
    }
  }
}

template <class Add>
void add_to_ends(const Rows& rows, bool by_edge, const uint64_t* of_rows, Range window, Add add) {
  if (by_edge) {
    return for_each_strip(rows, [&](std::span<const uint32_t> from, std::span<const Index> to) {
      for (size_t i = 0; i < to.size(); ++i) {
        if (window.has(to[i])) add(to[i], of_rows[from[i]]);
      }
    });
  }
  RowCursor cursor;
  cursor.open(rows);
  for (uint32_t row = 0; row < rows.count; ++row) {
    const uint64_t share = of_rows[row];
    for (const Index to : within(cursor.neighbours(row), window)) add(to, share);
  }
}

std::unique_ptr<Shared<uint32_t>> all_divisors(const Graph& graph) {
  auto divisors = std::make_unique<Shared<uint32_t>>(graph.world, graph.linked());
  for (const Visit& visit : graph.dealt_visits()) {
    const Block& block = graph.blocks()[visit.block];
    uint32_t* divisor = &(*divisors)[block.first];
    for (const uint32_t degree : graph.store.degrees(block, kOut)) *divisor++ = std::max(degree, 1U);
  }
  return divisors;
}

}  // namespace

void PageRankSums::Sum::fold(const Rows& rows, const Value* values, Range window, bool is_all,
                             Value* results) const {
  if (rows.edges() == 0) return;
  const auto anywhere = [values](Index v) { return values + v; };
  const auto in_window = [values, window](Index v) { return window.has(v) ? values + v : &kIdentity; };
  if (divisors != nullptr) {
    add_rows(rows, results, in_window,
             [&, by = divisors](Index v) { return window.has(v) ? share_of(values[v], by[v]) : 0; });
  } else if (is_all) {
    add_rows(rows, results, anywhere, [=](Index v) { return *anywhere(v); });
  } else {
    add_rows(rows, results, in_window, [=](Index v) { return *in_window(v); });
  }
}

void PageRankSums::Sum::scatter(const Rows& rows, const Value* of_rows, Range window, Value* sums) const {
  const bool by_edge = variant == PageRankVariant::kEdge;
  if (is_alone)
    return add_to_ends(rows, by_edge, of_rows, window, [sums](Index v, Value x) { sums[v] += x; });
  add_to_ends(rows, by_edge, of_rows, window,
              [sums](Index v, Value x) { __atomic_fetch_add(&sums[v], x, __ATOMIC_RELAXED); });
}

PageRankSums::PageRankSums(Graph& graph, Scheme scheme, PageRankVariant variant)
    : graph_(graph),
      divisors_(variant == PageRankVariant::kPull ? all_divisors(graph) : nullptr),
      spread_(graph, scheme, false,
              {variant, graph.world.locals() == 1, divisors_ ? divisors_->data() : nullptr}) {}

std::array<uint64_t, 2> PageRankSums::publish(const std::vector<uint64_t>& values, bool is_first) const {
  const bool gives_whole = divisors_ != nullptr;
  uint64_t dangling = 0;
  uint64_t change = 0;
  for (const OwnBlock& own : graph_.own()) graph_.store.read_ahead(own.block.ends[kOut]);
  for (const OwnBlock& own : graph_.own()) {
    const uint64_t* value = &values[own.place];
    uint64_t* given = &spread_.values()[own.block.first];
    for (const uint32_t degree : graph_.store.degrees(own.block, kOut)) {
      const uint32_t divisor = std::max(degree, 1U);
      const uint64_t share = share_of(*value, divisor);
      if (!is_first) {
        const uint64_t before = gives_whole ? share_of(*given, divisor) : *given;
        change += std::abs(static_cast<int64_t>(share - before)) * divisor;
      }
      dangling += degree == 0 ? share : 0;
      *given++ = gives_whole ? *value : share;
      ++value;
    }
  }
  return {dangling, change};
}

double PageRankSums::collect(std::vector<uint64_t>& values) {
  std::ranges::fill(values, 0);
  return spread_.run(values);
}

}  // namespace bdgraph
