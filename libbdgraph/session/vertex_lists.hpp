// The vertices that a user lists, in an option or in a file. These calls are collective, and only rank 0
// reads.
#pragma once

#include "bdgraph/column.hpp"

namespace bdgraph {

// `list` is a file, or else ids with commas between them. Throws if one is no vertex.
std::vector<WeightedVertex> read_personalization(const Graph& graph, const std::string& list);

// Ids that are no vertices get a note.
Column<bool> read_choice(const Graph& graph, const std::string& path);

}  // namespace bdgraph
