#include "libbdgraph/import/build.hpp"

#include "libbdgraph/base/threads.hpp"
#include "libbdgraph/import/edge_writer.hpp"
#include "libbdgraph/import/teamwork.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

void hand_over(Collector& input, SpanningForest* forest, EdgeWriter& writer, const Workspace& workspace,
               Progress& progress) {
  progress.begin("grouping edges", input.totals().edges);
  on_threads(workspace.workers(), [&](const std::atomic<bool>& stop) {
    EdgeWriter::Lane lane(writer);
    for (Collector::Edges edges; !stop && input.next(edges);) {
      progress.advance(edges.ends.size() / 2);
      if (forest != nullptr) forest->thin_out(edges.ends);
      lane.add(edges.ends, edges.weights);
    }
    lane.finish();
  });
}

Collector::Totals totals_of_all(const Collector::Totals& own, const Team* team) {
  if (team == nullptr) return own;
  Collector::Totals all;
  for (const Collector::Totals& each : team->share_value(own)) {
    all = {all.edges + each.edges,
           all.spare_edges + each.spare_edges,
           all.dropped_loops + each.dropped_loops,
           all.dropped_by_weight + each.dropped_by_weight,
           all.is_weighted || each.is_weighted,
           all.has_vertices || each.has_vertices};
  }
  return all;
}

std::string describe(Id id, const Traits& traits) {
  std::string text(id.name);
  if (text.empty()) append_id(id, traits.ids, text);
  return "vertex " + in_quotes(text) + " is not in " + traits.vertex_file;
}

}  // namespace

Unlisted::Unlisted(Id id, const Traits& traits)
    : Error(traits.origin + ": " + describe(id, traits)),
      number(id.number),
      name(id.name),
      cause(describe(id, traits)) {}

StoreBuilder::StoreBuilder(const GraphSource& source, const ImportPlan& plan, const Workspace& workspace,
                           Progress& progress)
    : plan_(plan),
      workspace_(workspace),
      progress_(progress),
      input_(std::make_unique<Collector>(plan_, workspace)) {
  const std::unique_ptr<EdgeSink> sink = input_->make_sink();
  traits_ = source(*sink);
  sink->finish();
  totals_ = totals_of_all(input_->totals(), workspace.team);
  if (!totals_.has_vertices) throw Error(traits_.origin + ": there are no edges or vertices in it");
  std::function<void(Id)> on_unlisted;
  if (!traits_.vertex_file.empty()) on_unlisted = [&](Id id) { throw Unlisted(id, traits_); };
  census_ = input_->count(traits_.ids, on_unlisted, progress);
}

Catalogue StoreBuilder::number_vertices(StoreWriter& writer, std::vector<uint64_t>& loads) {
  const auto number = [&](const DegreeCensus& census, SortedIds& vertices, std::vector<uint64_t>& of_blocks) {
    Numbering numbering(census, writer);
    progress_.begin("numbering vertices", numbering.vertices());
    uint64_t done = 0;
    for (SortedIds::Entry entry{}; vertices.next(entry);) {
      const Id id = plan_.ids_of != nullptr ? plan_.ids_of->id(entry.id.number) : entry.id;
      vertices.assign(numbering.assign(id, entry.degree));
      if (++done % kPage == 0) progress_.advance(kPage);
    }
    return numbering.finish(of_blocks);
  };
  Catalogue catalogue = workspace_.team == nullptr
                            ? number(census_, *input_->take_vertices(traits_.ids), loads)
                            : number_together(*workspace_.team, input_->take_vertices(traits_.ids),
                                              traits_.ids, number, loads, workspace_);
  input_->translate(progress_);
  return catalogue;
}

void StoreBuilder::describe_in(Catalogue& catalogue, bool is_thinned) const {
  catalogue.sums_repeats = plan_.sums_repeats;
  catalogue.summary.ids = plan_.ids_of != nullptr ? plan_.ids_of->summary().ids : traits_.ids;
  catalogue.summary.directed = traits_.directed ? 1 : 0;
  catalogue.summary.weighted = (totals_.is_weighted && !is_thinned) || catalogue.sums_repeats ? 1 : 0;
  catalogue.details.simple = plan_.selection.simple ? 1 : 0;
  catalogue.origin = traits_.origin;
  catalogue.first_negative = plan_.keeps_weights && plan_.selection.least < 0 ? traits_.first_negative : "";
  catalogue.reading = traits_.reading;
  catalogue.doubt = traits_.doubt;
  if (plan_.selection.limits_weights())
    catalogue.reading += plan_.selection.describe_dropped(totals_.dropped_by_weight);
  if (is_thinned)
    catalogue.reading += "; of " + counted(totals_.edges + totals_.spare_edges, "edge") +
                         ", kept only enough to tell the components";
}

void StoreBuilder::write(const File& file) {
  StoreWriter writer(file, workspace_.write_buffer_bytes());
  std::vector<uint64_t> loads;
  Catalogue catalogue = number_vertices(writer, loads);
  std::optional<SpanningForest> forest;
  const uint64_t linked = catalogue.summary.linked;
  if (plan_.only_components && totals_.edges > std::max(SpanningForest::kLeastEdges, 2 * linked))
    forest.emplace(workspace_.budget / 4);
  describe_in(catalogue, forest || totals_.spare_edges != 0);

  EdgeWriter edges(catalogue, loads, workspace_);
  hand_over(*input_, forest ? &*forest : nullptr, edges, workspace_, progress_);
  input_.reset();
  forest.reset();
  std::vector<BlockCounts> counts = edges.write(writer, progress_);
  if (const Team* team = workspace_.team) {
    gather_pieces(*team, file, writer, catalogue, counts);
    if (team->member != 0) return;
  }
  count_edges(catalogue, counts, totals_.dropped_loops);
  writer.finish(catalogue);
}

}  // namespace bdgraph
