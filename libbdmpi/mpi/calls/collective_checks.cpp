#include "libbdmpi/mpi/calls/collective_checks.hpp"

namespace bdmpi::calls::check {
namespace {

using mpi::fail;

int peers(const Call& call) { return call.comm->peers().size(); }
int destinations(const Call& call) { return static_cast<int>(call.comm->topology->destinations.size()); }
int sources(const Call& call) { return static_cast<int>(call.comm->topology->sources.size()); }

// An intercommunicator has no form in place, and `data` says so.
bool in_place(const Call& call, Pointer buffer) { return buffer.value == MPI_IN_PLACE && !call.comm->remote; }

template <class T>
void present(const Arg<T>& array) {
  if (!array.value) fail_null(array.name);
}

int64_t count_at(Array counts, int index) {
  const int64_t count = counts.value[index];
  if (count < 0) fail(MPI_ERR_COUNT, counts.name, "[", index, "] is ", count, ", which is negative");
  return count;
}

Blocks even(Call& call, Pointer buffer, Count count, Handle datatype) {
  const Buffer first = data(call, buffer, count, datatype);
  return {first, first.count};
}

Blocks uneven(Call& call, int number, Pointer buffer, Array counts, Array displacements, Handle datatype) {
  if (number == 0) return {};
  present(counts);
  present(displacements);
  int64_t largest = 0;
  for (int index = 0; index < number; ++index) largest = std::max(largest, count_at(counts, index));
  const Buffer whole = data(call, buffer, {largest, counts.name}, datatype);
  Blocks blocks{};
  blocks.listed.resize(static_cast<size_t>(number));
  for (int index = 0; Buffer & block : blocks.listed) {
    block = {whole.base + displacements.value[index] * static_cast<int64_t>(whole.type->extent),
             static_cast<uint64_t>(counts.value[index]), whole.type};
    ++index;
  }
  return blocks;
}

// The displacements may be addresses, from MPI_BOTTOM.
Blocks typed(Call& call, int number, Pointer buffer, Array counts, Array displacements, Types types) {
  if (number == 0) return {};
  present(counts);
  present(displacements);
  present(types);
  if (buffer.value == MPI_IN_PLACE) fail(MPI_ERR_BUFFER, buffer.name, " cannot be MPI_IN_PLACE here");
  Blocks blocks{};
  blocks.listed.resize(static_cast<size_t>(number));
  for (int index = 0; Buffer & block : blocks.listed) {
    if (const int64_t count = count_at(counts, index); count != 0) {
      const int64_t address = reinterpret_cast<int64_t>(buffer.value) + displacements.value[index];
      block = data(call, {reinterpret_cast<void*>(address), buffer.name}, {count, counts.name},
                   {types.value[index], types.name});
    }
    ++index;
  }
  return blocks;
}

template <class CountOf>
Scattered scattered(Call& call, Pointer send, Pointer recv, const char* name, CountOf count_of,
                    Handle datatype) {
  const mpi::Group& group = *call.comm->group;
  const Buffer result = data(call, recv, {count_of(group.rank()), name}, datatype);
  std::vector<uint64_t> starts(static_cast<size_t>(group.size()));
  int64_t total = 0;
  for (int rank = 0; uint64_t & start : starts) {
    start = static_cast<uint64_t>(total) * result.type->size;
    if (__builtin_add_overflow(total, count_of(rank++), &total)) fail(MPI_ERR_COUNT, name, " is too large");
  }
  if (send.value == recv.value && send.value != MPI_BOTTOM && result.count != 0) {
    fail(MPI_ERR_BUFFER, "sendbuf and recvbuf are the same; pass MPI_IN_PLACE as sendbuf");
  }
  return {data(call, in_place(call, send) ? recv : send, {total, name}, datatype), result, std::move(starts)};
}

}  // namespace

int root(Call& call, Root rank) {
  const bool in_roots_group = call.comm->remote && (rank.value == MPI_ROOT || rank.value == MPI_PROC_NULL);
  if (!in_roots_group && (rank.value < 0 || rank.value >= peers(call))) {
    fail(MPI_ERR_ROOT, rank.name, " is ", rank.value, ", but the communicator's ranks are 0 to ",
         peers(call) - 1);
  }
  return rank.value;
}

Buffer broadcast_data(Call& call, Pointer buffer, Count count, Handle datatype, Root root) {
  return root.value == MPI_PROC_NULL ? Buffer{} : data(call, buffer, count, datatype);
}

Buffer data_or_root_in_place(Call& call, Pointer buffer, Count count, Handle datatype, Root root) {
  if (root.value < 0) return {};
  return call.comm->is_root(root.value) ? data_or_in_place(call, buffer, count, datatype)
                                        : data(call, buffer, count, datatype);
}

Buffer data_or_in_place(Call& call, Pointer buffer, Count count, Handle datatype) {
  return in_place(call, buffer) ? Buffer{.in_place = true} : data(call, buffer, count, datatype);
}

Buffer root_data(Call& call, Pointer buffer, Count count, Handle datatype, Root root) {
  return call.comm->is_root(root.value) ? data(call, buffer, count, datatype) : Buffer{};
}

Reduction rooted_reduction(Call& call, Handle op, Handle datatype, Root root) {
  if (root.value == MPI_PROC_NULL) return reduction(call, {MPI_BOR, op.name}, {MPI_BYTE, datatype.name});
  return reduction(call, op, datatype);
}

Buffer exscan_result(Call& call, Pointer buffer, Count count, Handle datatype, Pointer operand) {
  const bool unused = call.comm->group->rank() == 0 && !in_place(call, operand);
  return unused ? Buffer{} : data(call, buffer, count, datatype);
}

Scattered scattered_or_in_place(Call& call, Pointer send, Pointer recv, Array counts, Handle datatype) {
  present(counts);
  return scattered(
      call, send, recv, counts.name, [&](int rank) { return count_at(counts, rank); }, datatype);
}

Scattered even_scattered_or_in_place(Call& call, Pointer send, Pointer recv, Count count, Handle datatype) {
  return scattered(
      call, send, recv, count.name, [&](int /*rank*/) { return count.value; }, datatype);
}

Blocks blocks(Call& call, Pointer buffer, Count count, Handle datatype) {
  return even(call, buffer, count, datatype);
}

Blocks blocks(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype) {
  return uneven(call, peers(call), buffer, counts, displacements, datatype);
}

Blocks typed_blocks(Call& call, Pointer buffer, Array counts, Array displacements, Types types) {
  return typed(call, peers(call), buffer, counts, displacements, types);
}

Blocks blocks_or_in_place(Call& call, Pointer buffer, Count count, Handle datatype) {
  return in_place(call, buffer) ? Blocks{{.in_place = true}} : blocks(call, buffer, count, datatype);
}

Blocks blocks_or_in_place(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype) {
  return in_place(call, buffer) ? Blocks{{.in_place = true}}
                                : blocks(call, buffer, counts, displacements, datatype);
}

Blocks typed_blocks_or_in_place(Call& call, Pointer buffer, Array counts, Array displacements, Types types) {
  return in_place(call, buffer) ? Blocks{{.in_place = true}}
                                : typed_blocks(call, buffer, counts, displacements, types);
}

Blocks root_blocks(Call& call, Pointer buffer, Count count, Handle datatype, Root root) {
  return call.comm->is_root(root.value) ? blocks(call, buffer, count, datatype) : Blocks{};
}

Blocks root_blocks(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype,
                   Root root) {
  return call.comm->is_root(root.value) ? blocks(call, buffer, counts, displacements, datatype) : Blocks{};
}

Blocks outgoing(Call& call, Pointer buffer, Count count, Handle datatype) {
  return destinations(call) == 0 ? Blocks{} : even(call, buffer, count, datatype);
}

Blocks outgoing(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype) {
  return uneven(call, destinations(call), buffer, counts, displacements, datatype);
}

Blocks typed_outgoing(Call& call, Pointer buffer, Array counts, Array displacements, Types types) {
  return typed(call, destinations(call), buffer, counts, displacements, types);
}

Blocks incoming(Call& call, Pointer buffer, Count count, Handle datatype) {
  return sources(call) == 0 ? Blocks{} : even(call, buffer, count, datatype);
}

Blocks incoming(Call& call, Pointer buffer, Array counts, Array displacements, Handle datatype) {
  return uneven(call, sources(call), buffer, counts, displacements, datatype);
}

Blocks typed_incoming(Call& call, Pointer buffer, Array counts, Array displacements, Types types) {
  return typed(call, sources(call), buffer, counts, displacements, types);
}

}  // namespace bdmpi::calls::check
