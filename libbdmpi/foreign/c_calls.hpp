// What C's generated bindings call in place of a skin, where a call takes a function of the program's, or
// gives back values whose meaning depends on others. All other arguments are native already.
#pragma once

#include "libbdmpi/foreign/callbacks.hpp"

namespace bdmpi::foreign::c {

int op_create(CallSite site, Callback function, int commutes, MPI_Op* op);
int op_create_c(CallSite site, Callback function, int commutes, MPI_Op* op);

// Open MPI's C++ library makes an operation, and then gives it a function to take as a fifth argument.
void extend_latest_op(Callback function);

// NOLINTBEGIN(readability-identifier-naming): these stand for functions.
inline constexpr auto comm_create_errhandler = create_handler<Kind::kComm, Handle>;
inline constexpr auto errhandler_create = comm_create_errhandler;
inline constexpr auto win_create_errhandler = create_handler<Kind::kWin, Handle>;
inline constexpr auto file_create_errhandler = create_handler<Kind::kFile, Handle>;
inline constexpr auto session_create_errhandler = create_handler<Kind::kSession, Handle>;

int create_keyval(CallSite site, Kind kind, const Closure& closure, int* key);

template <Kind kKind>
int create_keyval_for(CallSite site, Callback copy, Callback remove, int* key, void* state) {
  return create_keyval(site, kKind, {{copy, remove}, state}, key);
}
inline constexpr auto comm_create_keyval = create_keyval_for<Kind::kComm>;
inline constexpr auto keyval_create = comm_create_keyval;
inline constexpr auto type_create_keyval = create_keyval_for<Kind::kType>;
inline constexpr auto win_create_keyval = create_keyval_for<Kind::kWin>;

int comm_get_attr(CallSite site, MPI_Comm comm, int key, void* value, int* flag);
inline constexpr auto attr_get = comm_get_attr;
// NOLINTEND(readability-identifier-naming)
int type_get_attr(CallSite site, MPI_Datatype type, int key, void* value, int* flag);
int win_get_attr(CallSite site, MPI_Win window, int key, void* value, int* flag);

int grequest_start(CallSite site, Callback query, Callback release, Callback cancel, void* state,
                   MPI_Request* request);

int register_datarep(CallSite site, const char* name, Callback read, Callback write, Callback extent,
                     void* state);
int register_datarep_c(CallSite site, const char* name, Callback read, Callback write, Callback extent,
                       void* state);

int type_get_contents(CallSite site, MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                      int* integers, MPI_Aint* addresses, MPI_Datatype* types);
int type_get_contents_c(CallSite site, MPI_Datatype type, MPI_Count most_integers, MPI_Count most_addresses,
                        MPI_Count most_counts, MPI_Count most_types, int* integers, MPI_Aint* addresses,
                        MPI_Count* counts, MPI_Datatype* types);

int buffer_detach(CallSite site, void* address, int* bytes);
int buffer_detach_c(CallSite site, void* address, MPI_Count* bytes);
int comm_detach_buffer(CallSite site, MPI_Comm comm, void* address, int* bytes);
int comm_detach_buffer_c(CallSite site, MPI_Comm comm, void* address, MPI_Count* bytes);
int session_detach_buffer(CallSite site, MPI_Session session, void* address, int* bytes);
int session_detach_buffer_c(CallSite site, MPI_Session session, void* address, MPI_Count* bytes);

}  // namespace bdmpi::foreign::c
