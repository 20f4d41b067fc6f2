// The table of what each rank of a job waits for. No I/O.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/job_shape.hpp"
#include "common/wait_report.hpp"

namespace bdmpi {

struct RankView {
  enum State : uint8_t {
    kUnborn,
    kRunning,
    kReady,
    kSilent,   // Blocked, and has not said why.
    kWaiting,  // Blocked or polling, as `report` says.
    kDone,
  };

  State state = kUnborn;
  WaitReport report;
};

// Indented lines: the waits, with ranks that say the same folded into one; collectives that some ranks have
// not reached or disagree on; and a cycle, if there is one. At most a few dozen lines, in time O(n log n).
std::string wait_table(const JobShape& shape, std::span<const RankView> ranks);

// Ranks that each wait for the next, if there are any.
std::vector<int> wait_cycle(std::span<const RankView> ranks);

}  // namespace bdmpi
