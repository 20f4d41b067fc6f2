// What stands behind a Session and its Graphs, on one rank.
#pragma once

#include <deque>

#include "bdgraph/graph.hpp"
#include "libbdgraph/runtime/checkpoints.hpp"
#include "libbdgraph/runtime/planner.hpp"
#include "libbdgraph/store/selection.hpp"

namespace bdgraph {

class Runtime {
 public:
  // Collective.
  Runtime(Settings job_settings, Workspace of_node, std::unique_ptr<const Planner> job_planner);

  // Rank 0 prints these on stderr. A note is printed even when all else is quiet.
  void say(const std::string& line) const;
  void note(const std::string& line) const;

  void remove_checkpoints();

  const World world;
  const Settings settings;
  // With the least budget of all nodes, since ranks must agree on bands and slabs.
  const Workspace workspace;
  const std::unique_ptr<const Planner> planner;
  std::deque<Checkpoints> checkpoints;  // Each algorithm's, until its result is safe.
};

struct GraphState {
  // Collective. Each part writes its own copy.
  Graph select(const Selection& selection) const;

  Runtime& runtime;
  std::shared_ptr<const Store> store;
  bool uses_weights;
  std::optional<Graph> simple = {};  // Once it has been asked for.
};

// Collective. Gives each rank of a part the store that its leader has open.
std::shared_ptr<const Store> open_in_part(const World& world, File of_leader);

// Calls `body` between MPI_Init and MPI_Finalize. A failure is printed after `program`, and ends the job.
int run_as_rank(const std::string& program, const std::function<void()>& body);

}  // namespace bdgraph
