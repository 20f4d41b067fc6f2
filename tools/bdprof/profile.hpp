// A trace boiled down to a bounded size, for the findings and the report. In a long one, runs of supersteps
// become bins, and turns and samples that lie close together are merged.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/bdprof/call_paths.hpp"
#include "tools/bdprof/trace.hpp"
#include "tools/bdprof/waits.hpp"

namespace bdprof {

struct Bin {
  uint64_t first_step = 0;
  uint64_t last_step = 0;
  std::string label;
  uint64_t start = 0;  // It ends when its last rank leaves it, and the next begins then.
  uint64_t end = 0;
  std::vector<Work> work;  // Of each rank.
  std::vector<Flow> flows;
};

struct Profile {
  explicit Profile(const Trace& source);

  const Trace& trace;
  std::vector<Bin> bins;
  std::vector<Work> totals;                                    // Of each rank.
  std::vector<std::vector<bdmpi::trace::TurnRun>> turns;       // Of each rank.
  std::vector<std::vector<bdmpi::trace::NodeSample>> samples;  // Of each host, without links.
  std::map<std::pair<int, int>, uint64_t> links;               // Bytes from host to host.
  std::vector<CallPath> paths;
  Places places;
  Waits waits;
  std::vector<std::string> notes;  // What was merged or left out.

 private:
  bool read_bins(uint64_t steps_a_bin);
  void read_timeline();
};

}  // namespace bdprof
