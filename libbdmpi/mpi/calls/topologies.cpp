// Making communicators with a topology, and asking about it.
#include "libbdmpi/mpi/calls/topologies.hpp"

#include <algorithm>
#include <climits>

#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::calls {

using mpi::fail;
using mpi::Topology;

namespace check {
namespace {

Comm& of_kind(Call& call, Handle handle, int kind, const char* name) {
  const Topology* topology = any_comm(call, handle).topology.get();
  if (topology == nullptr || topology->kind != kind) {
    fail(MPI_ERR_TOPOLOGY, handle.name, " has no ", name, " topology");
  }
  return *call.comm;
}

}  // namespace

Comm& with_topology(Call& call, Handle handle) {
  if (!comm(call, handle).topology) fail(MPI_ERR_TOPOLOGY, handle.name, " has no topology");
  return *call.comm;
}

Comm& cartesian(Call& call, Handle handle) { return of_kind(call, handle, MPI_CART, "Cartesian"); }
Comm& graph(Call& call, Handle handle) { return of_kind(call, handle, MPI_GRAPH, "graph"); }
Comm& distributed_graph(Call& call, Handle handle) {
  return of_kind(call, handle, MPI_DIST_GRAPH, "distributed graph");
}

mpi::Grid new_grid(Call& call, Arg<int> count, Arg<const int*> sizes, Arg<const int*> periods) {
  if (count.value < 0) fail(MPI_ERR_DIMS, count.name, " is ", count.value, ", which is negative");
  const Ints periodic = ints(call, periods, count);
  const int members = call.comm->group->size();
  mpi::Grid grid;
  int64_t ranks = 1;
  for (const int size : ints(call, sizes, count)) {
    const size_t axis = grid.axes.size();
    if (size <= 0) fail(MPI_ERR_DIMS, sizes.name, "[", axis, "] is ", size, ", which is not positive");
    ranks *= size;
    if (ranks > members) fail(MPI_ERR_ARG, sizes.name, " needs more ranks than the communicator's ", members);
    grid.axes.push_back({size, periodic[axis] != 0});
  }
  return grid;
}

mpi::Graph new_graph(Call& call, Arg<int> count, Arg<const int*> ends, Arg<const int*> edges) {
  if (const int members = call.comm->group->size(); count.value > members) {
    fail(MPI_ERR_ARG, count.name, " is ", count.value, ", but the communicator has ", members, " ranks");
  }
  mpi::Graph result;
  int total = 0;
  for (const int end : ints(call, ends, count)) {
    if (end < total) fail(MPI_ERR_ARG, ends.name, "[", result.ends.size(), "] is ", end, ", below ", total);
    result.ends.push_back(total = end);
  }
  const Ints all = ints(call, edges, {total, ends.name});
  all_ranks(all, edges.name, count.value);
  result.edges.assign(all.begin(), all.end());
  return result;
}

}  // namespace check

