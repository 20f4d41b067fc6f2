// The attributes and names of communicators, datatypes and windows, which are kept by handle, and the core
// functions of api/generator/table/attributes.py.
#pragma once

#include "libbdmpi/mpi/calls/binding_types.hpp"
#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

// These two run the program's callbacks without the lock, and throw Error if one fails. A failed copy leaves
// `to` with no attributes. Deleting also drops the name, and must come before the handle is used again.
void copy_attributes(Call& call, int from, int to);
void delete_attributes(Call& call, int object);

// Finalize's first step.
void delete_last_attributes(Call& call);

void set_window_attributes(MPI_Win window, void* base, MPI_Aint size, int displacement_unit, int flavor,
                           int model);

void set_proxies(int key, CopyProxy* copy, DeleteProxy* remove);
void own_key_state(int key, Destructor* destroy);

void set_attribute(Call& call, int object, int key, void* value, AttributeForm form);
void get_attribute(Call& call, int object, int key, void* value, int* flag, AttributeForm form);

// A window's own communicator has the window's handle, so the functions for communicators serve both.
namespace core {

void create_keyval(Call& call, mpi::ObjectKind kind, MPI_Copy_function* copy, MPI_Delete_function* remove,
                   int* key, void* state);
void free_keyval(Call& call, mpi::ObjectKind kind, int* key);

void comm_set_attr(Call& call, Comm& comm, int key, void* value);
void comm_get_attr(Call& call, Comm& comm, int key, void* value, int* flag);
void comm_delete_attr(Call& call, Comm& comm, int key);
void type_set_attr(Call& call, const Datatype& type, int key, void* value);
void type_get_attr(Call& call, const Datatype& type, int key, void* value, int* flag);
void type_delete_attr(Call& call, const Datatype& type, int key);

void comm_set_name(Call& call, Comm& comm, const char* name);
void comm_get_name(Call& call, Comm& comm, char* name, int* length);
void type_set_name(Call& call, const Datatype& type, const char* name);
void type_get_name(Call& call, const Datatype& type, char* name, int* length);

}  // namespace core
}  // namespace bdmpi::calls
