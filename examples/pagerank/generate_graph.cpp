// Each rank draws the in-edges of its own vertices, so no edge is ever sent.
#include "../common/world.hpp"
#include "graph.hpp"
#include "kernel.hpp"
#include "kronecker.hpp"

Graph generate_graph(int scale, int degree, uint64_t seed) {
  Kronecker kronecker(scale, degree, seed);
  Graph graph;
  graph.block_starts = kronecker.block_starts(rank_count());
  const int begin = graph.block_starts[my_rank()];
  const int end = graph.block_starts[my_rank() + 1];

  graph.ids = kronecker.ids(begin, end);
  graph.in_degrees.reserve(graph.ids.size());
  for (const uint64_t id : graph.ids) {
    graph.in_degrees.push_back(kronecker.in_degree(id));
    graph.edge_count += graph.in_degrees.back();
  }

  graph.sources.reset(new uint32_t[graph.edge_count]);
  uint32_t* next = graph.sources.get();
  for (size_t v = 0; v < graph.ids.size(); ++v) {
    kronecker.draw_sources(graph.ids[v], graph.in_degrees[v], next);
    next += graph.in_degrees[v];
  }

  std::vector<uint32_t> out_degrees(graph.vertex_total());
  for (uint64_t edge = 0; edge < graph.edge_count; ++edge) {
    prefetch_ahead(graph.sources.get(), edge, graph.edge_count, out_degrees.data());
    ++out_degrees[graph.sources[edge]];
  }
  MPI_Allreduce(MPI_IN_PLACE, out_degrees.data(), graph.vertex_total(), MPI_UINT32_T, MPI_SUM,
                MPI_COMM_WORLD);
  graph.out_degrees.assign(out_degrees.begin() + begin, out_degrees.begin() + end);
  return graph;
}