namespace core {
namespace {

int ranks_in(const mpi::Grid& grid) {
  int ranks = 1;
  for (const mpi::Grid::Axis& axis : grid.axes) ranks *= axis.size;
  return ranks;
}

int ranks_in(const mpi::Graph& graph) { return static_cast<int>(graph.ends.size()); }

// The first ranks keep their numbers, and the others are left out.
int mapped_rank(const Comm& comm, int ranks) {
  return comm.group->rank() < ranks ? comm.group->rank() : MPI_UNDEFINED;
}

std::shared_ptr<Comm> split(Call& call, Comm& comm, int color) {
  return private_split(call, comm, mpi::CollectiveKind::kTopologyCreate, color, 0);
}

template <class Shape>
MPI_Comm create(Call& call, Comm& comm, const Shape& shape, int color) {
  std::shared_ptr<Comm> made = split(call, comm, color);
  if (made) made->topology = std::make_shared<Topology>(Topology::of(shape, made->group->rank()));
  return hand_out_comm(call, std::move(made), comm);
}

int color_among_first(const Comm& comm, int ranks) { return comm.group->rank() < ranks ? 0 : MPI_UNDEFINED; }

int member(const Comm& comm, int rank) {
  if (const int size = comm.group->size(); rank < 0 || rank >= size) {
    fail(MPI_ERR_RANK, "rank is ", rank, ", but the communicator's ranks are 0 to ", size - 1);
  }
  return rank;
}

// An array with an element for each axis.
template <class Int>
Int* per_axis(const Comm& comm, Int* array, const char* name, int capacity = INT_MAX) {
  const auto axes = static_cast<int>(comm.topology->grid.axes.size());
  if (capacity < axes) fail(MPI_ERR_ARG, "maxdims is ", capacity, ", but there are ", axes, " dimensions");
  if (array == nullptr && axes != 0) check::fail_null(name);
  return array;
}

void copy_what_fits(Ints from, std::span<int> to) {
  std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
}

// Programs pass on what Cart_shift gives them at the edge of a grid, and MPICH lets them.
void check_neighbors(Ints ranks, const char* name, const Comm& comm) {
  std::vector<int> members(ranks.begin(), ranks.end());
  std::ranges::replace(members, MPI_PROC_NULL, 0);
  check::all_ranks(members, name, comm.group->size());
}

void check_weights_exist(const int* weights, const char* name) {
  if (weights == nullptr) check::fail_null(name);
  if (weights == MPI_WEIGHTS_EMPTY) fail(MPI_ERR_ARG, name, " is MPI_WEIGHTS_EMPTY, but there are edges");
}

// Empty for MPI_UNWEIGHTED.
std::vector<int> read_weights(const int* weights, const char* name, size_t edges) {
  if (weights == MPI_UNWEIGHTED || edges == 0) return {};
  check_weights_exist(weights, name);
  for (size_t i = 0; i < edges; ++i) {
    if (weights[i] < 0) fail(MPI_ERR_ARG, name, "[", i, "] is ", weights[i], ", which is negative");
  }
  return {weights, weights + edges};
}

void write_weights(Ints weights, int* to, const char* name, size_t capacity) {
  if (to == MPI_UNWEIGHTED || weights.empty() || capacity == 0) return;
  check_weights_exist(to, name);
  copy_what_fits(weights, {to, capacity});
}

MPI_Comm create(Call& call, Comm& comm, Topology topology, const mpi::Info& hints) {
  std::shared_ptr<Comm> made = split(call, comm, 0);
  made->topology = std::make_shared<Topology>(std::move(topology));
  comm_set_info(call, *made, hints);
  return hand_out_comm(call, std::move(made), comm);
}

// An edge, as one of its two ends is told of it.
struct EdgeEnd {
  int other;
  int weight;
  int outgoing;
};
using EdgeEnds = std::vector<std::vector<EdgeEnd>>;  // By rank.

mpi::Blocks blocks_of(EdgeEnds& lists) {
  mpi::Blocks blocks;
  for (std::vector<EdgeEnd>& list : lists) blocks.listed.push_back(mpi::bytes_of(list.data(), list.size()));
  return blocks;
}

// Both ends of repeated edges learn of them in the same order: by the rank that named them, then as listed.
EdgeEnds deliver(Call& call, Comm& comm, EdgeEnds sent) {
  const auto exchange = [&](const mpi::Blocks& send, const mpi::Blocks& recv) {
    mpi::run_collective(call.runtime(), call.site, mpi::start_alltoall(call.runtime(), comm, send, recv));
  };
  std::vector<size_t> counts(sent.size());
  for (size_t rank = 0; rank < sent.size(); ++rank) counts[rank] = sent[rank].size();
  exchange({{.in_place = true}}, {mpi::bytes_of(counts.data()), sizeof(size_t)});
  EdgeEnds received(sent.size());
  for (size_t rank = 0; rank < sent.size(); ++rank) received[rank].resize(counts[rank]);
  exchange(blocks_of(sent), blocks_of(received));
  return received;
}

}  // namespace

void topo_test(Call& /*call*/, Comm& comm, int* kind) {
  *kind = comm.topology ? comm.topology->kind : MPI_UNDEFINED;
}

void dims_create(Call& /*call*/, int ranks, std::span<int> sizes) {
  if (ranks <= 0) fail(MPI_ERR_ARG, "nnodes is ", ranks, ", which is not positive");
  int rest = ranks;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < 0) fail(MPI_ERR_DIMS, "dims[", axis, "] is ", sizes[axis], ", which is negative");
    if (sizes[axis] == 0) continue;
    if (rest % sizes[axis] != 0) fail(MPI_ERR_DIMS, "nnodes is ", ranks, ", which dims does not divide");
    rest /= sizes[axis];
  }
  const auto open = static_cast<size_t>(std::count(sizes.begin(), sizes.end(), 0));
  if (open == 0) {
    if (rest != 1) fail(MPI_ERR_DIMS, "dims is fixed at ", ranks / rest, " ranks, but nnodes is ", ranks);
    return;
  }
  const std::vector<int> factors = mpi::balanced_factors(rest, open);
  auto next = factors.begin();
  for (int& size : sizes) {
    if (size == 0) size = *next++;
  }
}

