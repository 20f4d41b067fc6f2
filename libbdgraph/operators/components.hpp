// Union-find over all edges, within any budget.
//
// When the parents of all vertices do not fit, they are taken a band at a time, from the highest down. An
// edge whose ends both lead out of the band waits on disk, with those new ends, for the band of the
// higher. So the work does not depend on the diameter.
#pragma once

#include <functional>

#include "bdgraph/column.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// Labels each vertex with the smallest id of its component, with directions ignored, and ends the run.
// Collective.
Column<Label> label_components(Run& run);

inline constexpr size_t kMostThresholds = 255;

// It gets the place of a threshold, and labels whose values last until it returns. Collective.
using TakeLabels = std::function<void(size_t, const Column<Label>&)>;

// The same for the edges that weigh at least each of the thresholds, which must fall. It reads the edges
// once.
void label_components(Run& run, std::span<const double> thresholds, const TakeLabels& take);

}  // namespace bdgraph
