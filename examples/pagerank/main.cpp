// PageRank in plain MPI. It knows nothing of BDMPI, and builds with any MPI's compiler wrapper:
//
//   bdmpicxx -std=c++17 -O2 -o pagerank *.cpp && bdmpiexec -ns 32 -mem 512M ./pagerank --scale 24 --degree 32
//
// The iterations are in pagerank.cpp. Build with a file of forms/ in place of this one to get another form.
#include "pagerank.hpp"

class InMemory : public Form {
  void feed(const Graph& graph, Sweep& sweep) override { sweep.feed(graph.sources.get(), graph.edge_count); }
};

int main(int argc, char** argv) {
  InMemory form;
  return pagerank_main(argc, argv, form);
}
