// What the bindings of other languages pass with attributes and keys.
#pragma once

#include <mpi.h>

namespace bdmpi::calls {

// The form in which a value was set, or is asked for. The numbers are those of MPICH's Fortran library.
enum class AttributeForm : int { kPointer = 0, kAddress = 1, kInteger = 3 };

// How a binding has a key's callbacks called.
using CopyProxy = int(MPI_Copy_function* function, int object, int key, void* state, AttributeForm form,
                      void* value, void** copy, int* flag);
using DeleteProxy = int(MPI_Delete_function* function, int object, int key, AttributeForm form, void* value,
                        void* state);

using Destructor = void(void* state);

}  // namespace bdmpi::calls
