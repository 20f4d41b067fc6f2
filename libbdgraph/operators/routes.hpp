// The way to a search's target, from the distances alone.
#pragma once

#include "bdgraph/column.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// Sets the route of a complete column of distances, and says so in its summary. Does nothing if the run has
// no target. Collective.
void add_route(Run& run, AnyColumn& distances);

}  // namespace bdgraph
