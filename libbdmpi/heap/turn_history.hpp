// Predicts what a rank will touch from what it touched the last time it was at the same place. No I/O.
#pragma once

#include <array>
#include <cstdint>

#include "common/turn_plan.hpp"

namespace bdmpi::heap {

// A full plan joins its two closest runs to make room.
void add_to_plan(TurnPlan& plan, TurnPlan::Run run);

// The bytes of `plan` that are not in `other`.
uint64_t bytes_beyond(const TurnPlan& plan, const TurnPlan& other);

// A stint runs from one call that blocks, or one collective, to the next. Programs that reach MPI through a
// wrapper have one call site for heavy and light stints alike, so a stint is also known by how many light
// ones came just before it.
class TurnHistory {
 public:
  bool knows(uint64_t site) const;

  // Whether the current stint should be looked at even if it is brief: a long one has come since its last
  // time, so what it touches may be paged out in between.
  bool wants_look() const;

  // Ends the current stint. Pass null if it was not looked at.
  void record(const TurnPlan* touched, bool brief);

  // Begins the stint that follows `site`, and returns what it is expected to touch.
  TurnPlan begin(uint64_t site);

 private:
  using Run = TurnPlan::Run;

  // An array of which a stint touches the next piece upwards each time.
  struct Stream {
    Run seen;                          // All that it has covered. Empty in an unused entry.
    Run latest;                        // The last piece.
    std::array<uint32_t, 4> advances;  // The latest ones.
    uint32_t step;                     // The furthest of them.
    bool wrapped;                      // It has started over, so `seen` ends where the array does.

    bool takes(Run run) const;
    void advance_to(Run run);
    Run after(Run run) const;
  };

  struct Stint {
    uint64_t site;
    uint64_t last_seen;  // Zero in an unused entry.
    uint64_t long_stints_before;
    uint8_t light_before;
    bool was_long;
    TurnPlan steady;  // What it touched, less the streams' pieces.
    std::array<Stream, 4> streams;

    bool moving() const { return streams[0].seen.count() != 0; }
    void learn(const TurnPlan& touched);
  };

  TurnPlan expect(const Stint& stint) const;

  std::array<Stint, 48> stints_{};
  Stint* current_ = nullptr;
  TurnPlan last_long_{};  // What the last stint that was not brief touched.
  uint64_t clock_ = 0;
  uint64_t long_stints_ = 0;
  uint8_t light_in_a_row_ = UINT8_MAX;  // Not known before the first stint.
};

}  // namespace bdmpi::heap
