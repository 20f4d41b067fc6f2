#include "pagerank.hpp"

#include <optional>

#include "../common/world.hpp"
#include "options.hpp"
#include "report.hpp"

namespace {

void combine_ranks(Totals& totals) {
  MPI_Allreduce(MPI_IN_PLACE, totals.sums, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
}

// Replaces this rank's contributions by those of the next iteration.
//
// The vector of all contributions is the largest thing that an iteration writes. It is not initialised, and
// it is freed before the next MPI call, so whenever this rank waits there is nothing in it to keep in memory.
Totals iterate(const Graph& graph, Form& form, double dangling_value, std::vector<double>& contributions) {
  std::vector<int> counts(rank_count());
  for (size_t rank = 0; rank < counts.size(); ++rank)
    counts[rank] = graph.block_starts[rank + 1] - graph.block_starts[rank];
  const std::unique_ptr<double[]> all(new double[graph.vertex_total()]);
  MPI_Allgatherv(contributions.data(), contributions.size(), MPI_DOUBLE, all.get(), counts.data(),
                 graph.block_starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);

  const Vertices mine{contributions.size(), graph.in_degrees.data(), graph.out_degrees.data(),
                      contributions.data(), contributions.data()};
  Sweep sweep(mine, all.get(), graph.vertex_total(), dangling_value);
  form.feed(graph, sweep);
  return sweep.finish();
}

// The values of this rank's vertices. Between iterations only their contributions are kept.
std::vector<double> pagerank(const Graph& graph, Form& form, int iterations) {
  std::vector<double> contributions(graph.ids.size());
  Totals totals = start_values(contributions.size(), graph.out_degrees.data(), graph.vertex_total(),
                               contributions.data());
  combine_ranks(totals);

  for (int iteration = 1; iteration <= iterations; ++iteration) {
    const double start = MPI_Wtime();
    totals = iterate(graph, form, totals.dangling_value(), contributions);
    combine_ranks(totals);
    if (my_rank() == 0) {
      std::printf("iteration %d: %.3f s, residual %.3e\n", iteration, MPI_Wtime() - start, totals.residual());
      std::fflush(stdout);
    }
  }

  for (size_t v = 0; v < contributions.size(); ++v) contributions[v] *= divisor(graph.out_degrees[v]);
  return contributions;
}

void run(const Options& options, Form& form) {
  const bool generated = options.edge_file.empty();
  if (my_rank() == 0) {
    std::printf("%s %s on %d ranks\n", generated ? "generating" : "reading",
                generated ? "a Kronecker graph" : options.edge_file.c_str(), rank_count());
  }
  const double start = MPI_Wtime();
  Graph graph = generated ? generate_graph(options.scale, options.degree, options.seed)
                          : read_graph(options.edge_file, options.vertex_file, options.undirected);
  form.prepare(graph);
  print_size(graph, start);

  std::optional<ValueFile> output;
  if (!options.output_file.empty()) output.emplace(options.output_file);
  const std::vector<double> values = pagerank(graph, form, options.iterations);
  print_result(graph, values);
  if (output) output->write(graph, values);
}

}  // namespace

int pagerank_main(int argc, char** argv, Form& form) {
  return run_program("pagerank", kUsage, argc, argv,
                     [&](Arguments& arguments) { run(parse_options(arguments), form); });
}
