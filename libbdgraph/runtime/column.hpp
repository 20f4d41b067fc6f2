// The order of a column's values, and its rows in a file.
#pragma once

#include "libbdgraph/base/spool.hpp"
#include "libbdgraph/runtime/output.hpp"

namespace bdgraph {

// As AnyColumn::top.
std::vector<Ranked> best_vertices(const AnyColumn& column, uint64_t count);

// Of a column of labels, ascending. Of equal groups, the lower label wins.
std::vector<Label> largest_groups(const AnyColumn& column, uint64_t count);

// Columns on disk, in the order of the ids. That order runs through a column in as many places as it has
// groups of degrees, and each place takes a huge page. For many large columns that is too much memory.
class SpooledColumns {
 public:
  SpooledColumns(const Graph& graph, size_t count);

  // These are collective. The columns that are written give only their names and types.
  void put(size_t place, const AnyColumn& column);
  uint64_t write(std::span<const AnyColumn> columns, Output& output);

 private:
  std::optional<Spools> spools_;  // On part 0.
};

// With `top`, only the best vertices by the first column, in that order; or for labels, the vertices of so
// many largest groups. Returns the number of rows. Collective.
uint64_t write_columns(std::span<const AnyColumn> columns, Output& output, std::optional<uint64_t> top);

}  // namespace bdgraph
