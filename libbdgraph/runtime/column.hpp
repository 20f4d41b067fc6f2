// The order of a column's values, and its rows in a file.
#pragma once

#include "libbdgraph/runtime/output.hpp"

namespace bdgraph {

// As AnyColumn::top.
std::vector<Ranked> best_vertices(const AnyColumn& column, uint64_t count);

// Of a column of labels, ascending. Of equal groups, the lower label wins.
std::vector<Label> largest_groups(const AnyColumn& column, uint64_t count);

// With `top`, only the best vertices by the first column, in that order; or for labels, the vertices of so
// many largest groups. Returns the number of rows. Collective.
uint64_t write_columns(std::span<const AnyColumn> columns, Output& output, std::optional<uint64_t> top);

}  // namespace bdgraph
