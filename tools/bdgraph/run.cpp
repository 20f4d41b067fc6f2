// bdgraph run.
#include "libbdgraph/algorithms/workloads.hpp"
#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/runtime/column.hpp"
#include "libbdgraph/session/vertex_lists.hpp"
#include "tools/bdgraph/job.hpp"

namespace bdgraph {
namespace {

constexpr const char* kExamples = R"(  bdgraph run pagerank web.txt.gz -o ranks.txt
  bdgraph run pagerank links.parquet --personalize 12,97 --top 100 -o best.csv
  bdgraph run leiden friends.csv --undirected --seed 7 -o communities.parquet
  bdgraph run wcc matches.parquet --thresholds 0.5,0.9,0.99 -o clusters.parquet
  bdgraph run sssp flights.csv --source ATL --target HND --weighted -o route.csv
  bdgraph run wcc web.bdg --mem 512M --checkpoint saved --resume -o components.txt
  mpiexec -np 4 bdgraph run bfs web.bdg --source 0 -o hops.txt
)";

std::vector<AnyColumn> compute(const Algorithm& algorithm, const Graph& graph, const JobOptions& options) {
  if (!options.thresholds.empty()) {
    const std::vector<Column<Label>> columns = wcc_at(graph, options.thresholds);
    return {columns.begin(), columns.end()};
  }
  Params params = options;
  if (!options.personalize.empty()) params.personalization = read_personalization(graph, options.personalize);
  return algorithm.compute(graph, params);
}

// Each column goes to disk as it is found, since together they may be far larger than the graph.
std::vector<AnyColumn> spool_thresholds(const Graph& graph, const std::vector<double>& thresholds,
                                        SpooledColumns& spooled) {
  std::vector<AnyColumn> columns;
  wcc_at_each(graph, thresholds, [&](size_t place, const Column<Label>& labels) {
    columns.resize(thresholds.size(), labels);
    spooled.put(place, columns[place] = labels);
  });
  return columns;
}

void run_job(Runtime& runtime, const JobOptions& options, const Algorithm& algorithm) {
  Output output(runtime, options.destination());
  const Graph graph = open_for(algorithm, runtime, options);
  Stopwatch watch;
  std::optional<SpooledColumns> spooled;
  if (options.thresholds.size() > 1 && !options.top) spooled.emplace(graph, options.thresholds.size());
  const std::vector<AnyColumn> columns =
      spooled ? spool_thresholds(graph, options.thresholds, *spooled) : compute(algorithm, graph, options);
  const double computing = watch.lap();
  const uint64_t rows =
      spooled ? spooled->write(columns, output) : write_columns(columns, output, options.top);
  std::string summary;
  for (const AnyColumn& column : columns) {
    if (!column.summary.empty()) summary += (summary.empty() ? ": " : "; ") + column.summary;
  }
  conclude(runtime, algorithm.name + summary, computing, rows, watch.lap(), columns.data());
}

void check(const JobOptions& options, const Algorithm& algorithm) {
  algorithm.check(options);
  if (!options.personalize.empty()) algorithm.check_takes("personalize");
  if (options.top && !options.target.empty()) throw UsageError("--top does not apply to a route");
  if (const std::string suffix = options.destination().suffix(); suffix == ".gexf" || suffix == ".graphml")
    throw UsageError("run writes a table, so end the name with .csv; extract writes " + suffix);
  if (options.thresholds.empty()) return;
  if (options.input.options.simple)
    throw UsageError(
        "--simple would keep only the lightest of repeated edges, and --thresholds has no need of it");
  algorithm.check_takes("thresholds");
  check_thresholds(options.thresholds);
  if (!finds_by_union(options))
    throw UsageError("--thresholds works by union-find, and takes no other --variant and no --scheme");
}

}  // namespace

int run_command(int argc, char** argv) {
  Job job;
  JobOptions& options = job.options;
  CommandLine line;
  add_job_options(line, options);
  add_algorithm_options(line, options);
  job.add_launch_options(line);
  line.add("--top N", "write only the N highest values, nearest vertices or largest groups",
           [&](const Argument& argument) { options.top = argument.whole(1, UINT32_MAX); });
  std::string names = algorithm_names();
  std::ranges::replace(names, ' ', '|');
  const std::string usage = "run " + names + " INPUT... [options] -o OUT";
  const std::optional words = read_words(line, argc, argv, 2, usage.c_str(), kExamples, argc);
  if (!words) return 0;
  options.input.paths.assign(words->begin() + 1, words->end());
  const Algorithm& algorithm = find_algorithm(words->front());
  options.only_writes = algorithm.is_self_contained;
  check(options, algorithm);
  const auto check_graph = [&](const Store& store) {
    find_vertex("source", options.source, store);
    find_vertex("target", options.target, store);
    if (!options.thresholds.empty()) check_weighted(store);
    if (!options.personalize.empty())
      check_personalization(store, options.personalize, completed(options.workspace));
  };
  return job.start(algorithm, {argv, argv + argc}, check_graph,
                   [&](Runtime& runtime, const JobOptions& own) { run_job(runtime, own, algorithm); });
}

}  // namespace bdgraph
