// Takes a graph's input on any number of threads, and later gives its edges back with indices for their ends.
#pragma once

#include "libbdgraph/import/id_tables.hpp"
#include "libbdgraph/import/spanning_forest.hpp"
#include "libbdgraph/store/selection.hpp"

namespace bdgraph {

struct ImportPlan {
  Selection selection = {};
  bool keeps_weights = true;
  // Of a large graph little more than a spanning forest is then stored, which needs next to no sorting.
  bool only_components = false;
  uint64_t likely_ids = uint64_t{1} << 22;  // Ids that are numbers are probably below this.
  const Store* ids_of = nullptr;  // If there is one, the ids are its ordinals, and stand for its ids.
  bool sums_repeats = false;      // They then become one edge.
};

class Collector {
 public:
  struct Totals {
    uint64_t edges = 0;
    uint64_t spare_edges = 0;  // Left out, as their ends were connected already.
    uint64_t dropped_loops = 0;
    uint64_t dropped_by_weight = 0;
    bool is_weighted = false;
    bool has_vertices = false;
  };

  // The ends of some edges, in pairs, and their weights unless all are 1.
  struct Edges {
    std::vector<Index> ends;
    std::vector<double> weights;
    Buffer buffer;
  };

  Collector(const ImportPlan& plan, const Workspace& workspace);

  // The calls come in this order. The sink must have been finished before the second.
  std::unique_ptr<EdgeSink> make_sink();
  const Totals& totals() const { return totals_; }
  // `on_unlisted` is as in SpilledIds.
  DegreeCensus count(IdKind kind, const std::function<void(Id)>& on_unlisted, Progress& progress);
  std::unique_ptr<SortedIds> take_vertices(IdKind kind);
  // Once those have their indices.
  void translate(Progress& progress);
  // From any thread. False when all edges have been given.
  bool next(Edges& edges);

 private:
  class Sink;

  // The tags of the ends, each in `width` bytes, and then any weights.
  struct Batch {
    Scratch::Chunk chunk;
    uint32_t ends;
    uint32_t spilled_ends;
    uint8_t width;
  };

  void thin_out(std::vector<uint64_t>& ends);
  IdTables& tables_for(const IdList& ids);
  uint32_t spill(const IdList& ids, std::span<const IdTables::Tag> tags, Mention mention);

  const ImportPlan& plan_;
  const Workspace& workspace_;
  std::mutex mutex_;
  std::unique_ptr<IdTables> tables_;
  std::unique_ptr<SpilledIds> spilled_;   // Its ends are in the order of the batches.
  std::optional<SpanningForest> forest_;  // Over the ids that are small numbers.
  Scratch scratch_;
  std::vector<Batch> batches_;
  size_t next_batch_ = 0;
  Totals totals_;
};

}  // namespace bdgraph
