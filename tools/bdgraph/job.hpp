// What run, walk and extract share. Started by a user, each prepares the graph and becomes bdmpiexec, which
// starts it again as each rank.
#pragma once

#include "libbdgraph/algorithms/registry.hpp"
#include "tools/bdgraph/launch.hpp"

namespace bdgraph {

struct Job {
  // Those for the budget, the ranks, the trace and the statistics.
  void add_launch_options(CommandLine& line);

  // Once the command line is read. It calls `check` on the graph before any rank starts, and `body` on each
  // rank.
  int start(const Algorithm& algorithm, const Words& words, const std::function<void(const Store&)>& check,
            const std::function<void(Runtime&, const JobOptions&)>& body);

  JobOptions options;
  Launch launch;
};

// Opens it, and says how. Collective.
Graph open_for(const Algorithm& algorithm, Runtime& runtime, const JobOptions& options);

}  // namespace bdgraph
