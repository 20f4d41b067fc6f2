// Finds who made whom wait, by playing the ranks' calls again as if each had a core and memory of its own.
//
// A rank's clock advances by its work alone, and jumps forward when a call needs a peer whose clock is ahead.
// So waits for slots, for the disk and for the network never make a rank late. A clock is thus the length of
// a chain of work, which may pass through many ranks. At a jump, the two chains are followed back to where
// they parted, and the blame goes to the code that took longer on the late one. No I/O.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/trace/records.hpp"

namespace bdprof {

struct LoggedCall {
  uint64_t work;
  float blocked;
  uint32_t stretch;      // The code before the call, numbered from 0. It implies the call's site.
  uint32_t peer;         // Unused for a collective.
  uint32_t number : 28;  // Collectives are numbered from 0 across all communicators.
  uint32_t joins : 1;
  uint32_t link : 3;

  static constexpr uint32_t kMostNumber = (1U << 28U) - 1;
};

// A rank waited for so long in the call that ends `waiting`, because `rank` was long in `stretch`.
struct Blame {
  uint32_t waiting;
  int rank;
  uint32_t stretch;
  double time;
};

// `site_of` has an entry for each stretch. Any calls will do, also those that cannot have happened. A call is
// never said to have lost more time than it was blocked for.
void replay(std::vector<std::vector<LoggedCall>> ranks, const std::vector<uint32_t>& site_of,
            const std::function<void(const Blame&)>& blame);

}  // namespace bdprof
