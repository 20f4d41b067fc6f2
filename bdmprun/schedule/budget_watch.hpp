// Keeps a default budget to the memory that is really left, while other work on the host comes and goes.
#pragma once

#include <functional>
#include <optional>

#include "common/segment.hpp"
#include "launch/host/budget.hpp"
#include "launch/host/neighbours.hpp"

namespace bdmpi {

class BudgetWatch {
 public:
  // `measure_own` gives the node's memory that the kernel cannot reclaim.
  BudgetWatch(const MemoryGauge& gauge, int masters_on_host, NodeRecord& node,
              std::function<uint64_t()> measure_own);

  // The budget of a node that is about to take `bytes` in all.
  uint64_t claim(uint64_t bytes, bool wants_more);

  // A rank wants to grow. What was paged out for it may not be free, as when a forked child still holds it.
  void before_growth() {
    if (node_.host_is_tight) next_look_ = std::min(next_look_, Clock::now());
  }

  // How soon `claim` should be called again.
  Duration until_next_look() const { return std::max(next_look_ - Clock::now(), Duration::zero()); }

 private:
  void tell_ranks(uint64_t room);
  void look_at_host(const std::vector<MemoryClaim>& others, uint64_t claimed);

  const MemoryGauge& gauge_;
  int masters_;
  NodeRecord& node_;
  std::function<uint64_t()> measure_own_;
  Neighbours neighbours_;
  MemoryClaim own_;
  uint64_t total_ = 0;  // For all the masters that claim.
  uint64_t budget_ = 0;
  Instant next_look_;
  Instant next_claim_;
};

}  // namespace bdmpi
