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

// For a column of a store's ids.
Field id_field(std::string name, const Store& store);
inline void add_id(Id id, Strip& strip) {
  id.name.empty() ? strip.add_bits(id.number) : strip.add_text(id.name);
}
void add_ids(const Store& store, std::span<const uint64_t> ordinals, Strip& strip);

// It writes one table. All ranks make it, and call write(), or else begin() and end().
class Output {
 public:
  // A row for each vertex, after its id. Only the ranks of part 0 look at values.
  struct Table {
    std::vector<Field> fields;
    std::function<void(std::span<const Index>, std::span<Strip>)> fill;  // Adds their values.
    std::function<bool(Index)> has_row = {};
    std::optional<std::vector<Ranked>> rows = {};  // Rank 0's. By default all, in the order of their ids.
  };

  // Fails at once if it can tell that the file cannot be written.
  Output(const Runtime& runtime, Destination destination);

  // This and end() return the number of rows.
  uint64_t write(const Store& store, const Table& table);

  void begin(std::vector<Field> fields);
  // One for each field, to be filled.
  std::span<Strip> strips() { return strips_; }
  // Takes what they hold. Rank 0 adds rows only when all before them have been passed on.
  void add_rows();
  // The rows that `rank` has added come next in the file. It and rank 0 must call this.
  void pass_on(int rank);
  uint64_t end();

 private:
  const Runtime& runtime_;
  Destination destination_;
  std::optional<ResultFile> file_;
  std::optional<RowFormat> format_;
  std::vector<Strip> strips_;
  std::string text_;
  uint64_t rows_ = 0;
};

}  // namespace bdgraph
