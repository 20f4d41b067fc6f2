// Residency's short step. A full one looks at every rank, and each slave's start wakes the master, so a node
// of thousands would take quadratic time to start. While the job fits, the master therefore mostly looks at
// the ranks that hold slots. The others can only have become cheaper, or be waiting for the next full step.
#include <algorithm>
#include <utility>

#include "bdmprun/schedule/residency.hpp"

namespace bdmpi {

// False if a full step is needed after all.
bool Residency::glance() {
  const NodeMemory node = machine_.measure_node();
  if (node.spill_cached != node_.spill_cached) return false;
  charged_ += node.fixed - std::exchange(node_, node).fixed;

  const std::vector<int> running = machine_.running();
  for (const int index : running) {
    Rank& rank = ranks_[static_cast<size_t>(index)];
    recharge(rank, [&] { observe(rank, false); });
    if (paging_ || rank.lent || rank.has_file) return false;
    start_if_unborn(rank);
    if (rank.wanted == 0) continue;
    if (rank.wanted > anonymous_limit(rank) || excess(charge_with(rank, rank.wanted), charge(rank)) > room())
      return false;
    serve_growth(rank);
  }

  while (first_unborn_ < ranks_.size() && !ranks_[first_unborn_].unborn) ++first_unborn_;
  if (first_unborn_ < ranks_.size() && !ranks_[first_unborn_].admitted && !admit_ahead(ranks_[first_unborn_]))
    return false;
  return charged_ <= settings_.budget && std::ssize(running) >= settings_.slots;
}

}  // namespace bdmpi
