// Decides how many masters there are, on which hosts, and how many ranks each has.
#pragma once

#include <string>
#include <vector>

#include "launch/options/options.hpp"
#include "tools/bdmpiexec/hosts.hpp"

namespace bdmpi {

struct Placement {
  int nodes = 1;
  std::vector<HostEntry> hosts;  // Used in turn. Empty for this host, or for those of a Slurm allocation.
  std::vector<std::string> master_arguments;
};

// Throws UsageError.
Placement place(const Options& options);

}  // namespace bdmpi
