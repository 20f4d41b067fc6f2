// The core functions of api/generator/table/topologies.py.
#pragma once

#include "libbdmpi/mpi/calls/communicators.hpp"
#include "libbdmpi/mpi/topology.hpp"

namespace bdmpi::calls {

using Ints = std::span<const int>;

namespace check {

// As `comm`, for one that must have any topology, or that of one kind.
Comm& with_topology(Call& call, Handle handle);
Comm& cartesian(Call& call, Handle handle);
Comm& graph(Call& call, Handle handle);
Comm& distributed_graph(Call& call, Handle handle);

// Each must fit in the call's communicator.
mpi::Grid new_grid(Call& call, Arg<int> count, Arg<const int*> sizes, Arg<const int*> periods);
mpi::Graph new_graph(Call& call, Arg<int> count, Arg<const int*> ends, Arg<const int*> edges);

}  // namespace check

namespace core {

void topo_test(Call& call, Comm& comm, int* kind);
void dims_create(Call& call, int ranks, std::span<int> sizes);

void cart_create(Call& call, Comm& comm, const mpi::Grid& grid, MPI_Comm* created);
void cart_sub(Call& call, Comm& comm, const int* remain, MPI_Comm* created);
void cart_map(Call& call, Comm& comm, const mpi::Grid& grid, int* rank);
void cartdim_get(Call& call, Comm& comm, int* count);
void cart_get(Call& call, Comm& comm, int capacity, int* sizes, int* periods, int* coordinates);
void cart_rank(Call& call, Comm& comm, const int* coordinates, int* rank);
void cart_coords(Call& call, Comm& comm, int rank, int capacity, int* coordinates);
void cart_shift(Call& call, Comm& comm, int axis, int steps, int* source, int* destination);

void graph_create(Call& call, Comm& comm, const mpi::Graph& graph, MPI_Comm* created);
void graph_map(Call& call, Comm& comm, const mpi::Graph& graph, int* rank);
void graphdims_get(Call& call, Comm& comm, int* nodes, int* edges);
void graph_get(Call& call, Comm& comm, std::span<int> ends, std::span<int> edges);
void graph_neighbors_count(Call& call, Comm& comm, int rank, int* count);
void graph_neighbors(Call& call, Comm& comm, int rank, std::span<int> neighbors);

void dist_graph_create_adjacent(Call& call, Comm& comm, Ints sources, const int* source_weights,
                                Ints destinations, const int* destination_weights, const mpi::Info& hints,
                                MPI_Comm* created);
void dist_graph_create(Call& call, Comm& comm, Ints sources, Ints degrees, const int* destinations,
                       const int* weights, const mpi::Info& hints, MPI_Comm* created);
void dist_graph_neighbors_count(Call& call, Comm& comm, int* sources, int* destinations, int* weighted);
void dist_graph_neighbors(Call& call, Comm& comm, std::span<int> sources, int* source_weights,
                          std::span<int> destinations, int* destination_weights);

}  // namespace core
}  // namespace bdmpi::calls
