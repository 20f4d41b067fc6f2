// Runs a job through Hydra, MPICH's mpiexec, trusting it for nothing but starting masters and moving bytes.
#pragma once

#include <string>
#include <vector>

#include "launch/options/options.hpp"
#include "tools/bdmpiexec/placement.hpp"

namespace bdmpi {

// Returns the job's exit status.
int run_through_hydra(const Options& options, Placement placement, const std::string& bdmprun);

}  // namespace bdmpi
