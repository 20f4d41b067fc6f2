// bdgraph-tables turns Parquet and Arrow files into the stream of libbdgraph/io/cells.hpp, and back.
// Only bdgraph runs it. Failures are exceptions.
#pragma once

#include <arrow/result.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace bdgraph::tables {

// To the standard output: at most so many rows of these columns, or of all if none is given.
void read(const std::string& path, int64_t most_rows, const std::vector<int>& columns);

// From the standard input to the standard output.
void write(bool as_parquet);

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T checked(arrow::Result<T>&& result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace bdgraph::tables
