#include "libbdmpi/api/language_hooks.hpp"

#include "libbdmpi/mpi/calls/attributes.hpp"
#include "libbdmpi/mpi/calls/windows.hpp"
#include "libbdmpi/mpi/topology.hpp"

namespace bdmpi::api {

using namespace calls;

namespace {

// Checks a handle, and directs the call's errors.
using Lookup = void(Call& call, int handle);

void look_up_comm(Call& call, int handle) { check::comm(call, {handle, "comm"}); }
void look_up_type(Call& call, int handle) { check::any_type(call, {handle, "datatype"}); }
void look_up_window(Call& call, int handle) { check::window(call, {handle, "win"}); }

int set(const char* name, Lookup* look_up, int object, int key, void* value, AttributeForm form) {
  return enter(name, CallSite{}, [&](Call& call) {
    call.begin();
    look_up(call, object);
    set_attribute(call, object, key, value, form);
  });
}

int get(const char* name, Lookup* look_up, int object, int key, void* value, int* flag, AttributeForm form) {
  return enter(name, CallSite{}, [&](Call& call) {
    call.begin();
    look_up(call, object);
    get_attribute(call, object, key, value, flag, form);
  });
}

template <class Change>
int under_lock(const char* name, Change change) {
  return enter(name, CallSite{}, [&](Call& call) {
    call.begin();
    change();
  });
}

// The state outlives its handle for as long as a pending call or an object uses it.
std::shared_ptr<void> owned(void* state, Destructor* destroy) {
  return {state, [destroy](void* last) {
            if (destroy != nullptr) destroy(last);
          }};
}

template <class Object>
int create_handler(const char* name, mpi::ObjectKind kind, Handler<Object>* function, Destructor* destroy,
                   void* state, MPI_Errhandler* handler) {
  auto* untyped = reinterpret_cast<void (*)()>(function);
  return under_lock(name, [&] {
    *handler = mpi::Errhandler::create(
        kind, {.is_fatal = false,
               .function = reinterpret_cast<mpi::Errhandler::Action::Function*>(untyped),
               .is_by_value = true,
               .state = owned(state, destroy)});
  });
}

}  // namespace

extern "C" {

int MPII_Comm_set_attr(MPI_Comm comm, int key, void* value, AttributeForm form) {
  return set("MPI_Comm_set_attr", look_up_comm, comm, key, value, form);
}

int MPII_Win_set_attr(MPI_Win win, int key, void* value, AttributeForm form) {
  return set("MPI_Win_set_attr", look_up_window, win, key, value, form);
}

int MPII_Comm_get_attr(MPI_Comm comm, int key, void* value, int* flag, AttributeForm form) {
  return get("MPI_Comm_get_attr", look_up_comm, comm, key, value, flag, form);
}

int MPII_Win_get_attr(MPI_Win win, int key, void* value, int* flag, AttributeForm form) {
  return get("MPI_Win_get_attr", look_up_window, win, key, value, flag, form);
}

int MPII_Type_set_attr(MPI_Datatype type, int key, void* value, AttributeForm form) {
  return set("MPI_Type_set_attr", look_up_type, type, key, value, form);
}

int MPII_Type_get_attr(MPI_Datatype type, int key, void* value, int* flag, AttributeForm form) {
  return get("MPI_Type_get_attr", look_up_type, type, key, value, flag, form);
}

void MPII_Keyval_set_proxy(int key, CopyProxy* copy, DeleteProxy* remove) {
  under_lock("MPI_Comm_create_keyval", [&] { set_proxies(key, copy, remove); });
}

BDMPI_EXPORT void MPII_Op_set_cxx(MPI_Op op, mpi::UserOp::Proxy* proxy) {
  under_lock("MPI_Op_create", [&] {
    if (mpi::UserOp* user = mpi::find_user_op(op)) user->proxy = proxy;
  });
}

BDMPI_EXPORT void MPII_Errhandler_set_cxx(MPI_Errhandler handler, mpi::Errhandler::Action::Proxy* proxy) {
  under_lock("MPI_Comm_create_errhandler", [&] { mpi::Errhandler(handler).set_proxy(proxy); });
}

int MPIX_Op_create_x(Reducer* function, Destructor* destroy, int commutes, void* state, MPI_Op* op) {
  return under_lock("MPI_Op_create", [&] {
    *op = mpi::add_user_op(
        {.with_state = function, .state = owned(state, destroy), .commutative = commutes != 0});
  });
}

int MPIX_Comm_create_errhandler_x(Handler<MPI_Comm>* function, Destructor* destroy, void* state,
                                  MPI_Errhandler* handler) {
  return create_handler("MPI_Comm_create_errhandler", mpi::ObjectKind::kComm, function, destroy, state,
                        handler);
}

int MPIX_Win_create_errhandler_x(Handler<MPI_Win>* function, Destructor* destroy, void* state,
                                 MPI_Errhandler* handler) {
  return create_handler("MPI_Win_create_errhandler", mpi::ObjectKind::kWindow, function, destroy, state,
                        handler);
}

int MPIX_File_create_errhandler_x(Handler<MPI_File>* function, Destructor* destroy, void* state,
                                  MPI_Errhandler* handler) {
  return create_handler("MPI_File_create_errhandler", mpi::ObjectKind::kFile, function, destroy, state,
                        handler);
}

int MPIX_Session_create_errhandler_x(Handler<MPI_Session>* function, Destructor* destroy, void* state,
                                     MPI_Errhandler* handler) {
  return create_handler("MPI_Session_create_errhandler", mpi::ObjectKind::kSession, function, destroy, state,
                        handler);
}

void MPII_Keyval_own_state(int key, Destructor* destroy) {
  under_lock("MPI_Comm_create_keyval", [&] { own_key_state(key, destroy); });
}

void MPII_Set_throwing_handler(void (*function)(void* object, int* code, ...)) {
  mpi::Errhandler::throwing_function = function;
}

int MPII_Count_partners(MPI_Comm handle, Partners which) {
  if (the_runtime.load() == nullptr || is_finalized.load()) return 0;
  Call call("MPI_Alltoallw", CallSite{});
  call.begin();
  const Comm* comm = call.runtime().communicators.find(handle);
  if (comm == nullptr) return 0;
  if (which == Partners::kPeers) return comm->peers().size();
  if (!comm->topology) return 0;
  return static_cast<int>(
      (which == Partners::kSources ? comm->topology->sources : comm->topology->destinations).size());
}

int MPII_Class_of_code(int code) { return mpi::class_of_code(code); }

int MPII_Refuse_call(const char* name) { return unsupported(name, MPI_COMM_NULL); }

}  // extern "C"
}  // namespace bdmpi::api
