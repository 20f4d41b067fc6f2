// PageRank. Values are in fixed point, with 2^62 for one, so sums have the same bits in any order. A row's
// sum is then also the difference of two running totals, and the loop over the edges needs no branch for
// where rows end.
#include <cmath>

#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

constexpr double kOne = 0x1p62;
constexpr double kDefaultTolerance = 1e-9;

// All values are below 2^63, and the signed conversions are single instructions.
double real(uint64_t fixed) { return static_cast<double>(static_cast<int64_t>(fixed)); }
uint64_t fixed(double real) { return static_cast<int64_t>(real); }

struct Sum {
  using Value = uint64_t;
  static constexpr Value kIdentity = 0;
  static Value combine(Value a, Value b) { return a + b; }

  static void fold(const Rows& rows, const Value* values, Range window, bool is_all, Value* results) {
    if (is_all) return add_rows(rows, results, [values](Index v) { return values + v; });
    add_rows(rows, results, [values, window](Index v) { return window.has(v) ? values + v : &kIdentity; });
  }

  template <class Locate>
  static void add_rows(const Rows& rows, Value* results, Locate locate) {
    constexpr uint32_t kStrip = 16 * kChunk;
    constexpr uint32_t kAhead = 96;
    const std::vector<uint32_t> ends = rows.ends.all();
    const uint32_t chunks = units_for(rows.edges(), kChunk);
    // Each strip is unpacked while the one before is in use, so that prefetching can run on into it.
    Index sources[2 * kStrip]{};
    Value totals[kStrip + 1];
    rows.neighbours.unpack(0, std::min(chunks, kStrip / kChunk), sources + kStrip);
    Value total = 0;
    Value before_row = 0;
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
        totals[i + 1] = total += *locate(sources[i]);
      }
      for (; row < ends.size() && ends[row] <= begin + size; ++row) {
        const Value after_row = totals[ends[row] - begin];
        results[row] += after_row - std::exchange(before_row, after_row);
      }
    }
  }
};

// Gives out each own vertex's value divided by its degree. Returns the total value of those that have no
// out-edges, and by how much the values differ from those that were given out before.
std::array<uint64_t, 2> publish(const Graph& graph, const std::vector<uint64_t>& values, bool is_first,
                                const Shared<uint64_t>& shares) {
  uint64_t dangling = 0;
  uint64_t change = 0;
  for (const OwnBlock& own : graph.own()) graph.store.read_ahead(own.block.ends[kOut]);
  for (const OwnBlock& own : graph.own()) {
    const uint64_t* value = &values[own.place];
    uint64_t* share = &shares[own.block.first];
    for (const uint32_t degree : graph.store.degrees(own.block, kOut)) {
      const uint32_t divisor = std::max(degree, 1U);
      const uint64_t next = fixed(real(*value) / divisor + 0.5);
      if (!is_first) change += std::abs(static_cast<int64_t>(next - *share)) * divisor;
      dangling += degree == 0 ? next : 0;
      *share++ = next;
      ++value;
    }
  }
  return {dangling, change};
}

// The change falls by the damping factor in each iteration, so a tolerance gives a bound that rounding
// cannot.
uint64_t most_iterations(const JobOptions& options, double tolerance) {
  if (tolerance == 0) return options.iterations.value_or(0);
  const double bound = 2 + std::log(tolerance / 2) / std::log(options.damping);
  return std::min(options.iterations.value_or(UINT64_MAX), static_cast<uint64_t>(bound));
}

struct Best {
  uint64_t value = 0;
  uint64_t ordinal = 0;
};

}  // namespace

void pagerank(Job& job) {
  Graph& graph = job.graph;
  const double damping = job.options.damping;
  const double tolerance = job.options.tolerance.value_or(job.options.iterations ? 0 : kDefaultTolerance);
  const uint64_t vertices = job.store.summary().vertices;
  const uint64_t unlinked = vertices - graph.linked();
  graph.plan_memory(sizeof(uint64_t) * (uint64_t{graph.linked()} + graph.range_of(job.world.part).size()), 1);

  // Its `extra` is the value of each vertex that has no edges.
  Milestone at{0, fixed(kOne / real(vertices))};
  std::vector<uint64_t> values(graph.own_vertices(), at.extra);
  at = job.checkpoints.restore(graph, values).value_or(at);
  std::string last_change;
  {
    Spread<Sum> spread(graph, scheme_of(job.options), false);
    uint64_t unlinked_change = 0;
    for (bool is_first = true;; is_first = false) {
      std::array<uint64_t, 2> totals = publish(graph, values, is_first, spread.values());
      job.world.combine(totals, MPI_SUM);
      const double change = static_cast<double>(totals[1] + unlinked_change) / kOne;
      if (is_first) {
        job.end_setup();
      } else {
        last_change = ", change " + rounded(change);
        job.end_superstep("iteration " + std::to_string(at.superstep), "change " + rounded(change));
      }
      if (at.superstep >= most_iterations(job.options, tolerance) || (!is_first && change < tolerance)) break;
      if (!is_first) job.checkpoints.save_if_due(at, graph, values);

      std::ranges::fill(values, 0);
      spread.run(values);
      const uint64_t base =
          fixed(((1 - damping) * kOne + damping * real(totals[0] + unlinked * at.extra)) / real(vertices));
      for (uint64_t& value : values) value = base + fixed(damping * real(value));
      unlinked_change = unlinked * std::abs(static_cast<int64_t>(base - at.extra));
      at = {at.superstep + 1, base};
    }
  }

  Best best;
  job.write(std::move(values), [&](const uint64_t* own, Index, Ordinal ordinal, std::string& out) {
    const uint64_t value = own != nullptr ? *own : at.extra;
    if (value > best.value) best = {value, ordinal};
    append_number(real(value) / kOne, out);
  });
  const uint64_t highest = job.world.combined(best.value, MPI_MAX);
  std::string summary = counted(at.superstep, "iteration") + last_change + "; the highest is vertex ";
  job.append_id(job.world.combined(best.value == highest ? best.ordinal : vertices, MPI_MIN), summary);
  job.conclude(summary + ", with " + rounded(real(highest) / kOne));
}

}  // namespace bdgraph
