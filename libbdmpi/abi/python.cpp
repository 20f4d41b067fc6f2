#include "libbdmpi/abi/python.hpp"

// All are in Python 3's stable interface.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] int PyErr_CheckSignals();
[[gnu::weak]] int PyErr_ExceptionMatches(void* type);
[[gnu::weak]] void PyErr_Clear();
[[gnu::weak]] void PyErr_Print();
[[gnu::weak]] extern void* PyExc_SystemExit;
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

namespace bdmpi::abi {

bool has_python() { return PyErr_CheckSignals != nullptr; }

void run_python_handlers() {
  // mpi4py calls MPI_Finalize after the interpreter has shut down.
  if (!has_python() || Py_IsInitialized() == 0) return;
  const int state = PyGILState_Ensure();
  if (PyErr_CheckSignals() != 0)
    PyErr_ExceptionMatches(PyExc_SystemExit) != 0 ? PyErr_Clear() : PyErr_Print();
  PyGILState_Release(state);
}

}  // namespace bdmpi::abi
