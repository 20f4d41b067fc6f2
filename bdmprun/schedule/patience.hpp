// Whether a rank's wait for room is getting anywhere. Every order may free what it should and yet no room
// come, if ranks take the same pages back in between. No I/O.
#pragma once

#include <utility>

#include "common/turn_plan.hpp"

namespace bdmpi {

class Patience {
 public:
  // The first two are the node's totals so far.
  struct Progress {
    uint64_t steps = 0;
    uint64_t orders_done = 0;
    uint64_t charged = 0;
  };

  // Ask once in each step of the wait. After a step without the question, a new wait begins.
  bool lasts(const Progress& now) {
    const bool is_new = std::exchange(last_step_, now.steps) + 1 != now.steps;
    if (is_new || now.charged + kExtentBytes <= best_.charged) best_ = now;
    return now.orders_done - best_.orders_done < kMostOrdersInVain;
  }

 private:
  // Eight of the least orders make up an extent, and running ranks may take some of that meanwhile.
  static constexpr uint64_t kMostOrdersInVain = 32;

  uint64_t last_step_ = UINT64_MAX;
  Progress best_;
};

}  // namespace bdmpi
