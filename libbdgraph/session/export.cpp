#include "libbdgraph/session/export.hpp"

#include "bdgraph/operators.hpp"
#include "libbdgraph/base/events.hpp"
#include "libbdgraph/io/graph_xml.hpp"
#include "libbdgraph/store/each_edge.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// Rank 0 calls visit(from, to, weight) for each edge, and for an undirected one once. Collective.
template <class Function>
void for_all_edges(const Graph& graph, Function visit) {
  constexpr int kBlocksAhead = 4;
  const Column<Label> labels = own_labels(graph);
  const Runtime& runtime = graph.state().runtime;
  if (runtime.world.rank != 0) return;
  const LocalGraph local(runtime.world, *graph.state().store, runtime.workspace.budget);
  const std::vector<Visit> visits = visits_of_all(local.blocks());
  EdgeReader reader(local.store, kOut, 0, kBlocksAhead);
  // Where the labels do not fit, many edges share the cost of going through them.
  const std::vector<Range> bands = local.bands({0, local.linked()}, sizeof(Label));
  struct Edge {
    Label from;
    Index to;
    Label label;
    double weight;
  };
  const size_t most = bands.size() == 1 ? kPage : local.budget() / 4 / sizeof(Edge);
  std::vector<Edge> edges;
  edges.reserve(most);
  const auto flush = [&] {
    for (const Range band : bands) {
      for (Edge& edge : edges) {
        if (band.has(edge.to)) edge.label = labels[edge.to];
      }
    }
    for (const Edge& edge : edges) visit(edge.from, edge.label, edge.weight);
    edges.clear();
  };
  reader.start(visits, graph.is_weighted());
  for (const Visit& each : visits) {
    for_each_edge(reader.next(), local.blocks()[each.block].first, [&](Index from, Index to, double weight) {
      if (graph.is_directed() || from <= to) edges.push_back({labels[from], to, {}, weight});
      if (edges.size() == most) flush();
    });
    report_progress("writing", each.block, visits.size());
  }
  flush();
}

void copy(const File& from, ResultFile& to) {
  std::vector<std::byte> bytes(kMiB);
  for (uint64_t offset = 0; offset < from.size(); offset += kMiB)
    to.append(Bytes(bytes).first(from.read_at(offset, bytes)));
  to.commit();
}

}  // namespace

Export::Export(const Runtime& runtime, const Destination& destination)
    : runtime_(runtime), suffix_(destination.suffix()) {
  if (!is_store() && !is_among(suffix_, ".graphml .gexf")) {
    table_.emplace(runtime, destination);
  } else if (runtime.world.rank == 0) {
    file_.emplace(destination, runtime.workspace.write_buffer_bytes());
  }
}

// In a table for Gephi, a column says that edges have no direction.
void Export::write_table(const Graph& graph) {
  const Store& store = *graph.state().store;
  const bool has_types = !graph.is_directed() && is_among(suffix_, ".csv .tsv");
  std::vector<Field> fields{id_field("source", store), id_field("target", store)};
  if (graph.is_weighted()) fields.push_back({"weight", cells::Kind::kReal});
  if (has_types) fields.push_back({"type", cells::Kind::kText});
  table_->begin(std::move(fields));
  const std::span strips = table_->strips();
  for_all_edges(graph, [&](Label from, Label to, double weight) {
    add_id(store.id(static_cast<Ordinal>(from)), strips[0]);
    add_id(store.id(static_cast<Ordinal>(to)), strips[1]);
    if (graph.is_weighted()) strips[2].add_bits(std::bit_cast<uint64_t>(weight));
    if (has_types) strips.back().add_text("Undirected");
    if (strips[0].size() == kIdsInPage) table_->add_rows();
  });
  table_->add_rows();
  table_->end();
  if (const uint64_t lost = store.summary().vertices - store.summary().linked; lost != 0)
    runtime_.note("a table of edges leaves out " + counted(lost, "vertex", "vertices") +
                  " with no edge; GraphML, GEXF and a store keep them");
}

void Export::write(const Graph& graph) {
  const Store& store = *graph.state().store;
  if (table_) return write_table(graph);
  if (is_store()) return file_ ? copy(store.file(), *file_) : void();
  std::optional<XmlWriter> xml;
  if (file_) {
    xml.emplace(*file_, suffix_ == ".gexf", store.summary().ids, graph.is_directed(), graph.is_weighted());
    for (Ordinal ordinal = 0; ordinal < graph.vertex_count(); ++ordinal) xml->vertex(store.id(ordinal));
  }
  for_all_edges(graph, [&](Label from, Label to, double weight) {
    xml->edge(store.id(static_cast<Ordinal>(from)), store.id(static_cast<Ordinal>(to)), weight);
  });
  if (xml) xml->finish();
}

}  // namespace bdgraph
