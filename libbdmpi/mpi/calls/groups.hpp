// The core functions of api/generator/table/groups.py, and the handles of groups.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

using GroupRef = std::shared_ptr<const mpi::Group>;

// Gives the program a handle to the group: MPI_GROUP_EMPTY if it has no members.
MPI_Group hand_out_group(Call& call, GroupRef group);

namespace check {

GroupRef group(Call& call, Handle handle);

// As `comm`, for a call that takes only one of the two kinds.
Comm& intracomm(Call& call, Handle handle);
Comm& intercomm(Call& call, Handle handle);

int non_negative(Call& call, Arg<int> value);

// An array of `length` ints, which may be NULL if there are none.
std::span<const int> ints(Call& call, Arg<const int*> array, Arg<int> length);
std::span<int> ints_out(Call& call, Arg<int*> array, Arg<int> length);

// Throws Error unless every element is the rank of one of `size` members.
void all_ranks(std::span<const int> ranks, const char* name, int size);

}  // namespace check

namespace core {

using Range = int[3];  // First, last and stride.

void comm_group(Call& call, Comm& comm, MPI_Group* result);
void comm_remote_group(Call& call, Comm& comm, MPI_Group* result);
void group_size(Call& call, const GroupRef& group, int* size);
void group_rank(Call& call, const GroupRef& group, int* rank);
void group_translate_ranks(Call& call, const GroupRef& from, std::span<const int> ranks, const GroupRef& to,
                           std::span<int> translated);
void group_compare(Call& call, const GroupRef& first, const GroupRef& second, int* result);
void group_union(Call& call, const GroupRef& first, const GroupRef& second, MPI_Group* result);
void group_intersection(Call& call, const GroupRef& first, const GroupRef& second, MPI_Group* result);
void group_difference(Call& call, const GroupRef& first, const GroupRef& second, MPI_Group* result);
void group_incl(Call& call, const GroupRef& group, std::span<const int> ranks, MPI_Group* result);
void group_excl(Call& call, const GroupRef& group, std::span<const int> ranks, MPI_Group* result);
void group_range_incl(Call& call, const GroupRef& group, int count, const Range* ranges, MPI_Group* result);
void group_range_excl(Call& call, const GroupRef& group, int count, const Range* ranges, MPI_Group* result);
void group_free(Call& call, MPI_Group* handle);

}  // namespace core
}  // namespace bdmpi::calls
