// Matrix factorisation out of core: the factors stay in memory, and the blocks of ratings stream past them.
#include "examples/sgd/kernel.hpp"
#include "rival.hpp"

namespace {

// Calls visit(step, row band, rows, columns) for each block, in the order of an iteration.
template <class Visit>
void for_each_block(const SgdOptions& options, Visit visit) {
  for (int step = 0; step < options.bands; ++step) {
    for (int band = 0; band < options.bands; ++band)
      visit(step, band, options.row_band(band), options.column_band(band + step));
  }
}

void generate(const SgdOptions& options, const Ratings& matrix, ChunkStore& store) {
  std::vector<Rating> block;
  for_each_block(options, [&](int, int, Range rows, Range columns) {
    block.resize(matrix.count(rows, columns));
    matrix.draw(rows, columns, block.data());
    store.append(block.data(), block.size() * sizeof(Rating));
    store.end_chunk();
  });
}

void run(Arguments& arguments) {
  StoreOptions store_options;
  SgdOptions options;
  while (arguments.next()) {
    if (!store_options.parse(arguments)) options.parse(arguments);
  }

  const Stopwatch set_up;
  const Ratings matrix(options.seed);
  const size_t factor_count = size_t{Ratings::kColumns} + options.rows;
  const Memory factors(factor_count * sizeof(Factors));
  auto* of_columns = factors.as<Factors>();
  Factors* of_rows = of_columns + Ratings::kColumns;
  first_factors(0, factor_count, of_columns);
  ChunkStore store(store_options.folder, store_options.budget);
  generate(options, matrix, store);
  const uint64_t before = held_out_error(matrix, {0, options.rows}, of_rows, of_columns);
  store.start_reading();
  std::printf("matrix: %u rows in %d bands, ready in %.2f s\n", options.rows, options.bands,
              set_up.seconds());

  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    const Stopwatch watch;
    uint64_t error = 0;
    for_each_block(options, [&](int step, int band, Range rows, Range columns) {
      const std::span block = store.next<Rating>();
      error += train_block(options, iteration, step, band, block.data(), block.size(), of_rows + rows.begin,
                           of_columns + columns.begin);
    });
    print_iteration(iteration, watch.seconds(), error, options.rows);
  }

  const uint64_t after = held_out_error(matrix, {0, options.rows}, of_rows, of_columns);
  check(after < before, "the error on held-out ratings did not fall");
  print_result(before, after, options.rows, checksum_factors(0, factor_count, of_columns));
}

}  // namespace

int main(int argc, char** argv) {
  return run_rival("sgd", "[--rows N] [--order random|rows] [--bands N] [--seed N] [--iterations N]", argc,
                   argv, run);
}
