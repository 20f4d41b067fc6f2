// Turns the ends of edges from ids into indices, with more ids than memory holds.
//
// Each id goes to one of many partitions by its hash, and the sequence of the partitions is kept. A
// partition's distinct ids fit a hash table, so the steps below take the partitions one by one. Following the
// sequence then gives the indices in the order of the input. All I/O is sequential.
#pragma once

#include <functional>
#include <memory>

#include "libbdgraph/import/numbering.hpp"
#include "libbdgraph/import/spool.hpp"

namespace bdgraph {

// The calls come in this order.
class IdMap {
 public:
  virtual ~IdMap() = default;

  virtual void add_edge(Id from, Id to) = 0;
  // A listed vertex is one of a list of all vertices. Any other just exists.
  virtual void add_vertex(Id id, bool listed) = 0;

  // Calls `on_unlisted`, if it is given, with an id that was never listed.
  virtual DegreeCensus count(IdKind kind, const std::function<void(Id)>& on_unlisted, Progress& progress) = 0;
  virtual void number(Numbering& numbering, Progress& progress) = 0;
  virtual void translate(Progress& progress) = 0;
  // Fills `ends` with the next edges' pairs of indices, and returns how many indices that was.
  virtual size_t read(std::span<Index> ends) = 0;
};

std::unique_ptr<IdMap> make_id_map(bool names, const Workspace& workspace);

}  // namespace bdgraph
