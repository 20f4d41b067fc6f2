#include "libbdmpi/foreign/callbacks.hpp"

#include "skins.hpp"

namespace bdmpi::foreign {
namespace {

// The closure stays only if the call succeeds.
template <class Register>
int keeping(const Closure& content, Register call) {
  Closure* closure = Closure::make(content);
  const int code = call(closure);
  if (code != MPI_SUCCESS) Closure::destroy(closure);
  return code;
}

template <class Object>
int create(int (*call)(api::Handler<Object>*, api::Destructor*, void*, MPI_Errhandler*), Callback ours,
           const Closure& closure, MPI_Errhandler* handler) {
  return call(reinterpret_cast<api::Handler<Object>*>(ours), Closure::destroy, Closure::make(closure),
              handler);
}

}  // namespace

int create_op(CallSite site, api::Reducer* ours, const Closure& closure, int commutes, MPI_Op* op) {
  if (closure.functions[0] == nullptr || op == nullptr) return MPII_Skin_MPI_Op_create(site, nullptr, 0, op);
  return api::MPIX_Op_create_x(ours, Closure::destroy, commutes, Closure::make(closure), op);
}

int create_handler(CallSite site, Kind kind, Callback ours, const Closure& closure, MPI_Errhandler* handler) {
  if (closure.functions[0] == nullptr || handler == nullptr) {
    return MPII_Skin_MPI_Comm_create_errhandler(site, nullptr, handler);
  }
  if (kind == Kind::kComm) return create(api::MPIX_Comm_create_errhandler_x, ours, closure, handler);
  if (kind == Kind::kWin) return create(api::MPIX_Win_create_errhandler_x, ours, closure, handler);
  if (kind == Kind::kFile) return create(api::MPIX_File_create_errhandler_x, ours, closure, handler);
  return create(api::MPIX_Session_create_errhandler_x, ours, closure, handler);
}

int create_key(CallSite site, Kind kind, MPI_Copy_function* copy, MPI_Delete_function* remove,
               const Closure& closure, int* key) {
  const auto skin = kind == Kind::kComm   ? MPII_Skin_MPI_Comm_create_keyval
                    : kind == Kind::kType ? MPII_Skin_MPI_Type_create_keyval
                                          : MPII_Skin_MPI_Win_create_keyval;
  const int code = keeping(closure, [&](Closure* state) { return skin(site, copy, remove, key, state); });
  if (code == MPI_SUCCESS) api::MPII_Keyval_own_state(*key, Closure::destroy);
  return code;
}

const Constants* constants_of_attribute(int native_key) {
  switch (native_key) {
    case MPI_HOST:
    case MPI_IO:
      return &kRanks;
    case MPI_LASTUSEDCODE:
      return &kErrors;
    case MPI_WIN_CREATE_FLAVOR:
      return &kFlavors;
    case MPI_WIN_MODEL:
      return &kModels;
    default:
      return nullptr;
  }
}

int start_request(CallSite site, MPI_Grequest_query_function* query, MPI_Grequest_free_function* release,
                  MPI_Grequest_cancel_function* cancel, const Closure& closure, MPI_Request* request) {
  return keeping(closure, [&](Closure* state) {
    return MPII_Skin_MPI_Grequest_start(site, query, release, cancel, state, request);
  });
}

int register_representation(CallSite site, const char* name, MPI_Datarep_conversion_function_c* read,
                            MPI_Datarep_conversion_function_c* write, MPI_Datarep_extent_function* extent,
                            const Closure& closure) {
  return keeping(closure, [&](Closure* state) {
    return MPII_Skin_MPI_Register_datarep_c(site, name, if_given(closure.functions[0], read),
                                            if_given(closure.functions[1], write),
                                            if_given(closure.functions[2], extent), state);
  });
}

}  // namespace bdmpi::foreign
