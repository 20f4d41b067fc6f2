// What the callbacks of C and Fortran share: the state that the core keeps for them, and error handlers.
#pragma once

#include "libbdmpi/foreign/arguments.hpp"

namespace bdmpi::foreign {

// The program's functions and its own state. The core is given a function of ours, with this as the state.
struct Closure {
  static Closure* make(const Closure& content) {
    return &(*static_cast<Closure*>(allocate(sizeof(Closure))) = content);
  }
  static void destroy(void* closure) {
    std::free(of(closure).owned);
    std::free(closure);
  }
  static Closure& of(void* closure) { return *static_cast<Closure*>(closure); }

  template <class Result, class... Arguments>
  Result call(size_t index, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(functions[index])(arguments...);
  }

  std::array<Callback, 3> functions{};
  void* state = nullptr;
  void* owned = nullptr;  // From malloc, and freed with this.
};

// `ours` in place of a function that the program may have left null.
template <class Function>
Function* if_given(Callback theirs, Function* ours) {
  return theirs != nullptr ? ours : nullptr;
}

template <Kind kKind>
using NativeHandle = decltype(HandleCodec<kKind, Handle>::unset());

// These raise MPI_ERR_ARG for a null function or result.
int create_op(CallSite site, api::Reducer* ours, const Closure& closure, int commutes, MPI_Op* op);
int create_handler(CallSite site, Kind kind, Callback ours, const Closure& closure, MPI_Errhandler* handler);

// Open MPI passes a message after the code.
template <Kind kKind, class Foreign>
int create_handler(CallSite site, Callback function, MPI_Errhandler* handler) {
  api::Handler<NativeHandle<kKind>>* ours = [](NativeHandle<kKind> object, int native, void* closure) {
    Foreign handle = HandleCodec<kKind, Foreign>::out(object);
    int code = result_of(native);
    using Function = void(Foreign*, int*, ...);
    reinterpret_cast<Function*>(Closure::of(closure).functions[0])(&handle, &code, "an MPI call", nullptr);
  };
  return create_handler(site, kKind, reinterpret_cast<Callback>(ours), {{function}}, handler);
}

// The closure belongs to the key. `copy` and `remove` are null where the program's are.
int create_key(CallSite site, Kind kind, MPI_Copy_function* copy, MPI_Delete_function* remove,
               const Closure& closure, int* key);

// Whether a predefined attribute's value is a constant of the interface, and of which set.
const Constants* constants_of_attribute(int native_key);

// These two take the closure's three functions, in the order of their arguments.
int start_request(CallSite site, MPI_Grequest_query_function* query, MPI_Grequest_free_function* release,
                  MPI_Grequest_cancel_function* cancel, const Closure& closure, MPI_Request* request);
int register_representation(CallSite site, const char* name, MPI_Datarep_conversion_function_c* read,
                            MPI_Datarep_conversion_function_c* write, MPI_Datarep_extent_function* extent,
                            const Closure& closure);

}  // namespace bdmpi::foreign
