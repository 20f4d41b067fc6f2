// The time that a job's ranks waited at each call site, and the ranks and code that caused it. Times are
// nanoseconds, summed over ranks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/bdprof/places.hpp"

namespace bdprof {

// A rank was long in the code between two calls.
struct Delay {
  int rank;
  uint32_t after;   // A place, or 0 for the start of the program.
  uint32_t before;  // A place, or 0 for its end.
  double time;      // That others lost.
};

struct WaitSite {
  uint32_t place = 0;
  double work = 0;    // Since the call before.
  double lost = 0;    // To late peers.
  double other = 0;   // Blocked while peers waited for their turns or the disk, or a message was on its way.
  double queued = 0;  // The rank itself waited for a slot or for the disk.
  double stuck = 0;   // In waits that never ended, and for no rank that was still running.
  std::vector<Delay> delays{};
  std::vector<int> unfinished{};  // The ranks that were waiting here when they ended.

  double waited() const { return lost + other + queued + stuck; }
};

// The lists are by falling time.
struct Waits {
  Waits(const Trace& trace, const Places& names);

  std::span<const WaitSite> sites_with_waits() const;
  std::string stretch_text(const Delay& delay) const;  // "between MPI_Bcast in ... and MPI_Wait in ..."
  std::string site_text(const WaitSite& site) const;

  const Places& places;
  bool are_recorded = false;
  WaitSite total;  // With the delays of all sites.
  std::vector<WaitSite> sites;
  std::vector<Delay>
      running_at_end;  // The ranks that ended outside MPI, with the time since their last call.
};

}  // namespace bdprof
