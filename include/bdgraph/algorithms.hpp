// The algorithms that are built in. docs/graphs.md defines them. No result depends on the ranks, the budget,
// the scheme or the variant.
#pragma once

#include "bdgraph/column.hpp"

#pragma GCC visibility push(default)
namespace bdgraph {

// Takes `damping`, `tolerance`, `iterations` and `personalization`.
Column<double> pagerank(const Graph& graph, const Params& params = {});

// Hops, and the least total weight, from `source`. With a `target` they stop there, and have a route.
Column<uint32_t> bfs(const Graph& graph, const Params& params);
Column<double> sssp(const Graph& graph, const Params& params);

// Weakly connected components, each labelled with its smallest id.
Column<Label> wcc(const Graph& graph, const Params& params = {});

// The same for the edges that weigh at least each threshold.
std::vector<Column<Label>> wcc_at(const Graph& graph, const std::vector<double>& thresholds);

// Strongly connected components, labelled likewise.
Column<Label> scc(const Graph& graph, const Params& params = {});

// Connected communities of high modularity, labelled likewise. Takes `resolution`, `seed` and `iterations`.
Column<Label> leiden(const Graph& graph, const Params& params = {});

// Communities by label propagation, for at most `iterations`.
Column<Label> cdlp(const Graph& graph, const Params& params = {});

// Local clustering coefficients.
Column<double> lcc(const Graph& graph, const Params& params = {});

Column<int64_t> triangles(const Graph& graph, const Params& params = {});

// Core numbers.
Column<uint32_t> kcore(const Graph& graph, const Params& params = {});

// The number of edges, and the sum of their weights: in one direction, or in both.
Column<uint32_t> degree(const Graph& graph, std::optional<Direction> only = {});
Column<double> strength(const Graph& graph, std::optional<Direction> only = {});

struct Hits {
  Column<double> hubs;
  Column<double> authorities;
};

// Takes `tolerance` and `iterations`.
Hits hits(const Graph& graph, const Params& params = {});

// Takes `samples` and `seed`. Any weights are lengths; pass graph.unweighted() to count hops.
Column<double> betweenness(const Graph& graph, const Params& params = {});

// The vertices of the largest weakly connected component, and those within so many hops of one.
Column<bool> largest_component(const Graph& graph);
Column<bool> neighbourhood(const Graph& graph, const std::string& id, uint64_t hops,
                           std::optional<Direction> only = kOut);

// Writes a row for each random walk, and returns their number.
uint64_t write_walks(const Graph& graph, const WalkOptions& walks, const std::string& path,
                     const OutputOptions& options = {});

}  // namespace bdgraph
#pragma GCC visibility pop
