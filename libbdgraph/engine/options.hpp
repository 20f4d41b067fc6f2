// What a user can say about a job, and the options that say it.
#pragma once

#include "libbdgraph/base/command_line.hpp"
#include "libbdgraph/base/new_file.hpp"
#include "libbdgraph/engine/checkpoints.hpp"
#include "libbdgraph/import/spool.hpp"

namespace bdgraph {

struct JobOptions {
  std::string graph;
  InputOptions input;
  Workspace workspace;
  std::string output;
  bool force = false;
  bool quiet = false;
  std::string source;
  std::optional<uint64_t> iterations;
  CheckpointOptions checkpoint;

  // For vertex programs.
  std::string partition = "hash";
  // For the algorithms that are built in.
  double damping = 0.85;
  std::optional<double> tolerance;
  std::string scheme = "auto";
  std::string variant = "auto";
  std::string profile;
  std::string trees;
  bool stats = false;

  IfPresent if_present() const {
    return force ? IfPresent::kReplace : checkpoint.resume ? IfPresent::kAcceptEqual : IfPresent::kRefuse;
  }
};

void add_input_options(CommandLine& line, InputOptions& options);
void add_output_options(CommandLine& line, JobOptions& options);
// Those of every job, whatever it computes.
void add_job_options(CommandLine& line, JobOptions& options);

// The checks that need no graph.
void check_files(const JobOptions& options);

// Of the job's node: what bdmpiexec says, or else half of the memory. The folder is likewise its, or
// /var/tmp.
Workspace workspace_of_rank();

}  // namespace bdgraph
