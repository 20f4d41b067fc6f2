// PageRank in plain MPI. It knows nothing of BDMPI, and builds with any MPI's compiler wrapper:
//
//   bdmpicxx -O2 -o pagerank *.cpp && bdmpiexec -ns 32 -mem 512M ./pagerank --scale 24 --degree 32
//
// Every value starts at 1/n. An iteration gives each vertex (1 - d)/n, plus d times the sum over its
// in-neighbours of value/out-degree, plus d/n times the total value of the vertices with no out-edges.
// The result has the same bits on any number of ranks.
#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "graph.hpp"
#include "options.hpp"
#include "report.hpp"
#include "world.hpp"

namespace {

constexpr double kDamping = 0.85;

// Sums over all vertices, in fixed point so that the order of the terms does not matter.
class Totals {
 public:
  void add(double value, double change, bool dangling) {
    sums_[0] += dangling ? to_fixed(value) : 0;
    sums_[1] += to_fixed(std::abs(change));
  }
  void combine_ranks() { MPI_Allreduce(MPI_IN_PLACE, sums_, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD); }

  double dangling_value() const { return static_cast<double>(sums_[0]) / kOne; }
  double residual() const { return static_cast<double>(sums_[1]) / kOne; }

 private:
  static constexpr double kOne = 0x1p62;
  static uint64_t to_fixed(double value) { return static_cast<int64_t>(value * kOne); }

  uint64_t sums_[2] = {};
};

// A vertex's contribution, what it passes along each out-edge, is its value divided by this.
double divisor(const Graph& graph, size_t v) { return std::max(graph.out_degrees[v], 1U); }

// Replaces this rank's contributions by those of the next iteration.
//
// The vector of all contributions is the largest thing that an iteration writes. It is not initialised, and
// it is freed before the next MPI call, so whenever this rank waits there is nothing in it to keep in memory.
Totals iterate(const Graph& graph, double dangling_value, std::vector<double>& contributions) {
  std::vector<int> counts(rank_count());
  for (size_t rank = 0; rank < counts.size(); ++rank)
    counts[rank] = graph.block_starts[rank + 1] - graph.block_starts[rank];
  const std::unique_ptr<double[]> all(new double[graph.vertex_total()]);
  MPI_Allgatherv(contributions.data(), contributions.size(), MPI_DOUBLE, all.get(), counts.data(),
                 graph.block_starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);

  const double base = (1 - kDamping + kDamping * dangling_value) / graph.vertex_total();
  Totals totals;
  uint64_t edge = 0;
  for (size_t v = 0; v < contributions.size(); ++v) {
    double sum = 0;
    for (const uint64_t end = edge + graph.in_degrees[v]; edge < end; ++edge) {
      graph.prefetch_ahead(edge, all.get());
      sum += all[graph.sources[edge]];
    }
    const double value = base + kDamping * sum;
    totals.add(value, value - contributions[v] * divisor(graph, v), graph.out_degrees[v] == 0);
    contributions[v] = value / divisor(graph, v);
  }
  return totals;
}

// The values of this rank's vertices. Between iterations only their contributions are kept.
std::vector<double> pagerank(const Graph& graph, int iterations) {
  const double first_value = 1.0 / graph.vertex_total();
  std::vector<double> contributions(graph.ids.size());
  Totals totals;
  for (size_t v = 0; v < contributions.size(); ++v) {
    contributions[v] = first_value / divisor(graph, v);
    totals.add(first_value, 0, graph.out_degrees[v] == 0);
  }
  totals.combine_ranks();

  for (int iteration = 1; iteration <= iterations; ++iteration) {
    const double start = MPI_Wtime();
    totals = iterate(graph, totals.dangling_value(), contributions);
    totals.combine_ranks();
    if (my_rank() == 0) {
      std::printf("iteration %d: %.3f s, residual %.3e\n", iteration, MPI_Wtime() - start, totals.residual());
    }
  }

  for (size_t v = 0; v < contributions.size(); ++v) contributions[v] *= divisor(graph, v);
  return contributions;
}

void run(const Options& options) {
  const bool generated = options.edge_file.empty();
  if (my_rank() == 0) {
    std::printf("%s %s on %d ranks\n", generated ? "generating" : "reading",
                generated ? "a Kronecker graph" : options.edge_file.c_str(), rank_count());
  }
  const double start = MPI_Wtime();
  const Graph graph = generated ? generate_graph(options.scale, options.degree, options.seed)
                                : read_graph(options.edge_file, options.vertex_file, options.undirected);
  print_size(graph, start);

  std::optional<ValueFile> output;
  if (!options.output_file.empty()) output.emplace(options.output_file);
  const std::vector<double> values = pagerank(graph, options.iterations);
  print_result(graph, values);
  if (output) output->write(graph, values);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    const Options options = parse_options(argc, argv);
    if (!options.help) {
      run(options);
    } else if (my_rank() == 0) {
      std::fputs(kUsage, stdout);
    }
  } catch (const std::invalid_argument& error) {
    if (my_rank() == 0) std::fprintf(stderr, "pagerank: %s; see --help\n", error.what());
    status = 2;
  } catch (const Failure&) {
    status = 1;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "pagerank: rank %d is out of memory\n", my_rank());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}
