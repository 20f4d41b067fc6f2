// Gives each vertex the largest id among the vertices that can reach it.
//
//   bdmpicxx -std=c++20 -O2 -o max_value max_value.cpp -lbdgraph
//   bdmpiexec -ns 8 ./max_value graph.txt -o largest.txt
#include <bdgraph/vertex_program.hpp>

struct MaxValue {
  using Value = uint64_t;
  using Message = uint64_t;

  static Message combine(Message a, Message b) { return std::max(a, b); }

  static void compute(bdgraph::Vertex<MaxValue>& vertex, std::span<const Message> messages) {
    const bool is_first = vertex.superstep() == 0;
    Value largest = is_first ? vertex.id() : vertex.value();
    for (const Message message : messages) largest = std::max(largest, message);
    if (is_first || largest > vertex.value()) {
      vertex.value() = largest;
      vertex.send(vertex.out_neighbours(), largest);
    }
    vertex.vote_to_halt();
  }
};

int main(int argc, char** argv) { return bdgraph::run<MaxValue>(argc, argv); }
