// MPI_T, and the core functions of api/generator/table/tools.py. It has a lock of its own, needs no MPI_Init,
// and returns its errors without calling a handler.
#pragma once

#include <mutex>

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

// Throws Error if MPI_T has not been started, unless the call is the one that starts it.
std::unique_lock<std::mutex> lock_tools(const Call& call);

// The body of every binding of MPI_T.
template <class Body>
int enter_tools(const char* name, CallSite site, Body body) {
  Call call(name, site);
  try {
    const auto lock = lock_tools(call);
    body(call);
    return MPI_SUCCESS;
  } catch (const mpi::Error& error) {
    return error.error_class() == MPI_ERR_ARG ? MPI_T_ERR_INVALID : error.error_class();
  }
}

namespace core {

void t_init_thread(Call& call, int required, int* provided);
void t_finalize(Call& call);

// Any pointer of a call that describes something may be null.
void t_cvar_get_num(Call& call, int* count);
void t_cvar_get_info(Call& call, int index, char* name, int* name_length, int* verbosity, MPI_Datatype* type,
                     MPI_T_enum* enumeration, char* text, int* text_length, int* bind, int* scope);
void t_cvar_get_index(Call& call, const char* name, int* index);
void t_cvar_handle_alloc(Call& call, int index, MPI_T_cvar_handle* handle, int* count);
void t_cvar_handle_free(Call& call, MPI_T_cvar_handle* handle);
void t_cvar_read(Call& call, MPI_T_cvar_handle handle, void* value);
void t_cvar_write(Call& call, MPI_T_cvar_handle handle);

void t_pvar_get_num(Call& call, int* count);
void t_pvar_get_info(Call& call, int index, char* name, int* name_length, int* verbosity, MPI_Datatype* type,
                     MPI_T_enum* enumeration, char* text, int* text_length, int* bind, int* its_class,
                     int* is_read_only, int* is_continuous, int* is_atomic);
void t_pvar_get_index(Call& call, const char* name, int its_class, int* index);
void t_pvar_session_create(Call& call, MPI_T_pvar_session* session);
void t_pvar_session_free(Call& call, MPI_T_pvar_session* session);
void t_pvar_handle_alloc(Call& call, MPI_T_pvar_session session, int index, MPI_T_pvar_handle* handle,
                         int* count);
void t_pvar_handle_free(Call& call, MPI_T_pvar_session session, MPI_T_pvar_handle* handle);
void t_pvar_read(Call& call, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value);
// Fails with `error`. MPI_T_PVAR_ALL_HANDLES, where it is allowed, passes over what cannot be changed.
void t_pvar_change(Call& call, MPI_T_pvar_session session, MPI_T_pvar_handle handle, int error,
                   bool takes_all);

void t_category_get_num(Call& call, int* count);
void t_category_get_info(Call& call, int index, char* name, int* name_length, char* text, int* text_length,
                         int* control_count, int* measure_count, int* category_count);
void t_category_get_index(Call& call, const char* name, int* index);
void t_category_get_cvars(Call& call, int index, int length, int* indices);
void t_category_get_pvars(Call& call, int index, int length, int* indices);
void t_category_get_nothing(Call& call, int index);
void t_category_get_num_events(Call& call, int index, int* count);
void t_category_changed(Call& call, int* number);

void t_count_nothing(Call& call, int* count);
[[noreturn]] void t_fail(Call& call, int error);

}  // namespace core
}  // namespace bdmpi::calls
