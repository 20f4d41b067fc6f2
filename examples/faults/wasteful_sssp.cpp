// Shortest paths that are right but wasteful: a vertex sends its distance again and again, changed or not.
// ../graph/sssp.cpp is its healthy twin.
//
//   bdgraph gen grid --scale 14 -o grid.bdg
//   bdmpiexec -np 2 -ns 4 -trace run1 ./wasteful_sssp grid.bdg --source 0 -o distances.txt
//   bdprof summary run1
#include <bdgraph/vertex_program.hpp>
#include <cmath>
#include <limits>

struct WastefulPaths {
  using Value = double;
  using Message = double;
  using Aggregate = bool;  // Whether any distance changed.

  static Message combine(Message a, Message b) { return std::min(a, b); }
  static Aggregate merge(Aggregate a, Aggregate b) { return a || b; }

  static void compute(bdgraph::Vertex<WastefulPaths>& vertex, std::span<const Message> messages) {
    const bool is_first = vertex.superstep() == 0;
    if (is_first) vertex.value() = std::numeric_limits<double>::infinity();
    double best = vertex.is_source() ? 0 : vertex.value();
    for (const Message distance : messages) best = std::min(best, distance);
    vertex.aggregate(best < vertex.value());
    vertex.value() = best;

    if (std::isinf(best) || !(is_first || vertex.aggregated())) return vertex.vote_to_halt();
    const std::span neighbours = vertex.out_neighbours();
    for (size_t edge = 0; edge < neighbours.size(); ++edge)
      vertex.send(neighbours[edge], best + vertex.weight(edge));
  }
};

int main(int argc, char** argv) { return bdgraph::run<WastefulPaths>(argc, argv); }
