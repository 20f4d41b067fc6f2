// The process topology of a communicator, as one member sees it. Ranks are never reordered.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

namespace bdmpi::mpi {

// A Cartesian grid, whose ranks are in row-major order.
struct Grid {
  struct Axis {
    int size;
    bool periodic;
  };

  int coordinate(int rank, size_t axis) const { return rank / stride(axis) % axes[axis].size; }

  // The rank that lies `steps` away along the axis, or MPI_PROC_NULL beyond an edge.
  int shifted(int rank, size_t axis, int64_t steps) const;

  std::vector<Axis> axes;

 private:
  int stride(size_t axis) const;
};

// A graph that every member knows. `ends[rank]` is where that rank's part of `edges` ends.
struct Graph {
  std::span<const int> neighbors(int rank) const;

  std::vector<int> ends;
  std::vector<int> edges;
};

struct Topology {
  static Topology of(Grid grid, int rank);
  static Topology of(Graph graph, int rank);

  int kind = MPI_DIST_GRAPH;

  // This member's neighbours, in the order of a neighbourhood collective's blocks.
  std::vector<int> sources{};
  std::vector<int> destinations{};

  Grid grid{};    // For MPI_CART.
  Graph graph{};  // For MPI_GRAPH.

  bool weighted = false;  // For MPI_DIST_GRAPH.
  std::vector<int> source_weights{};
  std::vector<int> destination_weights{};
};

// `count` factors of `product` in descending order, with the least difference between the first and the last.
// Of several such lists it is the one whose small factors are largest, as in MPICH.
std::vector<int> balanced_factors(int product, size_t count);

}  // namespace bdmpi::mpi
