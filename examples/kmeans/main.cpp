// Spherical KMeans on a sparse matrix, in plain MPI. Each rank owns a block of rows; rank 0 owns the
// centroids.
//
//   bdmpicxx -std=c++17 -O2 -o kmeans main.cpp && bdmpiexec -ns 24 -mem 256M ./kmeans --rows 2000000
#include <cinttypes>
#include <memory>
#include <vector>

#include "../common/world.hpp"
#include "kernel.hpp"

namespace {

constexpr const char* kUsage = R"(usage: kmeans [options]

Sorts the rows of a generated sparse matrix into 100 clusters. The result is the same on any number of ranks.
  --rows N        of 10,240 columns and about 64 entries, which take 8 bytes each (default: 100000)
  --seed N        (default: 1)
  --iterations N  (default: 10)
)";

struct Rows {
  uint64_t first = 0;
  uint64_t entry_count = 0;
  std::vector<uint32_t> lengths;
  std::vector<Entry> entries;
};

Rows generate(const Documents& documents, uint64_t total) {
  Rows rows;
  rows.first = total * my_rank() / rank_count();
  rows.lengths.resize(total * (my_rank() + 1) / rank_count() - rows.first);
  for (size_t row = 0; row < rows.lengths.size(); ++row)
    rows.entry_count += rows.lengths[row] = documents.length(rows.first + row);
  rows.entries.resize(rows.entry_count);
  Entry* next = rows.entries.data();
  for (size_t row = 0; row < rows.lengths.size(); ++row) next += documents.draw(rows.first + row, next);
  return rows;
}

// Collective. A copy of rank 0's centroids.
std::unique_ptr<float[]> share(const std::vector<float>& centroids) {
  std::unique_ptr<float[]> copy(new float[kModelSize]);
  std::copy(centroids.begin(), centroids.end(), copy.get());
  MPI_Bcast(copy.get(), kModelSize, MPI_FLOAT, 0, MPI_COMM_WORLD);
  return copy;
}

// Collective. Rank 0 gets the next centroids too, unless this is the last iteration.
Progress iterate(const Rows& rows, std::vector<uint8_t>& clusters, std::vector<float>& centroids, bool last) {
  std::unique_ptr<float[]> shared = share(centroids);
  std::vector<int64_t> sums(kModelSize);
  Progress progress;
  assign_rows(clusters.size(), rows.lengths.data(), rows.entries.data(), shared.get(), clusters.data(),
              sums.data(), progress);
  shared.reset();
  const bool root = my_rank() == 0;
  MPI_Reduce(root ? MPI_IN_PLACE : sums.data(), root ? sums.data() : nullptr, kModelSize, MPI_INT64_T,
             MPI_SUM, 0, MPI_COMM_WORLD);
  if (root && !last) update_centroids(sums.data(), centroids.data());
  return progress;
}

void run(Arguments& arguments) {
  KMeansOptions options;
  while (arguments.next()) options.parse(arguments);

  double start = MPI_Wtime();
  const Documents documents(options.seed);
  const Rows rows = generate(documents, options.rows);
  const uint64_t entries = all_reduce(rows.entry_count, MPI_SUM);
  std::vector<uint8_t> clusters(rows.lengths.size(), kClusters);
  std::vector<float> centroids(my_rank() == 0 ? kModelSize : 0);
  if (my_rank() == 0) {
    first_centroids(documents, centroids.data());
    std::printf("matrix: %" PRIu64 " rows, %" PRIu64 " entries, ready in %.2f s\n", options.rows, entries,
                MPI_Wtime() - start);
  }

  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    start = MPI_Wtime();
    Progress progress = iterate(rows, clusters, centroids, iteration == options.iterations);
    MPI_Allreduce(MPI_IN_PLACE, &progress, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (my_rank() == 0) progress.print(iteration, MPI_Wtime() - start, options.rows);
  }

  const uint64_t misplaced =
      count_misplaced(documents, rows.first, clusters.size(), clusters.data(), share(centroids).get());
  fail_if_any(misplaced == 0 ? "" : "check failed: a row is not in its nearest cluster");
  const uint64_t checksum =
      all_reduce(checksum_clusters(rows.first, clusters.size(), clusters.data()), MPI_SUM);
  if (my_rank() == 0) std::printf("checksum: %016" PRIx64 "\n", checksum);
}

}  // namespace

int main(int argc, char** argv) { return run_program("kmeans", kUsage, argc, argv, run); }
