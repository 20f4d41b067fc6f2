// How the process that calls MPI_Init finds its master and claims its rank.
#pragma once

#include <optional>

#include "common/segment.hpp"

namespace bdmpi {

// The paged heap starts before MPI_Init. Until then it goes by these, which the master sets for each slave.
inline constexpr const char* kScratchVariable = "BDMPI_SCRATCH";
inline constexpr const char* kAllowanceVariable = "BDMPI_ALLOWANCE";  // Anonymous bytes, in decimal.

struct Claim {
  int local = 0;
  Segment::Files files;
  // The kernel kills this process when the master's end closes. Keep it open for life.
  sys::Fd lifeline;
};

// Claims the rank that the environment names, and removes the claim from the environment. Gives nothing
// when no master started this process; throws std::exception when the master is gone or refuses.
std::optional<Claim> claim_rank();

}  // namespace bdmpi
