// The steps of the Leiden method on one layer. Every part has all labels. All calls are collective.
//
// A patch's vertices move one after another, each to the neighbouring group that gains most modularity. The
// patches of a batch do so at once, blind to each other, and the next batch sees their moves. Neither depends
// on the ranks or the budget, and so the result does not.
#pragma once

#include "libbdgraph/base/random.hpp"
#include "libbdgraph/operators/layer.hpp"

namespace bdgraph {

enum class Pace {
  kThorough,  // Vertices move until none gains.
  kBrisk,     // They stop once a sweep gains little.
  // So too, and of the clusters that gain at all, a vertex joins that to which most weight leads, and the
  // largest of a tie. The best gain makes little more than pairs, which leaves the next layer nearly as many
  // edges.
  kBold,
};

struct Moving {
  Run& run;
  Layer& layer;
  double resolution;
  Random& random;  // The same on all ranks.
  Pace pace;
  // Then no two patches move at once.
  bool is_careful = false;
};

// Moves vertices among the communities, whose labels are below the layer's size, for as long as that pays.
void move_vertices(const Moving& moving, const Shared<Index>& communities);

// Cuts the communities into connected clusters, and numbers them from 0. Returns how many there are.
Index refine(const Moving& moving, const Shared<Index>& communities, const Shared<Index>& clusters);

// A layer with a vertex for each cluster.
std::unique_ptr<Layer> aggregate(Run& run, Layer& layer, const Shared<Index>& clusters, Index count);

// If each vertex is a community.
double modularity_of(const Run& run, const Layer& layer, double resolution);

// Adds each vertex's degree to the total of its label. Those are below `bound`.
void add_degrees(const Run& run, const Layer& layer, const Shared<Index>& labels, Index bound,
                 const Shared<int64_t>& totals);

}  // namespace bdgraph
