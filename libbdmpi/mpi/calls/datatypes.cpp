// Calls on datatypes and operations that involve no other rank.
#include "libbdmpi/mpi/calls/datatypes.hpp"

#include <vector>

#include "libbdmpi/mpi/external32.hpp"
#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::calls {

using mpi::fail;

Packed check::packed(Pointer buffer, Count size, Count position, CountOut new_position) {
  if (size.value < 0) fail(MPI_ERR_ARG, size.name, " is ", size.value, ", which is negative");
  if (position.value < 0 || position.value > size.value) {
    fail(MPI_ERR_ARG, position.name, " is ", position.value, ", but ", size.name, " is ", size.value);
  }
  if (buffer.value == nullptr && size.value != 0) fail_null(buffer.name);
  return {static_cast<std::byte*>(const_cast<void*>(buffer.value)) + position.value, position.value,
          size.value, new_position};
}

check::External32 check::external32(Call& call, Arg<const char*> name) {
  if (std::string_view(pointer(call, name)) != "external32") {
    fail(MPI_ERR_UNSUPPORTED_DATAREP, name.name, " is \"", name.value, "\", not \"external32\"");
  }
  return {};
}

namespace core {
namespace {

int64_t total_bytes(int64_t count, uint64_t each) {
  int64_t bytes = 0;
  if (__builtin_mul_overflow(count, each, &bytes)) fail(MPI_ERR_COUNT, "a count of ", count, " is too large");
  return bytes;
}

void advance(const Packed& packed, uint64_t bytes, int error_class, const char* size_name) {
  if (bytes > static_cast<uint64_t>(packed.size - packed.position)) {
    fail(error_class, size_name, " is ", packed.size, ", but ", bytes, " bytes are needed at position ",
         packed.position);
  }
  packed.new_position.set(packed.position + static_cast<int64_t>(bytes));
}

}  // namespace

void type_size(Call& /*call*/, const Datatype& type, CountOut size) {
  size.set(static_cast<int64_t>(type.size));
}

void type_get_extent(Call& /*call*/, const Datatype& type, CountOut lower_bound, CountOut extent) {
  lower_bound.set(type.lower_bound);
  extent.set(type.extent);
}

void type_get_true_extent(Call& /*call*/, const Datatype& type, CountOut lower_bound, CountOut extent) {
  lower_bound.set(type.true_lb);
  extent.set(type.true_ub - type.true_lb);
}

void type_extent(Call& /*call*/, const Datatype& type, MPI_Aint* extent) { *extent = type.extent; }
void type_lb(Call& /*call*/, const Datatype& type, MPI_Aint* bound) { *bound = type.lower_bound; }
void type_ub(Call& /*call*/, const Datatype& type, MPI_Aint* bound) {
  *bound = type.lower_bound + type.extent;
}

void get_address(Call& /*call*/, const void* location, MPI_Aint* address) {
  *address = reinterpret_cast<MPI_Aint>(location);
}

MPI_Aint aint_add(MPI_Aint base, MPI_Aint displacement) {
  return static_cast<MPI_Aint>(static_cast<uintptr_t>(base) + static_cast<uintptr_t>(displacement));
}

MPI_Aint aint_diff(MPI_Aint first, MPI_Aint second) {
  return static_cast<MPI_Aint>(static_cast<uintptr_t>(first) - static_cast<uintptr_t>(second));
}

void get_count(Call& /*call*/, const MPI_Status* status, const Datatype& type, CountOut count) {
  const uint64_t bytes = mpi::bytes_of_status(*status);
  if (bytes == 0) return count.set(0);
  count.set(type.size != 0 && bytes % type.size == 0 ? static_cast<int64_t>(bytes / type.size)
                                                     : MPI_UNDEFINED);
}

void get_elements(Call& /*call*/, const MPI_Status* status, const Datatype& type, CountOut count) {
  const int64_t elements = mpi::elements_in(type, mpi::bytes_of_status(*status));
  count.set(elements < 0 ? MPI_UNDEFINED : elements);
}

void status_set_elements(Call& /*call*/, MPI_Status* status, const Datatype& type, int64_t count) {
  const int cancelled = status->count_hi_and_cancelled & 1;
  mpi::set_status(status, status->MPI_SOURCE, status->MPI_TAG, mpi::bytes_in(type, count));
  status->count_hi_and_cancelled |= cancelled;
}

void status_get(Call& /*call*/, const MPI_Status* status, int MPI_Status::*field, int* value) {
  *value = status->*field;
}

void status_set(Call& /*call*/, MPI_Status* status, int MPI_Status::*field, int value) {
  status->*field = value;
}

void type_get_value_index(Call& /*call*/, const Datatype& value, const Datatype& index, MPI_Datatype* pair) {
  static constexpr auto kPairs = std::to_array<std::array<MPI_Datatype, 3>>(
      {{MPI_FLOAT, MPI_INT, MPI_FLOAT_INT},
       {MPI_DOUBLE, MPI_INT, MPI_DOUBLE_INT},
       {MPI_LONG, MPI_INT, MPI_LONG_INT},
       {MPI_INT, MPI_INT, MPI_2INT},
       {MPI_SHORT, MPI_INT, MPI_SHORT_INT},
       {MPI_LONG_DOUBLE, MPI_INT, MPI_LONG_DOUBLE_INT},
       {MPI_INTEGER, MPI_INTEGER, MPI_2INTEGER},
       {MPI_REAL, MPI_REAL, MPI_2REAL},
       {MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_2DOUBLE_PRECISION}});
  *pair = MPI_DATATYPE_NULL;
  for (const auto& [its_value, its_index, both] : kPairs) {
    if (its_value == value.handle && its_index == index.handle) *pair = both;
  }
}

void status_c2f(Call& /*call*/, const MPI_Status* from, MPI_Fint* to) {
  std::memmove(to, from, sizeof *from);
}

void status_f2c(Call& /*call*/, const MPI_Fint* from, MPI_Status* to) {
  if (from == MPI_F_STATUS_IGNORE) fail(MPI_ERR_ARG, "f_status is MPI_F_STATUS_IGNORE");
  std::memmove(to, from, sizeof *to);
}

void pack(Call& /*call*/, Comm& /*comm*/, const Buffer& from, const Packed& to) {
  advance(to, from.bytes(), MPI_ERR_ARG, "outsize");
  if (from.bytes() != 0) from.type->pack(from.base, 0, to.next, from.bytes());
}

void unpack(Call& /*call*/, Comm& /*comm*/, const Packed& from, const Buffer& to) {
  advance(from, to.bytes(), MPI_ERR_TRUNCATE, "insize");
  if (to.bytes() != 0) to.type->unpack(to.base, 0, from.next, to.bytes());
}

void pack_size(Call& /*call*/, Comm& /*comm*/, int64_t count, const Datatype& type, CountOut size) {
  size.set(total_bytes(count, type.size));
}

void pack_external(Call& /*call*/, check::External32 /*form*/, const Buffer& from, const Packed& to) {
  advance(to, from.count * from.type->external_size, MPI_ERR_ARG, "outsize");
  std::byte* next = to.next;
  mpi::to_external32(from,
                     [&](const std::byte* data, uint64_t bytes) { next = std::copy_n(data, bytes, next); });
}

void unpack_external(Call& /*call*/, check::External32 /*form*/, const Packed& from, const Buffer& to) {
  advance(from, to.count * to.type->external_size, MPI_ERR_TRUNCATE, "insize");
  const std::byte* next = from.next;
  mpi::from_external32(to, [&](std::byte* data, uint64_t bytes) {
    std::memcpy(data, std::exchange(next, next + bytes), bytes);
    return bytes;
  });
}

void pack_external_size(Call& /*call*/, check::External32 /*form*/, int64_t count, const Datatype& type,
                        CountOut size) {
  size.set(total_bytes(count, type.external_size));
}

void op_create(Call& /*call*/, MPI_User_function* function, int commutes, MPI_Op* op) {
  *op = mpi::add_user_op({.narrow = function, .commutative = commutes != 0});
}

void op_create(Call& /*call*/, MPI_User_function_c* function, int commutes, MPI_Op* op) {
  *op = mpi::add_user_op({.wide = function, .commutative = commutes != 0});
}

void op_free(Call& call, MPI_Op* op) {
  if (check::user_op(call, {*op, "op"}) == nullptr) {
    fail(MPI_ERR_OP, "op is ", mpi::op_name(*op), ", which cannot be freed");
  }
  mpi::remove_user_op(std::exchange(*op, MPI_OP_NULL));
}

void op_commutative(Call& call, MPI_Op op, int* commutes) {
  const mpi::UserOp* user = check::user_op(call, {op, "op"});
  *commutes = (user != nullptr ? user->commutative : op != MPI_REPLACE && op != MPI_NO_OP) ? 1 : 0;
}

void reduce_local(Call& /*call*/, const Buffer& in, const Buffer& inout, const Reduction& reduction) {
  const Datatype& type = *reduction.type;
  const uint64_t total = in.bytes();
  if (total == 0) return;
  if (in.base == inout.base) fail(MPI_ERR_BUFFER, "inbuf and inoutbuf are the same");
  if (reduction.is_user()) return reduction.user.call(in.base, inout.base, in.count, type);
  if (type.contiguous()) return reduction.apply(in.base, inout.base, total);
  std::vector<std::byte> left(std::min(total, 2048 * reduction.unit()));
  std::vector<std::byte> right(left.size());
  for (uint64_t offset = 0; offset < total; offset += left.size()) {
    const uint64_t bytes = std::min(left.size(), total - offset);
    type.pack(in.base, offset, left.data(), bytes);
    type.pack(inout.base, offset, right.data(), bytes);
    reduction.apply(left.data(), right.data(), bytes);
    type.unpack(inout.base, offset, right.data(), bytes);
  }
}

}  // namespace core
}  // namespace bdmpi::calls
