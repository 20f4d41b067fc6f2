// What the library asks of Python, if the program is written in it.
#pragma once

#include <cstdint>

namespace bdmpi::abi {

// Whether this process has Python's interpreter. Touches none of the program's memory.
bool has_python();

// Python runs signal handlers only between bytecodes, and so never while an MPI call waits.
// This runs those of the signals that have come, if this is Python's main thread. What they raise cannot
// pass through an MPI call, so it is printed, unless it asks to exit.
void run_python_handlers();

// Where this thread is in the user's own code, past installed packages, as "solve (job.py:12)". The text
// lives for ever. Null if the thread is not Python's, or Python is older than 3.9. It takes Python's lock.
const char* python_place();

// Whether a caller of malloc is in a module that Python called. Unlike the interpreter itself, such code
// allocates at points where python_place() is safe.
bool is_python_extension(uintptr_t caller);

}  // namespace bdmpi::abi
