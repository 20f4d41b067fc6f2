// bdgraph partition.
#include <cmath>
#include <cstdio>

#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/partition/assignment.hpp"
#include "libbdgraph/partition/partitioner.hpp"
#include "support/text.hpp"
#include "tools/bdgraph/commands.hpp"

namespace bdgraph {
namespace {

constexpr const char* kExamples = R"(  bdgraph partition web.bdg --parts 8 -o web8.bdg
  bdgraph run pagerank web8.bdg --np 8 -o ranks.txt

  bdgraph partition web.bdg --for-metis -o web.graph && gpmetis web.graph 8
  bdgraph partition web.bdg --parts 8 --assignment web.graph.part.8 -o web8.bdg
)";

struct Request {
  PartitionGoal goal{.parts = 0};
  std::string method;
  std::string assignment;
  bool for_metis = false;
};

Assignment assign(const std::string& method, EdgeStream& edges, const Request& request, Progress& progress) {
  if (method == "hash") return assign_by_hash(edges.store, request.goal.parts);
  if (method == "range") return assign_by_range(edges.store, request.goal.parts);
  if (method == "given") return read_assignment(edges.store, request.goal.parts, request.assignment);
  return partition(edges, request.goal, progress);
}

std::string percent(double share) { return rounded(std::round(1e4 * share) / 100) + "%"; }

// Returns the lines that compare the method with hash and range.
std::string cut(const Store& store, const Request& request, const JobOptions& options,
                const NewFile* output) {
  const int parts = request.goal.parts;
  Progress progress(!options.quiet);
  std::vector<std::vector<std::string>> rows{{"method", "sum of alpha", "cut edges", "imbalance", "time"}};
  Assignment chosen;
  Quality quality;
  {
    EdgeStream edges(store, cache_for_partition(store, request.goal.budget));
    const auto try_method = [&](const std::string& method) {
      Stopwatch watch;
      Assignment assignment = assign(method, edges, request, progress);
      const double seconds = watch.lap();
      quality = judge(edges, assignment, parts);
      rows.push_back({method, grouped(quality.alpha), grouped(quality.cut_edges), percent(quality.imbalance),
                      duration(seconds)});
      return assignment;
    };
    for (const char* method : {"hash", "range"}) {
      if (!options.quiet && method != request.method) try_method(method);
    }
    chosen = try_method(request.method);
  }
  if (output != nullptr) write_partitioned(store, chosen, parts, output->file(), options.workspace, progress);
  constexpr double kRounding = 1e-3;
  const bool misses = request.method == "stream" && quality.imbalance > request.goal.imbalance + kRounding;
  return table(rows) + (misses
                            ? "The parts are less even than was asked: single vertices have too many of the "
                              "edges. Try fewer parts.\n"
                            : "");
}

}  // namespace

int partition_command(int argc, char** argv) {
  JobOptions options;
  Request request;
  CommandLine line;
  line.add("--parts N", "as many as the nodes that will run it, or a multiple",
           [&](const Argument& a) { request.goal.parts = static_cast<int>(a.whole(1, kMostParts)); });
  line.add("--method METHOD", "stream (the default), hash or range",
           [&](const Argument& a) { request.method = a.choice("stream hash range"); });
  line.add("--imbalance SHARE", "by how much stream's parts may exceed the mean (0.05)",
           [&](const Argument& a) { request.goal.imbalance = a.real(0, 1); });
  line.add("--passes N", "over the edges, to polish the result (12)",
           [&](const Argument& a) { request.goal.passes = static_cast<int>(a.whole(0, 1000)); });
  line.add("--assignment FILE", "take the parts from there: one a line, in the order of the ids",
           request.assignment);
  line.add("--for-metis", "only write the graph as METIS reads it", request.for_metis);
  add_output_options(line, options);
  add_input_options(line, options.input.options);
  add_workspace_options(line, options.workspace);
  const std::optional words =
      read_words(line, argc, argv, 1, "partition INPUT... --parts N [options] [-o STORE]", kExamples, argc);
  if (!words) return 0;
  options.input.paths = *words;
  if (request.goal.parts == 0 && !request.for_metis) throw UsageError("partition needs --parts");
  if (!request.assignment.empty() && !request.method.empty())
    throw UsageError("--assignment and --method contradict each other");
  if (request.method.empty()) request.method = request.assignment.empty() ? "stream" : "given";

  std::optional<NewFile> output;
  if (request.for_metis || !options.output.empty()) {
    check_files(options);
    check_distinct(request.assignment, options.output);
    output.emplace(options.output, options.if_present());
  }
  options.workspace = completed(options.workspace);
  request.goal.budget = options.workspace.budget;
  const Store store = open_graph(options.input, options.workspace, !options.quiet);
  std::string report;
  if (request.for_metis) {
    write_for_metis(store, output->file());
  } else {
    report = cut(store, request, options, output ? &*output : nullptr);
  }
  if (output) output->commit();
  if (!options.quiet) std::fputs(report.c_str(), is_among(options.output, "- /dev/stdout") ? stderr : stdout);
  return 0;
}

}  // namespace bdgraph
