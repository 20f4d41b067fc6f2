// Asking about groups, and making them from each other. None of it communicates.
#include "libbdmpi/mpi/calls/groups.hpp"

#include <vector>

#include "libbdmpi/mpi/founding.hpp"

namespace bdmpi::calls {

using mpi::fail;

MPI_Group hand_out_group(Call& call, GroupRef group) {
  if (group->size() == 0) return MPI_GROUP_EMPTY;
  return call.runtime().communicators.groups.add(std::make_unique<GroupRef>(std::move(group)));
}

namespace check {

GroupRef group(Call& call, Handle handle) {
  if (handle.value == MPI_GROUP_EMPTY) return mpi::listed_group(call.runtime(), {});
  const GroupRef* found = call.runtime().communicators.groups.find(handle.value);
  if (found == nullptr) {
    fail(MPI_ERR_GROUP, handle.name,
         handle.value == MPI_GROUP_NULL ? " is MPI_GROUP_NULL" : " is not a group");
  }
  return *found;
}

Comm& intracomm(Call& call, Handle handle) {
  if (comm(call, handle).remote) fail(MPI_ERR_COMM, handle.name, " is an intercommunicator");
  return *call.comm;
}

Comm& intercomm(Call& call, Handle handle) {
  if (!any_comm(call, handle).remote) fail(MPI_ERR_COMM, handle.name, " is not an intercommunicator");
  return *call.comm;
}

int non_negative(Call& /*call*/, Arg<int> value) {
  if (value.value < 0) fail(MPI_ERR_ARG, value.name, " is ", value.value, ", which is negative");
  return value.value;
}

std::span<const int> ints(Call& call, Arg<const int*> array, Arg<int> length) {
  if (non_negative(call, length) == 0) return {};
  return {pointer(call, array), static_cast<size_t>(length.value)};
}

std::span<int> ints_out(Call& call, Arg<int*> array, Arg<int> length) {
  return {array.value, ints(call, {array.value, array.name}, length).size()};
}

void all_ranks(std::span<const int> ranks, const char* name, int size) {
  for (size_t i = 0; i < ranks.size(); ++i) {
    if (ranks[i] < 0 || ranks[i] >= size) {
      fail(MPI_ERR_RANK, name, "[", i, "] is ", ranks[i], ", but the ranks are 0 to ", size - 1);
    }
  }
}

}  // namespace check

namespace core {
namespace {

MPI_Group make(Call& call, std::vector<int> world_ranks) {
  return hand_out_group(call, mpi::listed_group(call.runtime(), std::move(world_ranks)));
}

// Appends the members of `from` that are in `other`, or else those that are not.
std::vector<int> sift(std::vector<int> result, const mpi::Group& from, const mpi::Group& other, bool shared) {
  for (const int world : from.world_ranks()) {
    if ((other.rank_of(world) != MPI_UNDEFINED) == shared) result.push_back(world);
  }
  return result;
}

// Distinct ranks of a group, in the order in which they were named.
class Selection {
 public:
  Selection(const mpi::Group& group, std::span<const int> ranks) : Selection(group) {
    check::all_ranks(ranks, "ranks", group.size());
    for (const int rank : ranks) add(rank, "ranks", MPI_ERR_RANK);
  }

  Selection(const mpi::Group& group, int count, const Range* ranges) : Selection(group) {
    if (count != 0 && ranges == nullptr) check::fail_null("ranges");
    for (int i = 0; i < count; ++i) {
      const auto [first, last, stride] = ranges[i];
      const int64_t distance = int64_t{last} - first;
      if (stride == 0 || distance * stride < 0) {
        fail(MPI_ERR_ARG, "ranges[", i, "] cannot go from ", first, " to ", last, " with stride ", stride);
      }
      for (int64_t step = 0; step <= distance / stride; ++step) {
        const int64_t rank = first + step * stride;
        if (rank < 0 || rank >= group.size()) {
          fail(MPI_ERR_ARG, "ranges[", i, "] holds ", rank, ", but the ranks are 0 to ", group.size() - 1);
        }
        add(static_cast<int>(rank), "ranges", MPI_ERR_ARG);
      }
    }
  }

