#include "libbdgraph/partition/assignment.hpp"

#include "libbdgraph/base/appender.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/import/edge_writer.hpp"
#include "libbdgraph/import/numbering.hpp"
#include "libbdgraph/io/lines.hpp"
#include "libbdgraph/store/each_edge.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// Calls visit(ordinal, index) for all vertices, in the order of their ids.
template <class Function>
void for_each_ordinal(const Store& store, Function visit) {
  Ordinal ordinal = 0;
  for (size_t page = 0; page < store.id_pages().size(); ++page) {
    for (const Index vertex : store.indices(page)) visit(ordinal++, vertex);
  }
}

// Of all vertices, by index.
std::vector<uint32_t> loads_of(const Store& store) {
  std::vector<uint32_t> loads(store.summary().vertices);
  for (const Block& block : store.linked_blocks()) {
    for (const Direction direction : {kOut, kIn}) {
      if (store.stored(direction) != direction) continue;
      Index vertex = block.first;
      for (const uint32_t degree : store.degrees(block, direction)) loads[vertex++] += degree;
    }
  }
  return loads;
}

void copy_edges(const Store& store, const std::vector<Index>& new_index, EdgeWriter& writer,
                Progress& progress) {
  const bool directed = store.summary().directed != 0;
  const std::vector<Visit> visits = visits_of_all(store.linked_blocks());
  EdgeReader reader(store, kOut, 0, 2);
  reader.start(visits, true);
  EdgeWriter::Lane lane(writer);
  progress.begin("grouping edges", visits.size());
  for (const Block& block : store.linked_blocks()) {
    for_each_edge(reader.next(), block.first, [&](Index from, Index to, double weight) {
      if (directed || to <= from) lane.add({{new_index[from], new_index[to]}}, {{weight}});
    });
    progress.advance(1);
  }
  lane.finish();
}

}  // namespace

Assignment assign_by_hash(const Store& store, int parts) {
  Assignment assignment(store.summary().linked);
  for_each_ordinal(store, [&](Ordinal ordinal, Index vertex) {
    if (vertex < assignment.size()) assignment[vertex] = mix(ordinal) % parts;
  });
  return assignment;
}

Assignment assign_by_range(const Store& store, int parts) {
  Assignment assignment(store.summary().linked);
  const std::vector<uint32_t> loads = loads_of(store);
  uint64_t before = 0;
  for_each_ordinal(store, [&](Ordinal, Index vertex) {
    if (vertex >= assignment.size()) return;
    assignment[vertex] = (before + loads[vertex] / 2) * parts / (2 * store.summary().edges + 1);
    before += loads[vertex];
  });
  return assignment;
}

Assignment read_assignment(const Store& store, int parts, const std::string& path) {
  Assignment assignment(store.summary().linked);
  Progress progress;
  Lines lines(path, progress);
  const auto next_entry = [&] {
    for (std::string_view line; lines.next(line);) {
      if (!trimmed(line).empty() && !starts_with_any(line, "#%")) return trimmed(line);
    }
    return std::string_view();
  };
  const std::string graph = "the graph has " + counted(store.summary().vertices, "vertex", "vertices");
  for_each_ordinal(store, [&](Ordinal ordinal, Index vertex) {
    const std::string_view entry = next_entry();
    if (entry.empty()) lines.fail_at(0, "it gives " + counted(ordinal, "part") + ", but " + graph);
    const std::optional part = parse<Part>(entry);
    if (!part || *part >= parts)
      lines.fail(in_quotes(entry) + " is not a part's number from 0 to " + std::to_string(parts - 1));
    if (vertex < assignment.size()) assignment[vertex] = *part;
  });
  if (!next_entry().empty()) lines.fail("this line is one too many, since " + graph);
  return assignment;
}

void write_for_metis(const Store& store, const File& file) {
  std::vector<Ordinal> ordinals(store.summary().vertices);
  for_each_ordinal(store, [&](Ordinal ordinal, Index vertex) { ordinals[vertex] = ordinal; });
  RowCursor cursor;
  std::vector<Ordinal> neighbours;
  // Leaves the distinct neighbours, and returns the load.
  const auto gather = [&](Index vertex) {
    const Block& block = store.blocks()[store.block_of(vertex)];
    neighbours.clear();
    for (const Direction direction : {kOut, kIn}) {
      if (store.stored(direction) != direction) continue;
      cursor.open(store.rows(block, direction));
      for (const Index other : cursor.neighbours(vertex - block.first)) neighbours.push_back(ordinals[other]);
    }
    const size_t load = neighbours.size();
    std::erase(neighbours, ordinals[vertex]);
    sort(neighbours);
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
    return load;
  };
  uint64_t entries = 0;
  for (Index vertex = 0; vertex < store.summary().linked; ++vertex) {
    gather(vertex);
    entries += neighbours.size();
  }
  Appender out(file, kMiB);
  std::string line = std::to_string(ordinals.size()) + " " + std::to_string(entries / 2) + " 010\n";
  out.append(contents_of(line));
  for_each_ordinal(store, [&](Ordinal, Index vertex) {
    line = std::to_string(gather(vertex));
    for (const Ordinal neighbour : neighbours) append_number(neighbour + 1, line += ' ');
    out.append(contents_of(line += '\n'));
  });
  out.finish();
}

Quality judge(EdgeStream& edges, const Assignment& assignment, int parts) {
  Quality quality;
  std::vector<uint64_t> loads(parts);
  std::vector<Index> last_reached(parts, UINT32_MAX);
  edges.pass([&](Index v, std::span<const Index> in, std::span<const Index> out) {
    loads[assignment[v]] += in.size() + out.size();
    for (const Index u : in) {
      if (assignment[u] == assignment[v]) continue;
      ++quality.cut_edges;
      quality.alpha += std::exchange(last_reached[assignment[u]], v) != v ? 1 : 0;
    }
  });
  if (!edges.is_directed()) quality.cut_edges /= 2;
  if (const auto total = static_cast<double>(edges.total_load()); total > 0)
    quality.imbalance = static_cast<double>(std::ranges::max(loads)) * parts / total - 1;
  return quality;
}

void write_partitioned(const Store& store, const Assignment& assignment, int parts, const File& file,
                       const Workspace& workspace, Progress& progress) {
  // Each vertex's load, until it has its new index.
  std::vector<uint32_t> by_index = loads_of(store);
  const auto part_of = [&](Index vertex) { return by_index[vertex] != 0 ? assignment[vertex] : parts - 1; };
  DegreeCensus census(parts);
  for (Index vertex = 0; vertex < by_index.size(); ++vertex) census.add(by_index[vertex], part_of(vertex));
  StoreWriter writer(file, workspace.write_buffer_bytes());
  Numbering numbering(census, writer);
  for_each_ordinal(store, [&](Ordinal ordinal, Index vertex) {
    by_index[vertex] = numbering.assign(store.id(ordinal), by_index[vertex], part_of(vertex));
  });
  std::vector<uint64_t> loads;
  Catalogue catalogue = numbering.finish(loads);
  catalogue.describe_as(store);
  catalogue.summary.linked = numbering.linked();
  catalogue.details.parts = parts;
  EdgeWriter edges(catalogue, loads, workspace);
  copy_edges(store, by_index, edges, progress);
  edges.write(writer, progress);
  writer.finish(catalogue);
}

}  // namespace bdgraph
