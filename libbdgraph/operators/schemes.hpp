// How parts tell each other their vertices' values.
//
//   vpc-mw    Each sends its values to part 0, which broadcasts them all.
//   vpc-ring  The values go round a ring, in one step fewer than there are parts.
//   epc       Each combines its values by destination vertex, and sends each other part only its own.
#pragma once

#include <optional>

#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/runtime/choices.hpp"
#include "libbdgraph/runtime/local_graph.hpp"

namespace bdgraph {

inline constexpr uint64_t kRingPieceBytes = 64 * kKiB;

// `values` has a place for every linked vertex, and each part has filled in its own.
void gather_at_first_part(const LocalGraph& graph, const SharedBytes& values, size_t value_bytes);
// Part 0 has filled in all of them.
void broadcast_from_first_part(const LocalGraph& graph, const SharedBytes& values, size_t value_bytes);
// Leaves all of them with every part. kEdgeCombining counts as kRing. Returns the seconds that it took.
double share_values(const LocalGraph& graph, Scheme scheme, const SharedBytes& values, size_t value_bytes);

// Moves what all parts have counted to the owners of the vertices.
void sum_at_owners(const LocalGraph& graph, std::span<uint64_t> counts);

// For epc: the edges that leave this part's vertices, in a row for each vertex that they reach. The rows are
// dealt to the part's ranks by block.
struct Boundary {
  // It keeps either the edges or the vertices of the rows.
  Boundary(LocalGraph& graph, bool both_directions, bool keeps_edges, bool with_weights);

  std::vector<PackedRows> pieces;  // Grouped by the rank that owns their vertices.
  std::vector<Index> targets;
  size_t rows = 0;
  std::optional<Exchange> exchange;
  std::vector<uint32_t> places;  // Among this rank's own values, for each row that comes in.
};

// Combines, for each vertex, the values of its in-neighbours, or of all its neighbours. An Operation has:
//   Value, kIdentity, and combine(a, b), which must give the same bits in any order;
//   fold(rows, values, band, is_all, results), which combines each row's values within the band, if
//   that is not all that the rows have, into its result.
// The rows have weights if it has uses_weights(), and that is true.
// It may also have scatters(). If that is true, it goes along out-edges instead, with
//   scatter(rows, the rows' values, band, sums), which combines them into the sums within the band.
template <class Operation>
class Spread {
 public:
  using Value = typename Operation::Value;

  Spread(LocalGraph& graph, Scheme scheme, bool both_directions, Operation operation = {})
      : graph_(graph),
        scheme_(scheme),
        both_directions_(both_directions),
        operation_(operation),
        values_(graph.world, graph.linked()) {
    if constexpr (kCanScatter) {
      if (operation.scatters()) sums_.emplace(graph.world, graph.linked(), Operation::kIdentity);
    }
    if (scheme == Scheme::kEdgeCombining && graph.world.parts() > 1)
      boundary_.emplace(graph, both_directions, !sums_, uses_weights() && !sums_);
  }

  // Each rank fills in its own vertices before run().
  const Shared<Value>& values() const { return values_; }

  // Combines into `results`, which has a place for each own vertex. Returns the seconds spent exchanging.
  // Collective.
  double run(std::span<Value> results) {
    graph_.world.sync();
    double seconds = boundary_ ? 0 : share_values(graph_, scheme_, values_, sizeof(Value));
    {
      const marks::Region region("sweep");
      sums_ ? scatter(results) : boundary_ ? fold_boundary() : fold_own(results);
    }
    if (boundary_) seconds = exchange(results);
    graph_.world.sync();
    return seconds;
  }

 private:
  static constexpr bool kCanScatter = requires(Operation operation) { operation.scatters(); };

  bool uses_weights() const {
    if constexpr (requires { operation_.uses_weights(); }) return operation_.uses_weights();
    return false;
  }

  void fold_own(std::span<Value> results) {
    const std::vector<Range> bands = graph_.bands({0, graph_.linked()}, sizeof(Value));
    for (const Range band : bands) {
      sweep(
          graph_, graph_.own_visits(), both_directions_,
          [&](uint32_t block, const Rows& in, const Rows& out) {
            for (const Rows* rows : {&in, &out}) {
              operation_.fold(*rows, values_.data(), band, bands.size() == 1,
                              &results[graph_.own_block(block).place]);
            }
          },
          uses_weights());
    }
  }

  void fold_boundary() {
    outgoing_.assign(boundary_->rows, Operation::kIdentity);
    const std::vector<Range> bands = graph_.bands(graph_.range_of(graph_.world.part), sizeof(Value));
    for (const Range band : bands) {
      Value* out = outgoing_.data();
      for (const PackedRows& piece : boundary_->pieces) {
        operation_.fold(piece.view(), values_.data(), band, bands.size() == 1, out);
        out += piece.count;
      }
    }
  }

  // With epc, from the part's vertices to all. Otherwise from all to the part's.
  void scatter(std::span<Value> results) {
    const std::vector<Visit> visits = boundary_ ? graph_.own_visits() : graph_.dealt_visits();
    const Range targets = boundary_ ? Range{0, graph_.linked()} : graph_.range_of(graph_.world.part);
    EdgeReader& edges = graph_.reader(kOut);
    for (const Range band : graph_.bands(targets, sizeof(Value))) {
      edges.start(visits, uses_weights());
      for (const Visit& visit : visits) {
        if constexpr (kCanScatter)
          operation_.scatter(edges.next(), &values_[graph_.blocks()[visit.block].first], band, sums_->data());
      }
    }
    graph_.world.sync();
    const auto take = [&](Index vertex) { return std::exchange((*sums_)[vertex], Operation::kIdentity); };
    if (boundary_) {
      outgoing_.resize(boundary_->rows);
      std::ranges::transform(boundary_->targets, outgoing_.begin(), take);
      return;
    }
    for (const OwnBlock& own : graph_.own()) {
      for (uint32_t row = 0; row < own.block.rows; ++row)
        results[own.place + row] = Operation::combine(results[own.place + row], take(own.block.first + row));
    }
  }

  double exchange(std::span<Value> results) {
    Stopwatch watch;
    boundary_->exchange->run(outgoing_, incoming_);
    const double seconds = watch.lap();
    for (size_t i = 0; i < incoming_.size(); ++i) {
      Value& result = results[boundary_->places[i]];
      result = Operation::combine(result, incoming_[i]);
    }
    return seconds;
  }

  LocalGraph& graph_;
  Scheme scheme_;
  bool both_directions_;
  Operation operation_;
  Shared<Value> values_;
  std::optional<Shared<Value>> sums_;  // For an operation that scatters.
  std::optional<Boundary> boundary_;
  std::vector<Value> outgoing_;
  std::vector<Value> incoming_;
};

}  // namespace bdgraph
