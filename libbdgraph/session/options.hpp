// What a user can say about a job, and the options that say it.
#pragma once

#include "bdgraph/column.hpp"
#include "libbdgraph/io/result_file.hpp"
#include "libbdgraph/session/open.hpp"
#include "support/command_line.hpp"

namespace bdgraph {

struct JobOptions : Settings, Params {
  Input input;
  Workspace workspace;
  std::string output;
  std::string output_format;
  bool force = false;
  std::optional<uint64_t> top;
  std::string personalize;  // Ids, or a file.
  std::vector<double> thresholds;
  std::string partition = "hash";  // For vertex programs.

  IfPresent if_present() const {
    return force ? IfPresent::kReplace : checkpoint.resume ? IfPresent::kAcceptEqual : IfPresent::kRefuse;
  }
  Destination destination() const { return {output, if_present(), output_format}; }
};

void add_input_options(CommandLine& line, InputOptions& options);
void add_output_options(CommandLine& line, JobOptions& options);
// `formats` are blank-separated.
void add_format_option(CommandLine& line, JobOptions& options,
                       const char* formats = "txt csv tsv parquet arrow");
// Those of every job, whatever it computes.
void add_job_options(CommandLine& line, JobOptions& options);
// Those of the algorithms that are built in.
void add_algorithm_options(CommandLine& line, JobOptions& options);
// Those of them that bear on what a sweep costs.
void add_sweep_options(CommandLine& line, JobOptions& options);
// Only those that name the files of the models.
void add_model_options(CommandLine& line, JobOptions& options);

// Texts with commas between them, quoted as in CSV.
std::vector<std::string> list_in(const Argument& argument);

// The checks that need no graph.
void check_files(const JobOptions& options);

// A job that resumes from a checkpoint of version 1 must read its input as it was read then.
void follow_checkpoint(JobOptions& options);

// The last lines of a job. It then removes the checkpoints. With no time for `writing`, that is part of the
// work.
void conclude(Runtime& runtime, const std::string& summary, double computing, uint64_t rows,
              std::optional<double> writing, const AnyColumn* result = nullptr);

}  // namespace bdgraph
