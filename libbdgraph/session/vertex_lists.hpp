// The vertices that a user lists, in an option or in a file.
#pragma once

#include "bdgraph/column.hpp"
#include "libbdgraph/base/spool.hpp"
#include "libbdgraph/store/store.hpp"

namespace bdgraph {

// `list` is a file, or else ids with commas between them. Throws if one is no vertex. A pipe is left unread.
void check_personalization(const Store& store, const std::string& list, const Workspace& workspace);

// These two are collective, and only rank 0 reads.
std::vector<WeightedVertex> read_personalization(const Graph& graph, const std::string& list);

// Ids that are no vertices get a note.
Column<bool> read_choice(const Graph& graph, const std::string& path);

}  // namespace bdgraph
