// The checks that the API table names. Each turns arguments of any binding into one value for the core, or
// throws an Error that names the argument. They run in the table's order, so one may rely on the
// communicator that an earlier one has put in the Call.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include "libbdmpi/mpi/buffer.hpp"
#include "libbdmpi/mpi/calls/call.hpp"
#include "libbdmpi/mpi/op.hpp"

namespace bdmpi::calls {

// An argument and its name in the prototype.
template <class T>
struct Arg {
  template <class Given>
  Arg(Given given, const char* its_name) : value(static_cast<T>(given)), name(its_name) {}
  template <class Given>
  Arg(Arg<Given> given) : Arg(given.value, given.name) {}

  T value;
  const char* name;
};
template <class T>
Arg(T, const char*) -> Arg<T>;

// Where a count goes, at the binding's width. One that does not fit becomes MPI_UNDEFINED.
class CountOut {
 public:
  template <class T>
  explicit CountOut(T* to) : to_(to), store_(store<T>) {}
  explicit operator bool() const { return to_ != nullptr; }
  void set(int64_t count) const { store_(to_, count); }

 private:
  template <class T>
  static void store(void* to, int64_t count) {
    const bool fits = count <= std::numeric_limits<std::make_signed_t<T>>::max();
    *static_cast<T*>(to) = static_cast<T>(fits ? count : MPI_UNDEFINED);
  }

  void* to_;
  void (*store_)(void*, int64_t);
};

namespace check {

using Handle = Arg<int>;
using Pointer = Arg<const void*>;
using Count = Arg<int64_t>;
using Array = Arg<mpi::Integers>;

[[noreturn]] void fail_null(const char* name);
[[noreturn]] void fail_handle(int error_class, Handle handle, int null, const char* null_name,
                              const char* kind);

template <class T>
T* pointer(Call& /*call*/, Arg<T*> argument) {
  if (argument.value == nullptr) fail_null(argument.name);
  return argument.value;
}

// Inline, since passing the argument on the stack takes half of the time of a call such as Type_size.
inline CountOut count_out(Call& /*call*/, Arg<CountOut> count) {
  if (!count.value) fail_null(count.name);
  return count.value;
}

// Not negative. The first raises MPI_ERR_COUNT, and the second MPI_ERR_ARG.
int64_t length(Call& call, Count count);
int64_t size(Call& call, Count size);

// The first two are the call's communicator, whose handler gets all later errors. Only the first is sure to
// be ready for messages: the others may be waiting for their Comm_idup.
mpi::Comm& comm(Call& call, Handle handle);
mpi::Comm& any_comm(Call& call, Handle handle);
mpi::Comm& other_comm(Call& call, Handle handle);
void expect_ready(const mpi::Comm& comm, const char* name);

mpi::Errhandler errhandler(Call& call, Handle handle);
const mpi::Datatype& type(Call& call, Handle handle);  // Committed.
const mpi::Datatype& any_type(Call& call, Handle handle);
const mpi::UserOp* user_op(Call& call, Handle op);  // Null for a predefined one.
mpi::Reduction reduction(Call& call, Handle op, Handle datatype);

int destination(Call& call, Arg<int> rank);
int source(Call& call, Arg<int> rank);
int tag(Call& call, Arg<int> tag);
int tag_or_any(Call& call, Arg<int> tag);

mpi::Buffer data(Call& call, Pointer buffer, Count count, Handle datatype);

// Null for MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE.
MPI_Status* status(Call& call, Arg<MPI_Status*> status);
MPI_Status* statuses(Call& call, Arg<MPI_Status*> statuses, Arg<int> count);

// Valid handles, some of which may be MPI_REQUEST_NULL.
MPI_Request* request(Call& call, Arg<MPI_Request*> handle);
std::span<MPI_Request> requests(Call& call, Arg<MPI_Request*> handles, Arg<int> count);

int* indices(Call& call, Arg<int*> array, Arg<int> count);

}  // namespace check
}  // namespace bdmpi::calls
