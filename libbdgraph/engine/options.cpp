#include "libbdgraph/engine/options.hpp"

#include <unistd.h>

#include <cstdlib>

#include "libbdgraph/base/text.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/input/lines.hpp"

namespace bdgraph {
namespace {

void set_direction(InputOptions& options, bool directed) {
  if (options.directed == !directed) throw UsageError("--directed and --undirected contradict each other");
  options.directed = directed;
}

char delimiter_in(const Argument& argument) {
  if (is_among(argument.text, "tab \\t")) return '\t';
  if (argument.text == "space") return ' ';
  if (argument.text.size() != 1 || argument.text == "\"") argument.reject("one character, tab or space");
  return argument.text[0];
}

std::vector<std::string> columns_in(const Argument& argument) {
  Fields fields(',');
  if (!fields.split(argument.text) || fields.all().size() < 2 || fields.all().size() > 3) {
    argument.reject("two or three names or numbers, such as 1,2,4");
  }
  return {fields.all().begin(), fields.all().end()};
}

}  // namespace

void add_input_options(CommandLine& line, InputOptions& options) {
  line.add("--directed", "edges go one way (the default, unless the file says otherwise)",
           [&](const Argument&) { set_direction(options, true); });
  line.add("--undirected", "edges go both ways", [&](const Argument&) { set_direction(options, false); });
  line.add("--vertices FILE", "all the vertices, one a line (NAME.v, for NAME.e)", options.vertex_file);
  line.add("--format FORMAT", "edges, csv, mtx, metis, dimacs (all detected); adjacency, binary, binary64",
           [&](const Argument& argument) { options.format = argument.choice(kFormats); });
  line.add("--names", "ids are text, even where they look like numbers", options.names);
  line.add("--delimiter CHAR", "between columns; or tab, or space (detected)",
           [&](const Argument& argument) { options.delimiter = delimiter_in(argument); });
  line.add("--skip LINES", "titles and the header, before the first edge (detected)",
           [&](const Argument& argument) { options.skip = argument.whole(0, 10'000); });
  line.add("--columns FROM,TO[,W]", "the columns of the ends and the weight, by name or from 1",
           [&](const Argument& argument) { options.columns = columns_in(argument); });
  line.add("--no-comments", "lines that begin with # or % are edges too", options.no_comments);
}

void add_output_options(CommandLine& line, JobOptions& options) {
  line.add("--output FILE", "where to write", options.output);
  line.add("--force", "replace that file if it exists", options.force);
  line.add("--quiet", "show no progress and no summary", options.quiet);
}

void add_job_options(CommandLine& line, JobOptions& options) {
  add_output_options(line, options);
  line.add("--source ID", "the vertex to start from", options.source);
  line.add("--iterations N", "stop after this many",
           [&](const Argument& argument) { options.iterations = argument.whole(0, UINT32_MAX); });
  line.add("--checkpoint DIR", "save the job's state there from time to time", options.checkpoint.folder);
  line.add("--checkpoint-every SECS", "how often (60); 0 is after each superstep",
           [&](const Argument& argument) { options.checkpoint.seconds = argument.real(0, 1e8); });
  line.add("--resume", "go on from that state, if there is one", options.checkpoint.resume);
  add_input_options(line, options.input);
}

void check_files(const JobOptions& options) {
  if (options.output.empty()) throw UsageError("-o must say where to write");
  if (options.checkpoint.resume && options.checkpoint.folder.empty())
    throw UsageError("--resume needs --checkpoint");
  check_distinct(options.graph, options.output);
  for (const std::string& file : {options.input.vertex_file, options.profile, options.trees})
    check_distinct(file, options.output);
  for (const std::string& file : files_beside(options.graph)) check_distinct(file, options.output);
}

Workspace workspace_of_rank() {
  const char* folder = std::getenv("BDMPI_SCRATCH");
  const char* budget = std::getenv("BDMPI_BUDGET");
  const uint64_t memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return {folder != nullptr ? folder : "/var/tmp",
          std::max(parse<uint64_t>(budget != nullptr ? budget : "").value_or(memory / 2), kLeastBudget)};
}

}  // namespace bdgraph
