// One rank's part of a graph, and the two ways to get one.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// Vertices are numbered from 0, and each rank owns a block of them with the edges that point into it.
// Neither the numbering nor the order of the edges depends on the number of ranks. Nothing here is written
// after set-up, so a runtime that pages it has to write it to disk only once.
struct Graph {
  std::vector<int> block_starts;  // Of every rank, and then the number of vertices.

  // For each vertex of this rank.
  std::vector<uint64_t> ids;  // What the user calls it.
  std::vector<uint32_t> in_degrees;
  std::vector<uint32_t> out_degrees;

  // The sources of the first vertex's in-edges, then those of the second, and so on.
  std::unique_ptr<uint32_t[]> sources;
  uint64_t edge_count = 0;

  int vertex_total() const { return block_starts.back(); }
};

// Collective. The vertices are the ids that appear in `edge_file`, or those of `vertex_file` if one is named.
// Self-loops and repeated edges are dropped.
Graph read_graph(const std::string& edge_file, const std::string& vertex_file, bool undirected);

// Collective. A Kronecker graph of 2^scale vertices, isolated ones included, and about `degree` edges a
// vertex. Self-loops and repeated edges are kept, and count like any other edge.
Graph generate_graph(int scale, int degree, uint64_t seed);
