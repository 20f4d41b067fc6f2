// Shortest paths from the run's source. Each round relaxes the edges of those waiting vertices that are
// nearly the closest. A part keeps the best distance that it has seen for every vertex, and tells the owner
// of each gain.
#pragma once

#include <limits>

#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// Distances are kept as the bits of doubles, which sort as the doubles do since none is negative.
inline constexpr auto kInfinity = std::bit_cast<uint64_t>(std::numeric_limits<double>::infinity());

// How much further than the closest a vertex may be, to be relaxed in a round. Wider steps relax edges more
// than once, and narrower ones take more rounds and so more reading.
double relaxation_step(const Run& run);

// The distances begin as kInfinity, and end right for a part's own vertices, up to that of any target. It
// saves checkpoints, and returns the number of rounds. Collective.
uint64_t relax_edges(Run& run, const Shared<uint64_t>& distances);

}  // namespace bdgraph
