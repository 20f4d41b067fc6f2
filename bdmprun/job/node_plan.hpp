// Turns the options and what the host allows into one node's settings.
#pragma once

#include <string>
#include <vector>

#include "common/segment.hpp"
#include "common/trace/records.hpp"
#include "launch/host/budget.hpp"
#include "launch/options/options.hpp"

namespace bdmpi {

struct Host {
  HostMemory memory;
  int cores = 1;
  int masters = 1;
  std::string scratch;  // Absolute.
};

struct NodePlan {
  NodeConfig config;
  uint64_t budget = 0;
  std::optional<int> masters_sharing_host;  // Set when the budget is the default, which follows the host.
  uint64_t chunk_bytes = 0;
  std::optional<trace::NodeHead> trace;
  std::vector<std::string> warnings;
};

// Does no I/O. Throws UsageError, or std::runtime_error when there is no budget to be had.
NodePlan plan_node(const Options& options, const Host& host, int node, int nodes);

}  // namespace bdmpi
