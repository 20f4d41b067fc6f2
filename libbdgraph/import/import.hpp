// Makes a store from edges in any order, within a memory budget.
//
// Self-loops are dropped. Of repeated edges, the one of least weight is kept.
#pragma once

#include <functional>

#include "libbdgraph/import/spool.hpp"
#include "libbdgraph/store/store.hpp"

namespace bdgraph {

inline constexpr uint64_t kLeastBudget = 32 * kMiB;

using GraphSource = std::function<Traits(EdgeSink&)>;

// Writes the store to an empty file.
Traits build_store(const GraphSource& source, const File& file, const Workspace& workspace,
                   Progress& progress);

// The same from a user's file. It prints the reader's notes on stderr.
void import_file(const std::string& path, const InputOptions& options, const File& file,
                 const Workspace& workspace, bool show_progress);

// Opens a store, or imports any other file into one that has no name.
Store open_graph(const std::string& path, const InputOptions& options, const Workspace& workspace,
                 bool show_progress);

}  // namespace bdgraph
