#include "libbdmpi/mpi/calls/checks.hpp"

#include <array>
#include <cstdio>

#include "libbdmpi/mpi/calls/core.hpp"
#include "libbdmpi/mpi/later_names.hpp"

namespace bdmpi::calls::check {
namespace {

using mpi::fail;

int rank_in_comm(const Call& call, Arg<int> rank, int error_class) {
  const int size = call.comm->peers().size();
  if (rank.value < 0 || rank.value >= size) {
    fail(error_class, rank.name, " is ", rank.value, ", but the communicator's ranks are 0 to ", size - 1);
  }
  return rank.value;
}

bool is_in_place(Pointer buffer) { return buffer.value == MPI_IN_PLACE; }

// Whether that many elements have a size in bytes that can be addressed.
bool is_addressable(int64_t count, const mpi::Datatype& datatype) {
  int64_t bytes = 0;
  return !__builtin_mul_overflow(count, datatype.extent, &bytes) &&
         !__builtin_mul_overflow(count, datatype.size, &bytes);
}

std::byte* base_of(Pointer buffer, bool has_data) {
  if (is_in_place(buffer)) fail(MPI_ERR_BUFFER, buffer.name, " cannot be MPI_IN_PLACE here");
  if (buffer.value == nullptr && has_data) fail(MPI_ERR_BUFFER, buffer.name, " is NULL");
  return static_cast<std::byte*>(const_cast<void*>(buffer.value));
}

// Programs pass any buffer and any datatype for no data, and MPICH lets them.
mpi::Buffer no_data(Pointer buffer, Handle datatype) {
  const mpi::Datatype* type = mpi::find_datatype(datatype.value);
  return {is_in_place(buffer) ? nullptr : base_of(buffer, false), 0,
          type != nullptr && type->committed ? type : mpi::find_datatype(MPI_BYTE)};
}

bool is_request(const Call& call, MPI_Request handle) {
  return handle == MPI_REQUEST_NULL || handle == kSentRequest ||
         call.runtime().requests.find(handle) != nullptr;
}

}  // namespace

void fail_null(const char* name) { fail(MPI_ERR_ARG, name, " is NULL"); }

void fail_handle(int error_class, Handle handle, int null, const char* null_name, const char* kind) {
  if (handle.value == null) fail(error_class, handle.name, " is ", null_name);
  std::array<char, 16> hex{};
  std::snprintf(hex.data(), hex.size(), "%#x", static_cast<unsigned>(handle.value));
  fail(error_class, handle.name, " is ", hex.data(), ", which is not ", kind);
}

int64_t length(Call& /*call*/, Count count) {
  if (count.value < 0) fail(MPI_ERR_COUNT, count.name, " is ", count.value, ", which is negative");
  return count.value;
}

int64_t size(Call& /*call*/, Count size) {
  if (size.value < 0) fail(MPI_ERR_ARG, size.name, " is ", size.value, ", which is negative");
  return size.value;
}

mpi::Comm& comm(Call& call, Handle handle) {
  expect_ready(any_comm(call, handle), handle.name);
  return *call.comm;
}

mpi::Comm& any_comm(Call& call, Handle handle) {
  call.comm = &other_comm(call, handle);
  return *call.comm;
}

void expect_ready(const mpi::Comm& comm, const char* name) {
  if (comm.context == 0) fail(MPI_ERR_COMM, name, " is from a Comm_idup whose request has not completed");
}

mpi::Comm& other_comm(Call& call, Handle handle) {
  mpi::Comm* found = call.runtime().communicators.find(handle.value);
  if (found == nullptr) fail_handle(MPI_ERR_COMM, handle, MPI_COMM_NULL, "MPI_COMM_NULL", "a communicator");
  return *found;
}

mpi::Errhandler errhandler(Call& /*call*/, Handle handle) {
  if (!mpi::Errhandler::exists(handle.value)) {
    fail_handle(MPI_VERSION * 10 + MPI_SUBVERSION >= 41 ? mpi::kErrErrhandler : MPI_ERR_ARG, handle,
                MPI_ERRHANDLER_NULL, "MPI_ERRHANDLER_NULL", "an error handler");
  }
  return mpi::Errhandler(handle.value);
}

const mpi::Datatype& any_type(Call& /*call*/, Handle handle) {
  const mpi::Datatype* found = mpi::find_datatype(handle.value);
  if (found == nullptr)
    fail_handle(MPI_ERR_TYPE, handle, MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL", "a datatype");
  return *found;
}

const mpi::Datatype& type(Call& call, Handle handle) {
  const mpi::Datatype& found = any_type(call, handle);
  if (!found.committed) fail(MPI_ERR_TYPE, handle.name, " has not been committed");
  return found;
}

const mpi::UserOp* user_op(Call& /*call*/, Handle op) {
  if (op.value >= MPI_MAX && op.value <= MPI_NO_OP) return nullptr;
  const mpi::UserOp* found = mpi::find_user_op(op.value);
  if (found == nullptr) fail_handle(MPI_ERR_OP, op, MPI_OP_NULL, "MPI_OP_NULL", "an operation");
  return found;
}

mpi::Reduction reduction(Call& call, Handle op, Handle datatype) {
  const mpi::Datatype& element = type(call, datatype);
  if (const mpi::UserOp* user = user_op(call, op)) {
    return {user->commutative ? mpi::kUserOp : mpi::kOrderedUserOp, &element, nullptr, user->commutative,
            *user};
  }
  const mpi::Datatype& basic = element.basic != nullptr ? *element.basic : element;
  const mpi::Reduction::Kernel kernel = mpi::find_kernel(op.value, basic);
  if (kernel == nullptr) {
    fail(MPI_ERR_OP, op.name, " is ", mpi::op_name(op.value), ", which does not reduce ", basic.name);
  }
  return {op.value, &element, kernel};
}

int destination(Call& call, Arg<int> rank) {
  return rank.value == MPI_PROC_NULL ? rank.value : rank_in_comm(call, rank, MPI_ERR_RANK);
}

int source(Call& call, Arg<int> rank) {
  return rank.value == MPI_ANY_SOURCE ? rank.value : destination(call, rank);
}

int tag(Call& /*call*/, Arg<int> tag) {
  if (tag.value < 0) fail(MPI_ERR_TAG, tag.name, " is ", tag.value, ", which is negative");
  return tag.value;
}

int tag_or_any(Call& call, Arg<int> tag) {
  return tag.value == MPI_ANY_TAG ? tag.value : check::tag(call, tag);
}

mpi::Buffer data(Call& call, Pointer buffer, Count count, Handle datatype) {
  if (count.value < 0) fail(MPI_ERR_COUNT, count.name, " is ", count.value, ", which is negative");
  if (count.value == 0) return no_data(buffer, datatype);
  const mpi::Datatype& element = type(call, datatype);
  if (!is_addressable(count.value, element))
    fail(MPI_ERR_COUNT, count.name, " is ", count.value, ", which is too large");
  // With absolute addresses in the datatype, the buffer is MPI_BOTTOM.
  const bool needs_base = element.size != 0 && element.true_lb == 0;
  return {base_of(buffer, needs_base), static_cast<uint64_t>(count.value), &element};
}

MPI_Status* status(Call& call, Arg<MPI_Status*> status) {
  return status.value == MPI_STATUS_IGNORE ? nullptr : pointer(call, status);
}

MPI_Status* statuses(Call& call, Arg<MPI_Status*> statuses, Arg<int> count) {
  return count.value == 0 ? nullptr : status(call, statuses);
}

MPI_Request* request(Call& call, Arg<MPI_Request*> handle) {
  if (!is_request(call, *pointer(call, handle))) {
    fail_handle(MPI_ERR_REQUEST, {*handle.value, handle.name}, MPI_REQUEST_NULL, "", "a request");
  }
  return handle.value;
}

std::span<MPI_Request> requests(Call& call, Arg<MPI_Request*> handles, Arg<int> count) {
  if (count.value < 0) fail(MPI_ERR_COUNT, count.name, " is ", count.value, ", which is negative");
  if (count.value == 0) return {};
  const std::span all(pointer(call, handles), static_cast<size_t>(count.value));
  for (size_t i = 0; i < all.size(); ++i) {
    if (!is_request(call, all[i])) fail(MPI_ERR_REQUEST, handles.name, "[", i, "] is not a request");
  }
  return all;
}

int* indices(Call& call, Arg<int*> array, Arg<int> count) {
  return count.value == 0 ? nullptr : pointer(call, array);
}

}  // namespace bdmpi::calls::check