  const std::vector<int>& included() const { return world_ranks_; }

  std::vector<int> excluded() const {
    std::vector<int> others;
    for (int rank = 0; rank < group_.size(); ++rank) {
      if (!named_[static_cast<size_t>(rank)]) others.push_back(group_.world_rank(rank));
    }
    return others;
  }

 private:
  explicit Selection(const mpi::Group& group) : group_(group), named_(static_cast<size_t>(group.size())) {}

  void add(int rank, const char* name, int error_class) {
    if (named_[static_cast<size_t>(rank)]) fail(error_class, name, " holds rank ", rank, " twice");
    named_[static_cast<size_t>(rank)] = true;
    world_ranks_.push_back(group_.world_rank(rank));
  }

  const mpi::Group& group_;
  std::vector<bool> named_;
  std::vector<int> world_ranks_;
};

}  // namespace

void comm_group(Call& call, Comm& comm, MPI_Group* result) { *result = hand_out_group(call, comm.group); }
void comm_remote_group(Call& call, Comm& comm, MPI_Group* result) {
  *result = hand_out_group(call, comm.remote);
}

void group_size(Call& /*call*/, const GroupRef& group, int* size) { *size = group->size(); }
void group_rank(Call& /*call*/, const GroupRef& group, int* rank) { *rank = group->rank(); }

void group_translate_ranks(Call& /*call*/, const GroupRef& from, std::span<const int> ranks,
                           const GroupRef& to, std::span<int> translated) {
  for (size_t i = 0; i < ranks.size(); ++i) {
    const int rank = ranks[i];
    if (rank != MPI_PROC_NULL && (rank < 0 || rank >= from->size())) {
      fail(MPI_ERR_RANK, "ranks1[", i, "] is ", rank, ", but the ranks are 0 to ", from->size() - 1);
    }
    translated[i] = rank == MPI_PROC_NULL ? rank : to->rank_of(from->world_rank(rank));
  }
}

void group_compare(Call& /*call*/, const GroupRef& first, const GroupRef& second, int* result) {
  *result = mpi::compare(*first, *second);
}

void group_union(Call& call, const GroupRef& first, const GroupRef& second, MPI_Group* result) {
  *result = make(call, sift(first->world_ranks(), *second, *first, /*shared=*/false));
}

void group_intersection(Call& call, const GroupRef& first, const GroupRef& second, MPI_Group* result) {
  *result = make(call, sift({}, *first, *second, /*shared=*/true));
}

void group_difference(Call& call, const GroupRef& first, const GroupRef& second, MPI_Group* result) {
  *result = make(call, sift({}, *first, *second, /*shared=*/false));
}

void group_incl(Call& call, const GroupRef& group, std::span<const int> ranks, MPI_Group* result) {
  *result = make(call, Selection(*group, ranks).included());
}

void group_excl(Call& call, const GroupRef& group, std::span<const int> ranks, MPI_Group* result) {
  *result = make(call, Selection(*group, ranks).excluded());
}

void group_range_incl(Call& call, const GroupRef& group, int count, const Range* ranges, MPI_Group* result) {
  *result = make(call, Selection(*group, count, ranges).included());
}

void group_range_excl(Call& call, const GroupRef& group, int count, const Range* ranges, MPI_Group* result) {
  *result = make(call, Selection(*group, count, ranges).excluded());
}

// Constructors return MPI_GROUP_EMPTY, so programs free that too.
void group_free(Call& call, MPI_Group* handle) {
  check::group(call, {*handle, "group"});
  if (*handle != MPI_GROUP_EMPTY) call.runtime().communicators.groups.remove(*handle);
  *handle = MPI_GROUP_NULL;
}

}  // namespace core
}  // namespace bdmpi::calls
