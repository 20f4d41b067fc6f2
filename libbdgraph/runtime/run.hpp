// One call of an algorithm, on one rank: its share of the graph, its checkpoints, and its supersteps.
#pragma once

#include <chrono>

#include "libbdgraph/runtime/runtime.hpp"

namespace bdgraph {

// All that the state of an algorithm depends on, in words. `kind` is its name, and what else sets it apart.
std::string job_identity(const std::string& kind, const Params& params, const Store& store);

// Nothing for an empty id. Throws if it is no vertex, and calls it by its `role`.
std::optional<Index> find_vertex(const char* role, const std::string& id, const Store& store);

// Its calls are collective.
class Run {
 public:
  // `layout` is for a vertex program, whose saved state suits only the same types, ranks and partition.
  Run(Graph of, const Params& run_params, const std::string& kind, const std::string& layout = "");

  Choice choose(const Workload& workload) const;

  // Ends the trace's first superstep, which is all that comes before the first iteration.
  void end_setup();
  // For --stats: how long this rank took in this superstep to exchange values with other parts.
  void note_exchange(double seconds) { exchanging_ = seconds; }
  // Rank 0 prints some of these on stderr. `done` and `total` are for a progress bar, if they are known.
  void end_superstep(const std::string& label, const std::string& detail, uint64_t done = 0,
                     uint64_t total = 0);
  // After the last.
  void end() const;

  const Graph whole;
  Runtime& runtime;
  const World& world;
  const Store& store;
  const Params& params;
  LocalGraph graph;
  const std::optional<Index> source;
  const std::optional<Index> target;
  Checkpoints& checkpoints;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_step_ = Clock::now();
  Clock::time_point last_report_ = last_step_;
  int reports_ = 0;
  uint64_t supersteps_ = 0;
  double in_supersteps_ = 0;
  std::optional<double> exchanging_;
  std::vector<uint64_t> nanoseconds_;  // Of the first iterations, and of the exchange in each, by turns.
};

}  // namespace bdgraph
