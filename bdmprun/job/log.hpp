// The master's log: spdlog's default logger, writing through the master's output queue.
#pragma once

#include <string>

#include "launch/io/output.hpp"

namespace bdmpi {

// `level` is -dl's.
void start_log(const Output& output, int node, int level);

// For files that have no other use for spdlog's headers, which are slow to compile.
void log_warning(const std::string& text);
void log_info(const std::string& text);
void log_debug(const std::string& text);

}  // namespace bdmpi
