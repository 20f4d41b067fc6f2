// A result's way from the ranks to its file.
#pragma once

#include "bdgraph/column.hpp"
#include "libbdgraph/io/result_file.hpp"
#include "libbdgraph/io/row_format.hpp"
#include "libbdgraph/runtime/runtime.hpp"

namespace bdgraph {

struct Ranked {
  Index vertex;
  Ordinal ordinal;
};

inline Destination destination_of(const std::string& path, const OutputOptions& options) {
  return {path, options.force ? IfPresent::kReplace : IfPresent::kRefuse, options.format};
}

// It writes one table. All ranks make it, and call write(), or else begin() and end().
class Output {
 public:
  // A row for each vertex, after its id. Only the ranks of part 0 look at values.
  struct Table {
    std::vector<Field> fields;
    std::function<bool(Index, std::span<Cell>)> fill;  // False leaves the row out.
    std::optional<std::vector<Ranked>> rows = {};      // Rank 0's. By default all, in the order of their ids.
  };

  // Fails at once if it can tell that the file cannot be written.
  Output(const Runtime& runtime, Destination destination);

  // This and end() return the number of rows.
  uint64_t write(const Store& store, const Table& table);

  void begin(const Store& store, std::vector<Field> fields);
  // Changes each Label into its id. Rank 0 adds rows only when all before them have been passed on.
  void add_row(std::span<Cell> cells);
  // The rows that `rank` has added come next in the file. It and rank 0 must call this.
  void pass_on(int rank);
  uint64_t end();

 private:
  const Runtime& runtime_;
  Destination destination_;
  std::optional<ResultFile> file_;
  const Store* store_ = nullptr;
  std::optional<RowFormat> format_;
  std::vector<std::pair<std::optional<Label>, Cell>> last_ids_;  // By field.
  std::string text_;
  uint64_t rows_ = 0;
};

}  // namespace bdgraph
