// What the bindings of other languages and interfaces call besides MPI: MPICH's own Fortran and C++
// libraries, and the stand-ins in foreign/.
#pragma once

#include <mpi.h>

#include "libbdmpi/abi/call_site.hpp"
#include "libbdmpi/mpi/calls/binding_types.hpp"

namespace bdmpi::api {

using calls::AttributeForm;
using calls::CopyProxy;
using calls::DeleteProxy;
using calls::Destructor;

using Reducer = void(void* in, void* inout, MPI_Count count, MPI_Datatype type, void* state);
template <class Object>
using Handler = void(Object object, int code, void* state);

// Whose blocks a collective's arrays describe.
enum class Partners : int { kPeers, kSources, kDestinations };

extern "C" {

BDMPI_EXPORT int MPII_Comm_set_attr(MPI_Comm comm, int key, void* value, AttributeForm form);
BDMPI_EXPORT int MPII_Win_set_attr(MPI_Win win, int key, void* value, AttributeForm form);
BDMPI_EXPORT int MPII_Type_set_attr(MPI_Datatype type, int key, void* value, AttributeForm form);
BDMPI_EXPORT int MPII_Comm_get_attr(MPI_Comm comm, int key, void* value, int* flag, AttributeForm form);
BDMPI_EXPORT int MPII_Win_get_attr(MPI_Win win, int key, void* value, int* flag, AttributeForm form);
BDMPI_EXPORT int MPII_Type_get_attr(MPI_Datatype type, int key, void* value, int* flag, AttributeForm form);
BDMPI_EXPORT void MPII_Keyval_set_proxy(int key, CopyProxy* copy, DeleteProxy* remove);

// Each state is destroyed when nothing can use it any more.
BDMPI_EXPORT void MPII_Keyval_own_state(int key, Destructor* destroy);
BDMPI_EXPORT int MPIX_Op_create_x(Reducer* function, Destructor* destroy, int commutes, void* state,
                                  MPI_Op* op);
BDMPI_EXPORT int MPIX_Comm_create_errhandler_x(Handler<MPI_Comm>* function, Destructor* destroy, void* state,
                                               MPI_Errhandler* handler);
BDMPI_EXPORT int MPIX_Win_create_errhandler_x(Handler<MPI_Win>* function, Destructor* destroy, void* state,
                                              MPI_Errhandler* handler);
BDMPI_EXPORT int MPIX_File_create_errhandler_x(Handler<MPI_File>* function, Destructor* destroy, void* state,
                                               MPI_Errhandler* handler);
BDMPI_EXPORT int MPIX_Session_create_errhandler_x(Handler<MPI_Session>* function, Destructor* destroy,
                                                  void* state, MPI_Errhandler* handler);

// What MPI::ERRORS_THROW_EXCEPTIONS calls. By default the error is returned.
BDMPI_EXPORT void MPII_Set_throwing_handler(void (*function)(void* object, int* code, ...));

// Neither raises an error. They give 0 and -1 for what is not a communicator or a code.
BDMPI_EXPORT int MPII_Count_partners(MPI_Comm comm, Partners which);
BDMPI_EXPORT int MPII_Class_of_code(int code);

// Raises MPI_ERR_UNSUPPORTED_OPERATION.
BDMPI_EXPORT int MPII_Refuse_call(const char* name);

}  // extern "C"
}  // namespace bdmpi::api
