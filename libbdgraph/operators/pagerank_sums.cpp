//   pull-nodiv  Each vertex adds up what its in-neighbours gave out, which they had divided by their degrees.
//   pull        The same, but it reads each one's value and degree, and divides.
//   push        Each vertex adds its share to the sum of each out-neighbour.
//   edge        The same in one loop over the edges, with no branch for where rows end.
#include "libbdgraph/operators/pagerank_sums.hpp"

#include <cmath>

namespace bdgraph {
namespace {

uint64_t share_of(uint64_t value, uint32_t divisor) { return fixed(real(value) / divisor + 0.5); }

uint64_t share_by_weight(uint64_t given, double weight) {
  return fixed(std::bit_cast<double>(given) * weight + 0.5);
}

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
      totals[i + 1] = total += read(sources[i], begin + i);
    }
    for (; row < ends.size() && ends[row] <= begin + size; ++row) {
      const uint64_t after_row = totals[ends[row] - begin];
      results[row] += after_row - std::exchange(before_row, after_row);
    }
  }
}

template <class Add>
void add_to_ends(const Rows& rows, bool by_edge, const uint64_t* of_rows, Range band, Add add) {
  if (by_edge) {
    return for_each_strip(rows, [&](std::span<const uint32_t> from, std::span<const Index> to) {
      for (size_t i = 0; i < to.size(); ++i) {
        if (band.has(to[i])) add(to[i], of_rows[from[i]]);
      }
    });
  }
  RowCursor cursor;
  cursor.open(rows);
  for (uint32_t row = 0; row < rows.count; ++row) {
    const uint64_t share = of_rows[row];
    cursor.for_neighbours(row, [&](std::span<const Index> all, uint32_t) {
      for (const Index to : within(all, band)) add(to, share);
    });
  }
}

template <class Add>
void add_by_weight(const Rows& rows, const uint64_t* of_rows, Range band, Add add) {
  uint32_t edge = 0;
  for_each_strip(rows, [&](std::span<const uint32_t> from, std::span<const Index> to) {
    for (size_t i = 0; i < to.size(); ++i, ++edge) {
      if (band.has(to[i])) add(to[i], share_by_weight(of_rows[from[i]], rows.weight(edge)));
    }
  });
}

// The terms are added as integers, so the order of a vertex's edges cannot change a bit of the sum.
template <class Weight>
double sum_in_any_order(uint32_t begin, uint32_t end, Weight weight) {
  double most = 0;
  for (uint32_t edge = begin; edge < end; ++edge) most = std::max(most, weight(edge));
  if (!std::isnormal(most)) return most;
  const double scale = std::ldexp(1.0, -std::ilogb(most));
  __uint128_t sum = 0;
  for (uint32_t edge = begin; edge < end; ++edge) sum += fixed(weight(edge) * scale * 0x1p61);
  return static_cast<double>(sum) * 0x1p-61 / scale;
}

std::vector<double> own_out_weights(LocalGraph& graph) {
  std::vector<double> sums(graph.own_vertices());
  for (const OwnBlock& own : graph.own()) {
    const Block& block = own.block;
    const Bytes weights = graph.store.read(block.weights);
    double* sum = &sums[own.place];
    uint32_t edge = 0;
    for (const uint32_t degree : graph.store.degrees(block, kOut)) {
      *sum = sum_in_any_order(edge, edge + degree,
                              [&](uint32_t i) { return weight_in(weights, block.edges[kOut], i); });
      edge += degree;
      if (*sum != 0 && !std::isnormal(kOne / *sum))
        throw Error("the weights of a vertex's edges sum to too much or too little for PageRank; scale them");
      ++sum;
    }
  }
  return sums;
}

std::unique_ptr<Shared<uint32_t>> all_divisors(const LocalGraph& graph) {
  auto divisors = std::make_unique<Shared<uint32_t>>(graph.world, graph.linked());
  for (const Visit& visit : graph.dealt_visits()) {
    const Block& block = graph.blocks()[visit.block];
    uint32_t* divisor = &(*divisors)[block.first];
    for (const uint32_t degree : graph.store.degrees(block, kOut)) *divisor++ = std::max(degree, 1U);
  }
  return divisors;
}

}  // namespace

