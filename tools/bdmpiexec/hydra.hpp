// Runs a job through Hydra, MPICH's mpiexec, trusting it for nothing but starting masters and moving bytes.
#pragma once

#include <string>
#include <vector>

#include "bdmprun/options/options.hpp"

namespace bdmpi {

// `hosts` are lines of a host file, used in turn; with none, Hydra chooses. Returns the job's exit status.
int run_through_hydra(const Options& options, int nodes, const std::vector<std::string>& hosts,
                      const std::string& bdmprun);

}  // namespace bdmpi