void cart_create(Call& call, Comm& comm, const mpi::Grid& grid, MPI_Comm* created) {
  *created = create(call, comm, grid, color_among_first(comm, ranks_in(grid)));
}

void cart_sub(Call& call, Comm& comm, const int* remain, MPI_Comm* created) {
  const mpi::Grid& grid = comm.topology->grid;
  check::expect_ready(comm, "comm");
  per_axis(comm, remain, "remain_dims");
  mpi::Grid part;
  int color = 0;
  for (size_t axis = 0; axis < grid.axes.size(); ++axis) {
    if (remain[axis] != 0) {
      part.axes.push_back(grid.axes[axis]);
    } else {
      color = color * grid.axes[axis].size + grid.coordinate(comm.group->rank(), axis);
    }
  }
  // As in MPICH, a grid of no dimensions holds rank 0 alone.
  *created = create(call, comm, part, part.axes.empty() ? color_among_first(comm, 1) : color);
}

void cart_map(Call& /*call*/, Comm& comm, const mpi::Grid& grid, int* rank) {
  *rank = mapped_rank(comm, ranks_in(grid));
}

void cartdim_get(Call& /*call*/, Comm& comm, int* count) {
  *count = static_cast<int>(comm.topology->grid.axes.size());
}

void cart_get(Call& call, Comm& comm, int capacity, int* sizes, int* periods, int* coordinates) {
  per_axis(comm, sizes, "dims", capacity);
  per_axis(comm, periods, "periods");
  cart_coords(call, comm, comm.group->rank(), capacity, coordinates);
  for (const mpi::Grid::Axis& axis : comm.topology->grid.axes) {
    *sizes++ = axis.size;
    *periods++ = axis.periodic ? 1 : 0;
  }
}

void cart_rank(Call& /*call*/, Comm& comm, const int* coordinates, int* rank) {
  const mpi::Grid& grid = comm.topology->grid;
  per_axis(comm, coordinates, "coords");
  int found = 0;
  for (size_t axis = 0; axis < grid.axes.size(); ++axis) {
    found = grid.shifted(found, axis, coordinates[axis]);
    if (found == MPI_PROC_NULL) {
      fail(MPI_ERR_ARG, "coords[", axis, "] is ", coordinates[axis], ", but that dimension goes from 0 to ",
           grid.axes[axis].size - 1, " and is not periodic");
    }
  }
  *rank = found;
}

void cart_coords(Call& /*call*/, Comm& comm, int rank, int capacity, int* coordinates) {
  const mpi::Grid& grid = comm.topology->grid;
  member(comm, rank);
  per_axis(comm, coordinates, "coords", capacity);
  for (size_t axis = 0; axis < grid.axes.size(); ++axis) coordinates[axis] = grid.coordinate(rank, axis);
}

void cart_shift(Call& /*call*/, Comm& comm, int axis, int steps, int* source, int* destination) {
  const mpi::Grid& grid = comm.topology->grid;
  const auto along = static_cast<size_t>(axis);
  if (along >= grid.axes.size()) {
    fail(grid.axes.empty() ? MPI_ERR_TOPOLOGY : MPI_ERR_ARG, "direction is ", axis, ", but there are ",
         grid.axes.size(), " dimensions");
  }
  *source = grid.shifted(comm.group->rank(), along, -int64_t{steps});
  *destination = grid.shifted(comm.group->rank(), along, steps);
}

void graph_create(Call& call, Comm& comm, const mpi::Graph& graph, MPI_Comm* created) {
  *created = create(call, comm, graph, color_among_first(comm, ranks_in(graph)));
}

void graph_map(Call& /*call*/, Comm& comm, const mpi::Graph& graph, int* rank) {
  *rank = mapped_rank(comm, ranks_in(graph));
}

void graphdims_get(Call& /*call*/, Comm& comm, int* nodes, int* edges) {
  *nodes = ranks_in(comm.topology->graph);
  *edges = static_cast<int>(comm.topology->graph.edges.size());
}

