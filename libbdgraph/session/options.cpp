#include "libbdgraph/session/options.hpp"

#include <cfloat>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "libbdgraph/base/events.hpp"
#include "libbdgraph/io/fields.hpp"
#include "libbdgraph/io/members.hpp"
#include "support/print.hpp"
#include "support/text.hpp"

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

void set_weights(InputOptions& options, Weights weights) {
  if (options.weights != Weights::kDeclared && options.weights != weights)
    throw UsageError("--weighted and --unweighted contradict each other");
  options.weights = weights;
}

std::vector<std::string> columns_in(const Argument& argument) {
  std::vector<std::string> columns = list_in(argument);
  if (columns.size() < 2 || columns.size() > 3)
    argument.reject("two or three names or numbers, such as 1,2,4");
  return columns;
}

void set_missing(InputOptions& options, std::vector<std::string> texts) {
  if (options.missing && options.missing->empty() != texts.empty())
    throw UsageError("--missing and --no-missing contradict each other");
  if (options.missing) texts.insert(texts.end(), options.missing->begin(), options.missing->end());
  options.missing = std::move(texts);
}

}  // namespace

std::vector<std::string> list_in(const Argument& argument) {
  Fields fields({','});
  fields.split(argument.text);
  if (fields.has_stray_quote()) argument.reject("texts with commas between them, quoted as in CSV");
  return {fields.all().begin(), fields.all().end()};
}

