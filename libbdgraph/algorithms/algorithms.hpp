// The algorithms that are built in. docs/graphs.md defines them. No result depends on the ranks, the budget,
// the scheme or the variant.
#pragma once

#include "libbdgraph/engine/job.hpp"
#include "libbdgraph/engine/schemes.hpp"

namespace bdgraph {

inline constexpr const char* kAlgorithms = "pagerank bfs sssp wcc cdlp lcc";

void add_algorithm_options(CommandLine& line, JobOptions& options);
// Only those that name the files of the models.
void add_model_options(CommandLine& line, JobOptions& options);
// Throws a UsageError if there is none of that name, or the options do not suit it.
Task algorithm(const std::string& name, const JobOptions& options);

void pagerank(Job& job);
void bfs(Job& job);
void sssp(Job& job);
void wcc(Job& job);
void cdlp(Job& job);
void lcc(Job& job);

}  // namespace bdgraph
