#include "bdmprun/host/slurm.hpp"

#include <cstdlib>

#include "bdmprun/text/values.hpp"
#include "common/units.hpp"

namespace bdmpi::slurm {
namespace {

// Zero if it is not set.
uint64_t variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : parse_number(text).value_or(0);
}

}  // namespace

std::optional<int> nodes() {
  const auto count = static_cast<int>(variable("SLURM_JOB_NUM_NODES"));
  return count > 0 ? std::optional(count) : std::nullopt;
}

bool is_on_allocated_node() { return std::getenv("SLURMD_NODENAME") != nullptr; }

std::optional<uint64_t> memory() {
  uint64_t mib = variable("SLURM_MEM_PER_NODE");
  if (mib == 0) mib = variable("SLURM_MEM_PER_CPU") * variable("SLURM_CPUS_ON_NODE");
  return mib > 0 && is_on_allocated_node() ? std::optional(mib * kMiB) : std::nullopt;
}

}  // namespace bdmpi::slurm
