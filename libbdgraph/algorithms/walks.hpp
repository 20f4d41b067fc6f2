// Random walks, for the command that has opened their file already.
#pragma once

#include "libbdgraph/runtime/output.hpp"

namespace bdgraph {

// Throws a UsageError.
void check_walks(const WalkOptions& options);

// As in algorithms.hpp.
uint64_t write_walks(const Graph& graph, const WalkOptions& options, Output& output);

}  // namespace bdgraph
