// Spherical KMeans out of core: the centroids and each row's length and cluster stay in memory, and the
// entries stream past them in chunks of whole rows.
#include <cinttypes>

#include "examples/kmeans/kernel.hpp"
#include "rival.hpp"

namespace {

// Gives the first row of each chunk, and then the number of rows.
std::vector<uint64_t> generate(const Documents& documents, uint64_t rows, uint32_t* lengths,
                               ChunkStore& store) {
  std::vector<uint64_t> starts{0};
  Entry entries[Documents::kLongest];
  size_t bytes = 0;
  for (uint64_t row = 0; row < rows; ++row) {
    lengths[row] = documents.draw(row, entries);
    store.append(entries, lengths[row] * sizeof(Entry));
    bytes += lengths[row] * sizeof(Entry);
    if (bytes + sizeof entries > store.chunk_bytes() || row + 1 == rows) {
      store.end_chunk();
      starts.push_back(row + 1);
      bytes = 0;
    }
  }
  return starts;
}

void run(Arguments& arguments) {
  StoreOptions store_options;
  KMeansOptions options;
  while (arguments.next()) {
    if (!store_options.parse(arguments)) options.parse(arguments);
  }

  const Stopwatch set_up;
  const Documents documents(options.seed);
  const Memory lengths(options.rows * sizeof(uint32_t));
  const Memory clusters(options.rows);
  const Memory centroids(kModelSize * sizeof(float));
  const Memory sums(kModelSize * sizeof(int64_t));
  std::fill_n(clusters.as<uint8_t>(), options.rows, kClusters);
  first_centroids(documents, centroids.as<float>());
  ChunkStore store(store_options.folder, store_options.budget);
  const std::vector<uint64_t> starts = generate(documents, options.rows, lengths.as<uint32_t>(), store);
  store.start_reading();
  std::printf("matrix: %" PRIu64 " rows, ready in %.2f s\n", options.rows, set_up.seconds());

  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    const Stopwatch watch;
    std::fill_n(sums.as<int64_t>(), kModelSize, 0);
    Progress progress;
    for (size_t chunk = 0; chunk < store.chunk_count(); ++chunk) {
      const uint64_t first = starts[chunk];
      assign_rows(starts[chunk + 1] - first, lengths.as<uint32_t>() + first, store.next<Entry>().data(),
                  centroids.as<float>(), clusters.as<uint8_t>() + first, sums.as<int64_t>(), progress);
    }
    if (iteration < options.iterations) update_centroids(sums.as<int64_t>(), centroids.as<float>());
    progress.print(iteration, watch.seconds(), options.rows);
  }

  check(count_misplaced(documents, 0, options.rows, clusters.as<uint8_t>(), centroids.as<float>()) == 0,
        "a row is not in its nearest cluster");
  std::printf("checksum: %016" PRIx64 "\n", checksum_clusters(0, options.rows, clusters.as<uint8_t>()));
}

}  // namespace

int main(int argc, char** argv) {
  return run_rival("kmeans", "[--rows N] [--seed N] [--iterations N]", argc, argv, run);
}
