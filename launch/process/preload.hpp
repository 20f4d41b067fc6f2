// Makes slaves load libbdmpi in place of their MPI, so that a program runs without being rebuilt.
#pragma once

#include <string>
#include <vector>

#include "common/sys.hpp"

namespace bdmpi {

// The folder lib/ of this installation.
std::string library_folder();

// Adds libbdmpi and its stand-ins for MPI's libraries to LD_PRELOAD. Keep the result open while slaves
// start: the entries may name it. Throws std::runtime_error for a program that libbdmpi cannot serve.
[[nodiscard]] sys::Fd preload_libbdmpi(const std::string& program, std::vector<std::string>& environment);

}  // namespace bdmpi
