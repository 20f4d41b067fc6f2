// PageRank with hints: it tells BDMPI which arrays a sweep is about to read, and when it has done with them.
#include <bdmpi.h>

#include "../pagerank.hpp"

class Hinted : public Form {
  static void on_arrays(const Graph& graph, int (*hint)(const void*, size_t)) {
    hint(graph.in_degrees.data(), graph.in_degrees.size() * sizeof(uint32_t));
    hint(graph.out_degrees.data(), graph.out_degrees.size() * sizeof(uint32_t));
    hint(graph.sources.get(), graph.edge_count * sizeof(uint32_t));
  }

  // A range left locked would be read in for the short turn between two sweeps as well.
  void feed(const Graph& graph, Sweep& sweep) override {
    on_arrays(graph, BDMPI_mlock);
    sweep.feed(graph.sources.get(), graph.edge_count);
    on_arrays(graph, BDMPI_munlock);
  }
};

int main(int argc, char** argv) {
  Hinted form;
  return pagerank_main(argc, argv, form);
}