void add_input_options(CommandLine& line, InputOptions& options) {
  line.add("--directed", "edges go one way (the default, unless the file says otherwise)",
           [&](const Argument&) { set_direction(options, true); });
  line.add("--undirected", "edges go both ways", [&](const Argument&) { set_direction(options, false); });
  line.add("--weighted", "the column of numbers has weights, though nothing says so",
           [&](const Argument&) { set_weights(options, Weights::kRequired); });
  line.add("--unweighted", "every weight is 1",
           [&](const Argument&) { set_weights(options, Weights::kIgnored); });
  line.add("--simple", "drop self-loops, and keep the lightest of repeated edges", options.simple);
  line.add("--min-weight W", "drop lighter edges",
           [&](const Argument& argument) { options.min_weight = argument.real(-DBL_MAX, DBL_MAX); });
  line.add("--max-weight W", "drop heavier edges",
           [&](const Argument& argument) { options.max_weight = argument.real(-DBL_MAX, DBL_MAX); });
  line.add("--missing TEXT,...", "these and empty fields are gaps: drop the edges that have one",
           [&](const Argument& argument) { set_missing(options, list_in(argument)); });
  line.add("--no-missing", "NA, NULL and the like are names",
           [&](const Argument&) { set_missing(options, {}); });
  line.add("--member NAME", "the file to read of a folder or an archive, or a pattern", options.member);
  line.add("--vertices FILE", "all the vertices, one a line (NAME.v, for NAME.e)", options.vertex_file);
  line.add("--format FORMAT", "adjacency, matrix, binary, binary64, or one of those that are detected",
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

void add_format_option(CommandLine& line, JobOptions& options, const char* formats) {
  line.add(
      "--output-format FORMAT", std::string("in place of what its name says: ") + formats,
      [&options, formats](const Argument& argument) { options.output_format = argument.choice(formats); });
}

void add_job_options(CommandLine& line, JobOptions& options) {
  add_output_options(line, options);
  add_format_option(line, options);
  line.add("--source ID", "the vertex to start from", options.source);
  line.add("--iterations N", "stop after this many",
           [&](const Argument& argument) { options.iterations = argument.whole(0, UINT32_MAX); });
  line.add("--checkpoint DIR", "save the job's state there from time to time", options.checkpoint.folder);
  line.add("--checkpoint-every SECS", "how often (60); 0 is after each superstep",
           [&](const Argument& argument) { options.checkpoint.seconds = argument.real(0, 1e8); });
  line.add("--resume", "go on from that state, if there is one", options.checkpoint.resume);
  add_input_options(line, options.input.options);
}

void add_algorithm_options(CommandLine& line, JobOptions& options) {
  line.add("--personalize IDS|FILE", "pagerank: jump only to these vertices", options.personalize);
  line.add("--target ID", "bfs, sssp: stop there, and write only the route", options.target);
  line.add("--thresholds A,B", "wcc: a column for each, from the edges of at least that weight",
           [&](const Argument& argument) {
             for (const std::string& text : list_in(argument))
               options.thresholds.push_back(Argument{argument.option, text}.real(-DBL_MAX, DBL_MAX));
           });
  line.add("--resolution R", "leiden: higher gives smaller communities (1)",
           [&](const Argument& argument) { options.resolution = argument.real(0, 1e9); });
  line.add("--samples K", "betweenness: estimate it from so many sources",
           [&](const Argument& argument) { options.samples = argument.whole(1, UINT64_MAX); });
  line.add("--seed N", "leiden, betweenness: of the random numbers (1)",
           [&](const Argument& argument) { options.seed = argument.whole(0, UINT64_MAX); });
  add_sweep_options(line, options);
}

void add_sweep_options(CommandLine& line, JobOptions& options) {
  line.add("--tolerance T",
           "pagerank, hits: stop once the values change by less in sum (1e-9 without --iterations)",
           [&](const Argument& argument) { options.tolerance = argument.real(1e-18, 2); });
  line.add("--damping D", "pagerank: the chance of following an edge (0.85)",
           [&](const Argument& argument) { options.damping = argument.real(0, 0.999); });
  line.add("--scheme SCHEME", "how nodes share values: auto, vpc-mw, vpc-ring or epc", options.scheme);
  line.add(
      "--variant NAME",
      "auto, edge, push, pull; pagerank: pull-nodiv; bfs: reverse-edge, classic; wcc: union-find, labels",
      options.variant);
  add_model_options(line, options);
}

void add_model_options(CommandLine& line, JobOptions& options) {
  line.add("--profile FILE", "from calibrate (~/.config/bdgraph/profile.json, or else defaults)",
           options.profile);
  line.add("--trees FILE", "from train (~/.config/bdgraph/trees.json, or else bdgraph's own)", options.trees);
}

void check_files(const JobOptions& options) {
  if (options.output.empty()) throw UsageError("-o must say where to write");
  if (options.checkpoint.resume && options.checkpoint.folder.empty())
    throw UsageError("--resume needs --checkpoint");
  ResultFile::check_name(options.destination());
  for (const std::string& file :
       {options.input.options.vertex_file, options.profile, options.trees, options.personalize})
    check_distinct(file, options.output);
  for (const std::string& path : options.input.paths) {
    check_distinct(path, options.output);
    for (const std::string& file : files_beside(path)) check_distinct(file, options.output);
    if (std::error_code absent; !std::filesystem::is_directory(path, absent)) continue;
    for (const std::string& file : files_in(path))
      check_distinct(std::filesystem::path(path) / file, options.output);
  }
}

void follow_checkpoint(JobOptions& options) {
  if (!resumes_version_one(options.checkpoint)) return;
  options.input.options.simple = true;
  options.input.options.weights = Weights::kGuessed;
}

void conclude(Runtime& runtime, const std::string& summary, double computing, uint64_t rows,
              std::optional<double> writing, const AnyColumn* result) {
  runtime.remove_checkpoints();
  marks::superstep("output");
  if (runtime.world.rank != 0) return;
  report_event([&](nlohmann::ordered_json& event) {
    event["summary"] = summary;
    event["settled"] = result == nullptr || result->is_settled;
    if (result != nullptr && result->modularity) event["modularity"] = *result->modularity;
  });
  if (runtime.settings.quiet) return;
  print_error("{}\ncomputed in {:.3f} s on {}", summary, computing, counted(runtime.world.size, "rank"));
  if (writing) print_error("; wrote {} in {:.3f} s", counted(rows, "line"), *writing);
  std::fputc('\n', stderr);
}

}  // namespace bdgraph
