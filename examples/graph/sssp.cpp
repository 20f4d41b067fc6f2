// Shortest paths from one vertex, for weights that are not negative.
//
//   bdmpicxx -std=c++20 -O2 -o sssp sssp.cpp -lbdgraph
//   bdmpiexec -ns 8 ./sssp roads.gr --source 1 -o distances.txt
#include <bdgraph/vertex_program.hpp>
#include <limits>
#include <stdexcept>

struct ShortestPaths {
  using Value = double;
  using Message = double;

  static Message combine(Message a, Message b) { return std::min(a, b); }

  static void compute(bdgraph::Vertex<ShortestPaths>& vertex, std::span<const Message> messages) {
    if (vertex.superstep() == 0) vertex.value() = std::numeric_limits<double>::infinity();
    double best = vertex.is_source() ? 0 : vertex.value();
    for (const Message distance : messages) best = std::min(best, distance);
    if (best < vertex.value()) {
      vertex.value() = best;
      const std::span neighbours = vertex.out_neighbours();
      for (size_t edge = 0; edge < neighbours.size(); ++edge) {
        if (vertex.weight(edge) < 0)
          throw std::runtime_error("an edge from " + vertex.name() + " is negative");
        vertex.send(neighbours[edge], best + vertex.weight(edge));
      }
    }
    vertex.vote_to_halt();
  }
};

int main(int argc, char** argv) { return bdgraph::run<ShortestPaths>(argc, argv); }
