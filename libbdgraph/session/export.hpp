// Writes a graph: as a store, as XML, or as a table of its edges.
#pragma once

#include "libbdgraph/runtime/output.hpp"

namespace bdgraph {

inline constexpr const char* kExportFormats = "store graphml gexf csv tsv parquet arrow txt";

// Its calls are collective, and rank 0 writes.
class Export {
 public:
  // Fails at once if it can tell that the file cannot be written.
  Export(const Runtime& runtime, const Destination& destination);

  bool is_store() const { return suffix_ == ".bdg" || suffix_ == ".store"; }
  // A store is copied as it is, with any weights.
  void write(const Graph& graph);

 private:
  void write_table(const Graph& graph);

  const Runtime& runtime_;
  const std::string suffix_;
  std::optional<Output> table_;
  std::optional<ResultFile> file_;
};

}  // namespace bdgraph
