// The checks of the collectives' arguments, under the contract of checks.hpp. A buffer that means nothing on
// this rank is not looked at, and becomes an empty one.
#pragma once

#include "libbdmpi/mpi/calls/topologies.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"

namespace bdmpi::calls {

using mpi::Blocks;
using mpi::Scattered;

namespace check {

using Root = Arg<int>;
using Types = Arg<const MPI_Datatype*>;

int root(Call& call, Root rank);

// For the root and all who receive from it.
Buffer broadcast_data(Call& call, Pointer buffer, Count count, Handle datatype, Root root);

// For the members that the root exchanges data with, itself included on an intracommunicator.
Buffer data_or_root_in_place(Call& call, Pointer buffer, Count count, Handle datatype, Root root);

Buffer data_or_in_place(Call& call, Pointer buffer, Count count, Handle datatype);
Buffer root_data(Call& call, Pointer buffer, Count count, Handle datatype, Root root);

// For the root and all who send to it.
Reduction rooted_reduction(Call& call, Handle op, Handle datatype, Root root);

// Rank 0 gets no result, so its buffer is looked at only if it holds the operand.
Buffer exscan_result(Call& call, Pointer buffer, Count count, Handle datatype, Pointer operand);

Scattered scattered_or_in_place(Call& call, Pointer send, Pointer recv, Array counts, Handle datatype);
Scattered even_scattered_or_in_place(Call& call, Pointer send, Pointer recv, Count count, Handle datatype);

// A block for each peer. With `Types`, displacements are in bytes.
Blocks blocks(Call& call, Pointer buffer, Count count, Handle datatype);
Blocks blocks(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype);
Blocks typed_blocks(Call& call, Pointer buffer, Array counts, Array displacements, Types types);
Blocks blocks_or_in_place(Call& call, Pointer buffer, Count count, Handle datatype);
Blocks blocks_or_in_place(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype);
Blocks typed_blocks_or_in_place(Call& call, Pointer buffer, Array counts, Array displacements, Types types);
Blocks root_blocks(Call& call, Pointer buffer, Count count, Handle datatype, Root root);
Blocks root_blocks(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype, Root root);

// A block for each of the topology's destinations, or for each of its sources.
Blocks outgoing(Call& call, Pointer buffer, Count count, Handle datatype);
Blocks outgoing(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype);
Blocks typed_outgoing(Call& call, Pointer buffer, Array counts, Array displacements, Types types);
Blocks incoming(Call& call, Pointer buffer, Count count, Handle datatype);
Blocks incoming(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype);
Blocks typed_incoming(Call& call, Pointer buffer, Array counts, Array displacements, Types types);

}  // namespace check
}  // namespace bdmpi::calls
