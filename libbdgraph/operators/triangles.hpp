// Counts the triangles at each vertex. Self-loops and repeats do not count.
//
// Each triangle w < u < v is found once, from v, among the neighbours of lower index, which have higher
// degrees and so are few. The lists of the vertices u are held in memory a slab at a time, and each slab
// takes a sweep.
#pragma once

#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// Adds to each vertex's count the directed edges among its neighbours, where an undirected edge is two. The
// counts of a part's own vertices are then whole. It saves checkpoints. Collective.
void count_triangles(Run& run, std::span<uint64_t> counts, bool keeps_directions);

// The vertices that are in either list, both of which ascend.
uint64_t distinct_neighbours(std::span<const Index> in, std::span<const Index> out);

}  // namespace bdgraph
