#include "bdmprun/job/node_plan.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace bdmpi {
namespace {

// One of `parts` equal shares of the budget, in whole pages.
uint64_t share(uint64_t budget, uint64_t parts, uint64_t least, uint64_t most) {
  return std::clamp(round_down(budget / parts, kPageBytes), least, most);
}

}  // namespace

NodePlan plan_node(const Options& options, const Host& host, int node, int nodes) {
  NodePlan plan;
  plan.budget = options.budget ? *options.budget : default_budget(host.memory, host.masters);
  if (!options.budget) plan.masters_sharing_host = host.masters;
  const auto masters = static_cast<uint64_t>(host.masters);
  if (host.memory.hard_cap && plan.budget > *host.memory.hard_cap / masters) {
    plan.warnings.push_back("-mem " + format_bytes(plan.budget) +
                            (masters > 1 ? " for each of " + std::to_string(masters) + " masters" : "") +
                            " is above this host's cgroup limit of " + format_bytes(*host.memory.hard_cap) +
                            ", so the kernel may kill ranks; lower -mem or leave it out");
  }

  NodeConfig& config = plan.config;
  config.shape = shape_of(options, nodes);
  config.node = node;
  const int slaves = config.slaves();
  config.slots = std::clamp(options.slots.value_or(host.cores / host.masters), 1, slaves);
  config.has_spare_core = host.cores / host.masters > config.slots;
  config.critical_slots = std::min(options.critical_slots, slaves);
  config.inline_limit = options.inline_limit;
  config.message_memory = options.message_memory.value_or(
      share(plan.budget, 16 * static_cast<uint64_t>(slaves), 64 * kKiB, 4 * kMiB));
  // Lowering -im asks for less shared memory, and sends all larger messages to the spill file.
  if (config.inline_limit >= NodeConfig{}.inline_limit)
    config.transit_memory = share(plan.budget, 32, 0, kMaxTransitBytes);
  config.spill_memory = plan.budget * 2 / 5;
  if (host.scratch.size() >= config.scratch.size()) throw UsageError("the scratch folder's path is too long");
  host.scratch.copy(config.scratch.data(), host.scratch.size());
  plan.chunk_bytes =
      options.chunk_bytes.value_or(share(plan.budget, 256 * static_cast<uint64_t>(nodes), 64 * kKiB, kMiB));
  return plan;
}

}  // namespace bdmpi
