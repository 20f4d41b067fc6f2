// Opening a graph on all ranks, and saying how it was read.
#pragma once

#include "libbdgraph/import/import.hpp"
#include "libbdgraph/runtime/runtime.hpp"

namespace bdgraph {

// With the planner of libbdgraph/planner. Collective.
std::unique_ptr<Runtime> make_runtime(const Settings& settings, const Workspace& workspace);

// Rank 0 opens the graph first, and imports it if it must. It then prints an account of it. Collective.
Graph open_on_all_ranks(Runtime& runtime, const Input& input);

// Prints what might make a result differ from what its user expects, for a job that uses weights or that
// counts self-loops and repeats.
void note_surprises(const Graph& graph, const InputOptions& options, bool counts_loops_and_repeats);

// As an event.
void report_graph(const Store& store);

// Empty unless an older bdgraph dropped some of the graph's edges.
std::string note_on_age(const Store& store);

// Of the job's node: what bdmpiexec says, or else half of the memory. The folder is likewise its, or
// /var/tmp.
Workspace workspace_of_rank();

}  // namespace bdgraph
