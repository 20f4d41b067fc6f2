// What Open MPI 4's library for the C++ bindings needs. It stays in use, apart from a few functions of its
// own that look inside Open MPI's objects, which these replace.
#include <dlfcn.h>

#include "libbdmpi/foreign/c_calls.hpp"
#include "skins.hpp"

using namespace bdmpi;
using namespace bdmpi::foreign;

namespace {

void (*throw_exception)(void* object, int* code, ...) = nullptr;

void throw_translated(void* object, int* native, ...) {
  int code = result_of(*native);
  throw_exception(object, &code);
}

template <Kind kKind>
Handle create_cxx_handler(const char* dispatcher, Callback function) {
  api::Handler<NativeHandle<kKind>>* ours = [](NativeHandle<kKind> object, int native, void* state) {
    Handle handle = HandleCodec<kKind, Handle>::out(object);
    int code = result_of(native);
    Closure::of(state).call<void>(1, &handle, &code, "an MPI call", Closure::of(state).functions[0]);
  };
  // It may lie outside the global scope, and is never unloaded while it has a handler.
  void* cxx_library = dlopen("libmpi_cxx.so.40", RTLD_LAZY | RTLD_NOLOAD);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  create_handler(CallSite{}, kKind, reinterpret_cast<Callback>(ours),
                 {{function, reinterpret_cast<Callback>(dlsym(cxx_library, dispatcher))}}, &handler);
  return from_native<Handle>(Kind::kErrhandler, handler);
}

int create_cxx_key(Kind kind, Callback copy, Callback remove, int* key, void* state, void* owned) {
  return result_of(c::create_keyval(CallSite{}, kind, {{copy, remove}, state, owned}, key));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Only the functions that are replaced use these, but the loader must find them.
std::array<char, 8> ompi_errcode_intern_lastused, ompi_errcodes_intern, ompi_registered_datareps;
void ompi_attr_create_keyval() { std::abort(); }
void ompi_errhandler_create() { std::abort(); }
void ompi_errhandler_invoke() { std::abort(); }

void ompi_op_set_cxx_callback(Handle /*op*/, Callback function) { c::extend_latest_op(function); }

// MPI::Init calls this. The three functions do the same, and look only at the code.
void ompi_cxx_errhandler_set_callbacks(Handle /*handler*/, decltype(throw_exception) on_comm, Callback,
                                       Callback) {
  throw_exception = on_comm;
  api::MPII_Set_throwing_handler(throw_translated);
}

// The library's numbers for an intracommunicator, an intercommunicator, a grid and a graph.
int ompi_cxx_comm_get_type(Handle handle) {
  const MPI_Comm comm = to_native(Kind::kComm, handle);
  int is_inter = 0;
  int topology = MPI_UNDEFINED;
  MPII_Skin_MPI_Comm_test_inter(CallSite{}, comm, &is_inter);
  MPII_Skin_MPI_Topo_test(CallSite{}, comm, &topology);
  return topology == MPI_GRAPH ? 4 : topology == MPI_CART ? 3 : is_inter != 0 ? 2 : 1;
}

int ompi_cxx_errhandler_invoke_comm(Handle comm, int code, const char* /*message*/) {
  MPII_Skin_MPI_Comm_call_errhandler(CallSite{}, handle_in<Kind::kComm>(comm), kErrors.in(code));
  return code;
}

int ompi_cxx_errhandler_invoke_file(Handle file, int code, const char* /*message*/) {
  MPII_Skin_MPI_File_call_errhandler(CallSite{}, handle_in<Kind::kFile>(file), kErrors.in(code));
  return code;
}

Handle ompi_cxx_errhandler_create_comm(Callback function) {
  return create_cxx_handler<Kind::kComm>("ompi_mpi_cxx_comm_errhandler_invoke", function);
}

Handle ompi_cxx_errhandler_create_win(Callback function) {
  return create_cxx_handler<Kind::kWin>("ompi_mpi_cxx_win_errhandler_invoke", function);
}

Handle ompi_cxx_errhandler_create_file(Callback function) {
  return create_cxx_handler<Kind::kFile>("ompi_mpi_cxx_file_errhandler_invoke", function);
}

int ompi_cxx_attr_create_keyval_comm(Callback copy, Callback remove, int* key, void* state, int,
                                     void* owned) {
  return create_cxx_key(Kind::kComm, copy, remove, key, state, owned);
}

int ompi_cxx_attr_create_keyval_win(Callback copy, Callback remove, int* key, void* state, int, void* owned) {
  return create_cxx_key(Kind::kWin, copy, remove, key, state, owned);
}

int ompi_cxx_attr_create_keyval_type(Callback copy, Callback remove, int* key, void* state, int,
                                     void* owned) {
  return create_cxx_key(Kind::kType, copy, remove, key, state, owned);
}

// The state of a data representation, which lasts as long as the process.
void* ompi_cxx_new_intercept_state(void* read, void* write, void* extent, void* state) {
  using State = std::array<void*, 4>;
  return &(*static_cast<State*>(allocate(sizeof(State))) = {read, write, extent, state});
}
}
#pragma GCC visibility pop
