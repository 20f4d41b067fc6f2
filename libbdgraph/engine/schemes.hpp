// How parts tell each other their vertices' values.
//
//   vpc-mw    Each sends its values to part 0, which broadcasts them all.
//   vpc-ring  The values go round a ring, in one step fewer than there are parts.
//   epc       Each combines its values by destination vertex, and sends each other part only its own.
#pragma once

#include <optional>

#include "libbdgraph/engine/graph.hpp"

namespace bdgraph {

enum class Scheme { kMasterWorker, kRing, kEdgeCombining };

inline constexpr uint64_t kRingPieceBytes = 64 * kKiB;

// `values` has a place for every linked vertex, and each part has filled in its own.
void gather_at_first_part(const Graph& graph, const SharedBytes& values, size_t value_bytes);
// Leaves all of them with every part. kEdgeCombining counts as kRing.
void share_values(const Graph& graph, Scheme scheme, const SharedBytes& values, size_t value_bytes);

// For epc: the edges that leave this part's vertices, in a row for each vertex that they reach. The rows are
// dealt to the part's ranks by block.
struct Boundary {
  Boundary(Graph& graph, bool both_directions);

  std::vector<PackedRows> pieces;  // Grouped by the rank that owns their vertices.
  size_t rows = 0;
  std::optional<Exchange> exchange;
  std::vector<uint32_t> places;  // Among this rank's own values, for each row that comes in.
};

// Combines, for each vertex, the values of its in-neighbours, or of all its neighbours. An Operation has:
//   Value, kIdentity, and combine(a, b), which must give the same bits in any order;
//   fold(rows, values, window, is_all, results), which combines each row's values within the window, if
//   that is not all that the rows have, into its result.
template <class Operation>
class Spread {
 public:
  using Value = typename Operation::Value;

  Spread(Graph& graph, Scheme scheme, bool both_directions)
      : graph_(graph),
        scheme_(scheme),
        both_directions_(both_directions),
        values_(graph.world, graph.linked()) {
    if (scheme == Scheme::kEdgeCombining && graph.world.parts() > 1)
      boundary_.emplace(graph, both_directions);
  }

  // Each rank fills in its own vertices before run().
  const Shared<Value>& values() const { return values_; }

  // Combines into `results`, which has a place for each own vertex. Collective.
  void run(std::span<Value> results) {
    graph_.world.sync();
    boundary_ ? push(results) : pull(results);
    graph_.world.sync();
  }

 private:
  void pull(std::span<Value> results) {
    share_values(graph_, scheme_, values_, sizeof(Value));
    const marks::Region region("sweep");
    const std::vector<Range> windows = graph_.windows({0, graph_.linked()}, sizeof(Value));
    for (const Range window : windows) {
      sweep(graph_, graph_.own_visits(), both_directions_,
            [&](uint32_t block, const Rows& in, const Rows& out) {
              for (const Rows* rows : {&in, &out}) {
                Operation::fold(*rows, values_.data(), window, windows.size() == 1,
                                &results[graph_.own_block(block).place]);
              }
            });
    }
  }

  void push(std::span<Value> results) {
    outgoing_.assign(boundary_->rows, Operation::kIdentity);
    const std::vector<Range> windows = graph_.windows(graph_.range_of(graph_.world.part), sizeof(Value));
    for (const Range window : windows) {
      Value* out = outgoing_.data();
      for (const PackedRows& piece : boundary_->pieces) {
        Operation::fold(piece.view(), values_.data(), window, windows.size() == 1, out);
        out += piece.count;
      }
    }
    boundary_->exchange->run(outgoing_, incoming_);
    for (size_t i = 0; i < incoming_.size(); ++i) {
      Value& result = results[boundary_->places[i]];
      result = Operation::combine(result, incoming_[i]);
    }
  }

  Graph& graph_;
  Scheme scheme_;
  bool both_directions_;
  Shared<Value> values_;
  std::optional<Boundary> boundary_;
  std::vector<Value> outgoing_;
  std::vector<Value> incoming_;
};

}  // namespace bdgraph
