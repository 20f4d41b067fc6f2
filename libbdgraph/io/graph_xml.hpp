// A graph as GraphML or GEXF, which Gephi and Cytoscape open.
#pragma once

#include "libbdgraph/io/edges.hpp"
#include "libbdgraph/io/result_file.hpp"

namespace bdgraph {

// All vertices come before the edges. Throws if XML cannot hold a name.
class XmlWriter : public EdgeSink {
 public:
  XmlWriter(ResultFile& file, bool is_gexf, IdKind ids, bool is_directed, bool is_weighted);

  void vertex(Id id) override;
  void edge(Id from, Id to, double weight) override;
  void finish() override;

 private:
  void append(Id id);
  void end_vertices();
  void end_element(const char* text);

  ResultFile& file_;
  const bool is_gexf_;
  const IdKind ids_;
  const bool is_weighted_;
  uint64_t edges_ = 0;
  std::string text_;
};

}  // namespace bdgraph
