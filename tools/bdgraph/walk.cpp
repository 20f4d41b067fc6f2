// bdgraph walk.
#include "libbdgraph/algorithms/walks.hpp"
#include "libbdgraph/base/stopwatch.hpp"
#include "support/text.hpp"
#include "tools/bdgraph/job.hpp"

namespace bdgraph {

int walk_command(int argc, char** argv) {
  Job job;
  WalkOptions walks;
  CommandLine line;
  line.add("--length L", "vertices in a walk, unless it comes to a dead end (80)",
           [&](const Argument& a) { walks.length = a.whole(0, UINT64_MAX); });
  line.add("--walks W", "from each vertex (10)",
           [&](const Argument& a) { walks.walks = a.whole(0, UINT64_MAX); });
  line.add("--p P", "node2vec: going back is 1/P times as likely (1)",
           [&](const Argument& a) { walks.p = a.real(0.001, 1000); });
  line.add("--q Q", "node2vec: going further from the last vertex is 1/Q times as likely (1)",
           [&](const Argument& a) { walks.q = a.real(0.001, 1000); });
  line.add("--seed N", "of the random numbers (1)",
           [&](const Argument& a) { walks.seed = a.whole(0, UINT64_MAX); });
  add_output_options(line, job.options);
  add_format_option(line, job.options);
  add_input_options(line, job.options.input.options);
  job.add_launch_options(line);
  const std::optional words =
      read_words(line, argc, argv, 1, "walk INPUT... [options] -o OUT",
                 "  bdgraph walk friends.csv --undirected --length 40 --walks 5 -o walks.txt\n"
                 "  bdgraph walk friends.bdg --p 1 --q 0.5 --seed 7 -o walks.parquet\n",
                 argc);
  if (!words) return 0;
  job.options.input.paths = *words;
  check_walks(walks);
  const Algorithm& algorithm = algorithm_called("walk");
  return job.start(
      algorithm, {argv, argv + argc}, [](const Store&) {},
      [&](Runtime& runtime, const JobOptions& options) {
        Output output(runtime, options.destination());
        const Graph graph = open_for(algorithm, runtime, options);
        Stopwatch watch;
        const uint64_t rows = write_walks(graph, walks, output);
        conclude(runtime, "walk: " + counted(rows, "walk") + (graph.is_weighted() ? ", by weight" : ""),
                 watch.lap(), rows, std::nullopt);
      });
}

}  // namespace bdgraph
