// Asks bdprof what the addresses in a trace are called, while the program is still as it ran.
#pragma once

#include <string>

namespace bdmpi::trace {

// Encoded records for the master's stream. There are none if bdprof fails or takes long; it then looks at the
// program when it reads the trace.
std::string symbol_records(const std::string& trace_file);

}  // namespace bdmpi::trace