void graph_get(Call& /*call*/, Comm& comm, std::span<int> ends, std::span<int> edges) {
  copy_what_fits(comm.topology->graph.ends, ends);
  copy_what_fits(comm.topology->graph.edges, edges);
}

void graph_neighbors_count(Call& /*call*/, Comm& comm, int rank, int* count) {
  *count = static_cast<int>(comm.topology->graph.neighbors(member(comm, rank)).size());
}

void graph_neighbors(Call& /*call*/, Comm& comm, int rank, std::span<int> neighbors) {
  copy_what_fits(comm.topology->graph.neighbors(member(comm, rank)), neighbors);
}

void dist_graph_create_adjacent(Call& call, Comm& comm, Ints sources, const int* source_weights,
                                Ints destinations, const int* destination_weights, const mpi::Info& hints,
                                MPI_Comm* created) {
  check_neighbors(sources, "sources", comm);
  check_neighbors(destinations, "destinations", comm);
  const bool weighted = source_weights != MPI_UNWEIGHTED;
  if (weighted != (destination_weights != MPI_UNWEIGHTED) && !sources.empty() && !destinations.empty()) {
    fail(MPI_ERR_ARG, "only one of sourceweights and destweights is MPI_UNWEIGHTED");
  }
  *created =
      create(call, comm,
             {.sources = {sources.begin(), sources.end()},
              .destinations = {destinations.begin(), destinations.end()},
              .weighted = weighted,
              .source_weights = read_weights(source_weights, "sourceweights", sources.size()),
              .destination_weights = read_weights(destination_weights, "destweights", destinations.size())},
             hints);
}

void dist_graph_create(Call& call, Comm& comm, Ints sources, Ints degrees, const int* destinations,
                       const int* weights, const mpi::Info& hints, MPI_Comm* created) {
  size_t edges = 0;
  for (size_t i = 0; i < degrees.size(); ++i) {
    if (degrees[i] < 0) fail(MPI_ERR_ARG, "degrees[", i, "] is ", degrees[i], ", which is negative");
    edges += static_cast<size_t>(degrees[i]);
  }
  if (edges != 0 && destinations == nullptr) check::fail_null("destinations");
  check::all_ranks(sources, "sources", comm.group->size());
  check::all_ranks({destinations, edges}, "destinations", comm.group->size());
  const std::vector<int> given = read_weights(weights, "weights", edges);

  EdgeEnds sent(static_cast<size_t>(comm.group->size()));
  size_t edge = 0;
  for (size_t i = 0; i < sources.size(); ++i) {
    for (int left = degrees[i]; left > 0; --left, ++edge) {
      const int weight = given.empty() ? 1 : given[edge];
      sent[static_cast<size_t>(sources[i])].push_back({destinations[edge], weight, 1});
      sent[static_cast<size_t>(destinations[edge])].push_back({sources[i], weight, 0});
    }
  }
  Topology topology{.weighted = weights != MPI_UNWEIGHTED};
  for (const std::vector<EdgeEnd>& list : deliver(call, comm, std::move(sent))) {
    for (const auto& [other, weight, outgoing] : list) {
      (outgoing != 0 ? topology.destinations : topology.sources).push_back(other);
      if (!topology.weighted) continue;
      (outgoing != 0 ? topology.destination_weights : topology.source_weights).push_back(weight);
    }
  }
  *created = create(call, comm, std::move(topology), hints);
}

void dist_graph_neighbors_count(Call& /*call*/, Comm& comm, int* sources, int* destinations, int* weighted) {
  *sources = static_cast<int>(comm.topology->sources.size());
  *destinations = static_cast<int>(comm.topology->destinations.size());
  *weighted = comm.topology->weighted ? 1 : 0;
}

void dist_graph_neighbors(Call& /*call*/, Comm& comm, std::span<int> sources, int* source_weights,
                          std::span<int> destinations, int* destination_weights) {
  const Topology& topology = *comm.topology;
  copy_what_fits(topology.sources, sources);
  copy_what_fits(topology.destinations, destinations);
  write_weights(topology.source_weights, source_weights, "sourceweights", sources.size());
  write_weights(topology.destination_weights, destination_weights, "destweights", destinations.size());
}

}  // namespace core
}  // namespace bdmpi::calls
