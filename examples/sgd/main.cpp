// Matrix factorisation by stratified SGD, in plain MPI. Each rank owns some bands of rows, with their ratings
// and factors. The factors of the column bands travel round the ring of ranks.
//
//   bdmpicxx -std=c++17 -O2 -o sgd main.cpp && bdmpiexec -ns 24 -mem 256M ./sgd --rows 350000 --order rows
#include <memory>
#include <vector>

#include "../common/world.hpp"
#include "kernel.hpp"

namespace {

constexpr const char* kUsage = R"(usage: sgd [options]

Fits 20 factors to each row and column of a generated matrix of ratings.
  --rows N        of 16,384 columns and 256 ratings, which take 12 bytes each (default: 20000)
  --order ORDER   within a block: random, afresh in each iteration, or rows (default: random)
  --bands N       N x N blocks; the same N gives the same result on any ranks (default: one a rank)
  --seed N        (default: 1)
  --iterations N  (default: 10)
)";

// One rank's part of the problem.
class Part {
 public:
  explicit Part(const SgdOptions& options)
      : options_(options),
        matrix_(options.seed),
        bands_(Range::part(options.bands, my_rank(), rank_count())),
        rows_{options.row_band(bands_.begin).begin, options.row_band(bands_.end - 1).end},
        ratings_(new Rating[uint64_t{rows_.size()} * Ratings::kStripes]),
        row_factors_(rows_.size()) {
    for (int step = 0; step < options.bands; ++step) {
      for (uint32_t band = bands_.begin; band < bands_.end; ++band) {
        const Range rows = options.row_band(band);
        const Range columns = options.column_band(band + step);
        matrix_.draw(rows, columns, ratings_.get() + block_starts_.back());
        block_starts_.push_back(block_starts_.back() + matrix_.count(rows, columns));
      }
    }
    first_factors(Ratings::kColumns + rows_.begin, rows_.size(), row_factors_.data());
    for (uint32_t band = bands_.begin; band < bands_.end; ++band) {
      const Range columns = options.column_band(band);
      first_factors(columns.begin, columns.size(), column_factors_.emplace_back(columns.size()).data());
    }
  }

  // Collective. Gives this rank's squared error.
  uint64_t iterate(int iteration) {
    uint64_t error = 0;
    const uint64_t* start = block_starts_.data();
    for (int step = 0; step < options_.bands; ++step) {
      for (uint32_t band = bands_.begin; band < bands_.end; ++band, ++start) {
        error += train_block(options_, iteration, step, band, ratings_.get() + start[0], start[1] - start[0],
                             row_factors_.data() + (options_.row_band(band).begin - rows_.begin),
                             column_factors_[band - bands_.begin].data());
      }
      pass_columns_on(step);
    }
    return error;
  }

  // Collective. Gives this rank's squared error on held-out ratings.
  uint64_t test_error() const {
    std::vector<Factors> mine;
    for (const auto& band : column_factors_) mine.insert(mine.end(), band.begin(), band.end());
    std::vector<int> starts, counts;
    for (int rank = 0; rank < rank_count(); ++rank) {
      const Range bands = Range::part(options_.bands, rank, rank_count());
      starts.push_back(options_.column_band(bands.begin).begin * kFactors);
      counts.push_back(options_.column_band(bands.end - 1).end * kFactors - starts.back());
    }
    std::vector<Factors> all(Ratings::kColumns);
    MPI_Allgatherv(mine.data(), mine.size() * kFactors, MPI_FLOAT, all.data(), counts.data(), starts.data(),
                   MPI_FLOAT, MPI_COMM_WORLD);
    return held_out_error(matrix_, rows_, row_factors_.data(), all.data());
  }

  uint64_t checksum() const {
    uint64_t sum = checksum_factors(Ratings::kColumns + rows_.begin, rows_.size(), row_factors_.data());
    for (uint32_t band = bands_.begin; band < bands_.end; ++band) {
      const Range columns = options_.column_band(band);
      sum += checksum_factors(columns.begin, columns.size(), column_factors_[band - bands_.begin].data());
    }
    return sum;
  }

 private:
  // The first column band goes to the rank before, and a new last one comes from the rank after.
  void pass_columns_on(int step) {
    std::vector<Factors> arriving(options_.column_band(bands_.end + step).size());
    const std::vector<Factors>& leaving = column_factors_.front();
    MPI_Sendrecv(leaving.data(), leaving.size() * kFactors, MPI_FLOAT,
                 (my_rank() + rank_count() - 1) % rank_count(), 0, arriving.data(),
                 arriving.size() * kFactors, MPI_FLOAT, (my_rank() + 1) % rank_count(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    column_factors_.erase(column_factors_.begin());
    column_factors_.push_back(std::move(arriving));
  }

  SgdOptions options_;
  Ratings matrix_;
  Range bands_;
  Range rows_;
  std::unique_ptr<Rating[]> ratings_;  // Block after block, in the order of use.
  std::vector<uint64_t> block_starts_{0};
  std::vector<Factors> row_factors_;
  std::vector<std::vector<Factors>> column_factors_;  // Of the band that each row band trains with next.
};

void run(Arguments& arguments) {
  SgdOptions options;
  options.bands = rank_count();
  while (arguments.next()) options.parse(arguments);
  require(options.bands >= rank_count(), "--bands must be at least the number of ranks");

  double start = MPI_Wtime();
  Part part(options);
  const uint64_t before = all_reduce(part.test_error(), MPI_SUM);
  if (my_rank() == 0)
    std::printf("matrix: %u rows in %d bands, ready in %.2f s\n", options.rows, options.bands,
                MPI_Wtime() - start);

  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    start = MPI_Wtime();
    const uint64_t error = all_reduce(part.iterate(iteration), MPI_SUM);
    if (my_rank() == 0) print_iteration(iteration, MPI_Wtime() - start, error, options.rows);
  }

  const uint64_t after = all_reduce(part.test_error(), MPI_SUM);
  fail_if_any(after < before ? "" : "check failed: the error on held-out ratings did not fall");
  const uint64_t checksum = all_reduce(part.checksum(), MPI_SUM);
  if (my_rank() == 0) print_result(before, after, options.rows, checksum);
}

}  // namespace

int main(int argc, char** argv) { return run_program("sgd", kUsage, argc, argv, run); }
