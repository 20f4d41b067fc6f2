// bdgraph extract.
#include "bdgraph/operators.hpp"
#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/session/export.hpp"
#include "libbdgraph/session/vertex_lists.hpp"
#include "support/text.hpp"
#include "tools/bdgraph/job.hpp"

namespace bdgraph {
namespace {

constexpr const char* kExamples = R"(  bdgraph extract web.txt.gz --largest -o core.bdg
  bdgraph extract friends.bdg --around ann --hops 2 -o ann.gexf
  bdgraph extract friends.bdg --keep best.csv -o best.graphml
)";

struct Wanted {
  std::string keep;
  bool is_largest = false;
  std::string around;
  std::optional<uint64_t> hops;
  std::string direction;
};

void check(const Wanted& wanted, const JobOptions& options) {
  if (int{!wanted.keep.empty()} + int{wanted.is_largest} + int{!wanted.around.empty()} > 1)
    throw UsageError("give only one of --keep, --largest and --around");
  if (wanted.around.empty() && (wanted.hops || !wanted.direction.empty()))
    throw UsageError("--hops and --direction need --around");
  check_distinct(wanted.keep, options.output);
  const std::string suffix = options.destination().suffix();
  if (is_among(suffix, ".gml .net .paj .mtx .dot .gv .gdf .json .xml .sif .metis .gr"))
    throw UsageError("extract does not write " + suffix +
                     "; end the name with .bdg, .graphml, .gexf, .csv, .parquet or .txt");
  if (suffix == ".bdg" && !lower_case(options.output).ends_with(suffix))
    throw UsageError("a store is packed already, so end the name with .bdg");
}

Graph cut_out(const Graph& graph, const Wanted& wanted, bool is_copied) {
  if (wanted.is_largest) return subgraph(graph, largest_component(graph));
  if (!wanted.keep.empty()) return subgraph(graph, read_choice(graph, wanted.keep));
  if (!wanted.around.empty()) {
    const auto only =
        wanted.direction == "both" ? std::nullopt : std::optional(wanted.direction == "in" ? kIn : kOut);
    return subgraph(graph, neighbourhood(graph, wanted.around, wanted.hops.value_or(1), only));
  }
  const bool drops_weights = graph.state().store->summary().weighted != 0 && !graph.is_weighted();
  return is_copied && drops_weights ? subgraph(graph, vertex_map(graph, [](Index) { return true; })) : graph;
}

}  // namespace

int extract_command(int argc, char** argv) {
  Job job;
  Wanted wanted;
  CommandLine line;
  line.add("--keep FILE", "the vertices that it lists", wanted.keep);
  line.add("--largest", "the largest weakly connected component", wanted.is_largest);
  line.add("--around ID", "that vertex and those near it", wanted.around);
  line.add("--hops K", "how near (1)", [&](const Argument& a) { wanted.hops = a.whole(0, UINT32_MAX); });
  line.add("--direction WAY", "along which edges: out (the default), in or both",
           [&](const Argument& a) { wanted.direction = a.choice("out in both"); });
  add_output_options(line, job.options);
  add_format_option(line, job.options, kExportFormats);
  add_input_options(line, job.options.input.options);
  job.add_launch_options(line);
  const std::optional words = read_words(
      line, argc, argv, 1, "extract INPUT... [--keep FILE | --largest | --around ID] [options] -o OUT",
      kExamples, argc);
  if (!words) return 0;
  job.options.input.paths = *words;
  check(wanted, job.options);
  const Algorithm& algorithm = algorithm_called("extract");
  const auto check_graph = [&](const Store& store) { find_vertex("id", wanted.around, store); };
  return job.start(algorithm, {argv, argv + argc}, check_graph,
                   [&](Runtime& runtime, const JobOptions& options) {
                     Export output(runtime, options.destination());
                     const Graph whole = open_for(algorithm, runtime, options);
                     Stopwatch watch;
                     const Graph graph = cut_out(whole, wanted, output.is_store());
                     if (runtime.world.rank == 0) report_graph(*graph.state().store);
                     output.write(graph);
                     conclude(runtime,
                              "extract: " + counted(graph.vertex_count(), "vertex", "vertices") + " and " +
                                  counted(graph.edge_count(), "edge"),
                              watch.lap(), 0, std::nullopt);
                   });
}

}  // namespace bdgraph
