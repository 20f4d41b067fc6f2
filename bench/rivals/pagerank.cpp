// PageRank out of core: the vertices stay in memory, and the edges stream past them.
#include <cinttypes>

#include "examples/pagerank/kernel.hpp"
#include "examples/pagerank/kronecker.hpp"
#include "rival.hpp"

namespace {

struct Options {
  StoreOptions store;
  int scale = 16;
  int degree = 16;
  uint64_t seed = 1;
  int iterations = 20;
};

Options parse_options(Arguments& arguments) {
  Options options;
  while (arguments.next()) {
    if (arguments.word() == "--scale") {
      options.scale = arguments.number(1, 30);
    } else if (arguments.word() == "--degree") {
      options.degree = arguments.number(1, 4096);
    } else if (arguments.word() == "--seed") {
      options.seed = arguments.number(0, UINT64_MAX);
    } else if (arguments.word() == "--iterations") {
      options.iterations = arguments.number(0, 1'000'000);
    } else if (!options.store.parse(arguments)) {
      arguments.reject();
    }
  }
  return options;
}

// Calls visit(number, id) for each vertex.
template <class Visit>
void for_each_vertex(const Kronecker& kronecker, uint32_t count, Visit visit) {
  for (uint32_t v = 0; v < count;) {
    for (const uint64_t id : kronecker.ids(v, std::min(count, v + (1 << 15)))) visit(v++, id);
  }
}

// Gives the number of edges.
uint64_t generate(Kronecker& kronecker, uint32_t count, uint32_t* in_degrees, uint32_t* out_degrees,
                  ChunkStore& store) {
  const size_t chunk_edges = store.chunk_bytes() / sizeof(uint32_t);
  uint64_t edges = 0;
  std::vector<uint32_t> sources;
  const auto store_chunks = [&](size_t least) {
    size_t done = 0;
    while (sources.size() - done >= least) {
      const size_t size = std::min(chunk_edges, sources.size() - done);
      const uint32_t* chunk = sources.data() + done;
      for (size_t edge = 0; edge < size; ++edge) {
        prefetch_ahead(chunk, edge, size, out_degrees);
        ++out_degrees[chunk[edge]];
      }
      store.append(chunk, size * sizeof(uint32_t));
      store.end_chunk();
      done += size;
    }
    sources.erase(sources.begin(), sources.begin() + done);
  };
  for_each_vertex(kronecker, count, [&](uint32_t v, uint64_t id) {
    edges += in_degrees[v] = kronecker.in_degree(id);
    sources.resize(sources.size() + in_degrees[v]);
    kronecker.draw_sources(id, in_degrees[v], sources.data() + sources.size() - in_degrees[v]);
    store_chunks(chunk_edges);
  });
  store_chunks(1);
  return edges;
}

void run(Arguments& arguments) {
  const Options options = parse_options(arguments);
  const Stopwatch set_up;
  const int count = 1 << options.scale;
  Kronecker kronecker(options.scale, options.degree, options.seed);
  const Memory degrees(2 * sizeof(uint32_t) * count);
  auto* in_degrees = degrees.as<uint32_t>();
  uint32_t* out_degrees = in_degrees + count;
  ChunkStore store(options.store.folder, options.store.budget);
  const uint64_t edges = generate(kronecker, count, in_degrees, out_degrees, store);

  const Memory contributions(2 * sizeof(double) * count);
  auto* current = contributions.as<double>();
  double* next = current + count;
  Totals totals = start_values(count, out_degrees, count, current);
  store.start_reading();
  std::printf("graph: %d vertices, %" PRIu64 " edges, ready in %.2f s\n", count, edges, set_up.seconds());

  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    const Stopwatch watch;
    Sweep sweep({static_cast<size_t>(count), in_degrees, out_degrees, current, next}, current, count,
                totals.dangling_value());
    for (size_t chunk = 0; chunk < store.chunk_count(); ++chunk) {
      const std::span sources = store.next<uint32_t>();
      sweep.feed(sources.data(), sources.size());
    }
    totals = sweep.finish();
    std::swap(current, next);
    std::printf("iteration %d: %.3f s, residual %.3e\n", iteration, watch.seconds(), totals.residual());
  }

  uint64_t checksum = 0;
  double sum = 0;
  for_each_vertex(kronecker, count, [&](uint32_t v, uint64_t id) {
    const double value = current[v] * divisor(out_degrees[v]);
    sum += value;
    checksum += SplitMix::checksum_term(id, value);
  });
  check(std::abs(sum - 1) < 1e-6, "the values do not sum to one");
  std::printf("checksum: %016" PRIx64 "\n", checksum);
}

}  // namespace

int main(int argc, char** argv) {
  return run_rival("pagerank", "[--scale S] [--degree D] [--seed N] [--iterations N]", argc, argv, run);
}
