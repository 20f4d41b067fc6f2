// What the environment and the ancestors of a process say about how it was started.
#pragma once

#include <optional>

#include "common/handshake.hpp"

namespace bdmpi {

// Claims this process's rank. Gives nothing if it was started by itself, and so may be a world of one. Throws
// std::exception if it is one of several that could never meet, as under another MPI's launcher.
std::optional<Claim> claim_or_stand_alone();

// MPI_APPNUM: which of the command line's programs the claimed rank runs.
int program_number();

}  // namespace bdmpi