void PageRankSums::Sum::fold(const Rows& rows, const Value* values, Range band, bool is_all,
                             Value* results) const {
  if (rows.edges() == 0) return;
  const auto anywhere = [values](Index v) { return values + v; };
  const auto in_band = [values, band](Index v) { return band.has(v) ? values + v : &kIdentity; };
  if (is_weighted) {
    add_rows(rows, results, in_band,
             [&](Index v, size_t edge) { return share_by_weight(*in_band(v), rows.weight(edge)); });
  } else if (divisors != nullptr) {
    add_rows(rows, results, in_band,
             [&, by = divisors](Index v, size_t) { return band.has(v) ? share_of(values[v], by[v]) : 0; });
  } else if (is_all) {
    add_rows(rows, results, anywhere, [=](Index v, size_t) { return *anywhere(v); });
  } else {
    add_rows(rows, results, in_band, [=](Index v, size_t) { return *in_band(v); });
  }
}

void PageRankSums::Sum::scatter(const Rows& rows, const Value* of_rows, Range band, Value* sums) const {
  const auto with = [&](auto add) {
    is_weighted ? add_by_weight(rows, of_rows, band, add)
                : add_to_ends(rows, variant == PageRankVariant::kEdge, of_rows, band, add);
  };
  is_alone ? with([sums](Index v, Value x) { sums[v] += x; })
           : with([sums](Index v, Value x) { __atomic_fetch_add(&sums[v], x, __ATOMIC_RELAXED); });
}

PageRankSums::PageRankSums(LocalGraph& graph, Scheme scheme, PageRankVariant variant, bool is_weighted)
    : graph_(graph),
      out_weights_(is_weighted ? std::optional(own_out_weights(graph)) : std::nullopt),
      divisors_(variant == PageRankVariant::kPull && !is_weighted ? all_divisors(graph) : nullptr),
      spread_(graph, scheme, false,
              {variant, is_weighted, graph.world.locals() == 1, divisors_ ? divisors_->data() : nullptr}) {}

PageRankSums PageRankSums::planned(Run& run, const Workload& workload) {
  LocalGraph& graph = run.graph;
  const bool is_weighted = run.whole.is_weighted();
  auto [scheme, variant] = run.choose(workload);
  if (is_weighted && !scatters(variant))
    variant = run.store.has_weights_for(kIn) ? PageRankVariant::kPullNoDivide : PageRankVariant::kPush;
  run.runtime.say("variant " + name_of(variant));
  const uint64_t own = graph.range_of(run.world.part).size();
  const double share_read =
      scatters(variant) && scheme != Scheme::kEdgeCombining ? 1 : 1.0 / run.world.parts();
  const double for_weights =
      share_read * static_cast<double>(weight_bytes(run.store)) + static_cast<double>(own * sizeof(double));
  graph.plan_memory(state_bytes(workload, variant, graph.linked(), own) +
                        (is_weighted ? static_cast<uint64_t>(for_weights) : 0),
                    1, share_read);
  return {graph, scheme, variant, is_weighted};
}

std::array<uint64_t, 2> PageRankSums::publish_by_weight(const std::vector<uint64_t>& values,
                                                        bool is_first) const {
  uint64_t dangling = 0;
  uint64_t change = 0;
  for (const OwnBlock& own : graph_.own()) {
    for (uint32_t row = 0; row < own.block.rows; ++row) {
      const uint64_t value = values[own.place + row];
      const double total = out_weights_.value()[own.place + row];
      const double divisor = total != 0 ? total : 1;
      uint64_t& given = spread_.values()[own.block.first + row];
      const double share = real(value) / divisor;
      if (!is_first) change += fixed(std::abs(share - std::bit_cast<double>(given)) * divisor);
      dangling += total == 0 ? value : 0;
      given = std::bit_cast<uint64_t>(share);
    }
  }
  return {dangling, change};
}

std::array<uint64_t, 2> PageRankSums::publish(const std::vector<uint64_t>& values, bool is_first) const {
  if (out_weights_) return publish_by_weight(values, is_first);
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
