// usage: graph_composed GRAPH OUT [only-writes]
// Makes a new algorithm of each that is built in: a vertex gets a digest of that algorithm's values at the
// ends of its edges. So every node reads values that others computed. Writes a column for each.
#include <bdgraph/bdgraph.hpp>

using bdgraph::Index;

namespace {

bdgraph::AnyColumn digest_of_neighbours(const bdgraph::AnyColumn& values) {
  const auto hashes = bdgraph::vertex_map(values.graph(), [&](Index vertex) {
    return uint64_t{std::hash<bdgraph::Cell>()(values.cell(vertex))};
  });
  auto digests = bdgraph::edge_map(values.graph(), bdgraph::kOut, hashes, uint64_t{0},
                                   [](uint64_t sum, uint64_t hash, double) { return sum + hash; });
  digests.name = values.name;
  return digests;
}

}  // namespace

int main(int argc, char** argv) {
  const auto compose = [&](bdgraph::Session& session) {
    const bdgraph::Graph graph = session.open({argv[1]});
    const bdgraph::Params briefly{.iterations = 2};
    std::vector<bdgraph::AnyColumn> columns{pagerank(graph, briefly),
                                            bfs(graph, {.source = "0"}),
                                            sssp(graph, {.source = "0"}),
                                            wcc(graph),
                                            wcc_at(graph, {200}).front(),
                                            scc(graph),
                                            leiden(graph, briefly),
                                            cdlp(graph, briefly),
                                            lcc(graph),
                                            triangles(graph),
                                            kcore(graph),
                                            degree(graph),
                                            strength(graph),
                                            hits(graph, briefly).hubs,
                                            betweenness(graph, {.samples = 2})};
    for (size_t place = 0; place < columns.size(); ++place) {
      columns[place] = digest_of_neighbours(columns[place]);
      columns[place].name += std::to_string(place);
    }
    write_columns(columns, argv[2], {.force = true});
  };
  return bdgraph::run_session(compose, {.quiet = true, .only_writes = argc > 3});
}
