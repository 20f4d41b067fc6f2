// Predicts what a rank will touch from what it touched the last time it was at the same place. No I/O.
#pragma once

#include <array>
#include <cstdint>

#include "common/memory_account.hpp"

namespace bdmpi::heap {

// Adds an extent above those already in the plan. A full plan joins its two closest runs to make room.
void add_to_plan(TurnPlan& plan, uint32_t extent);

// A phase runs from one call that blocks, or one collective, to the next. Programs that reach MPI through a
// wrapper have one call site for heavy and light phases alike, so a phase is also known by how many light
// ones came just before it.
class TurnHistory {
 public:
  // Ends the current phase. A brief one is not worth looking at: pass null.
  void record(const TurnPlan* touched);

  // Begins the phase that follows `site`, and returns what it is expected to touch.
  const TurnPlan& begin(uint64_t site);

 private:
  struct Phase {
    uint64_t site;
    uint64_t last_seen;  // Zero in an unused entry.
    uint8_t light_before;
    uint8_t brief_in_a_row;
    TurnPlan touched;
  };

  std::array<Phase, 48> phases_{};
  Phase* current_ = nullptr;
  uint64_t clock_ = 0;
  uint8_t light_in_a_row_ = UINT8_MAX;  // Not known before the first phase.
};

}  // namespace bdmpi::heap
