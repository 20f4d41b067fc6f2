// Python's signal handlers, which it runs only between bytecodes and so never while an MPI call waits.
#pragma once

namespace bdmpi::abi {

// Whether this process has Python's interpreter. Touches none of the program's memory.
bool has_python();

// Runs the handlers of the signals that have come, if this is Python's main thread. What they raise cannot
// pass through an MPI call, so it is printed, unless it asks to exit.
void run_python_handlers();

}  // namespace bdmpi::abi
